import random

import pytest

REST = "".join(f"def other_{number}():\n    return {number}\n\n\n" for number in range(6))
OLD = "def price(items):\n    total = sum(items)\n    total += shipping(items)\n    return round(total, 2)\n"
EDITS = {
    "replaced": OLD.replace("total, 2", "total, 0"),
    "added": OLD.replace("    return", "    log(total)\n    return"),
    "deleted": OLD.replace("    total += shipping(items)\n", ""),
    "deleted at the end": OLD.replace("    return round(total, 2)\n", ""),
}
NEW = EDITS["replaced"]
MOVES = {
    "up": lambda block: {"a.py": f"{block}\n\n{REST}"},
    "to a new file": lambda block: {"a.py": REST, "new.py": f"import math\n\n\n{block}"},
    "to another file": lambda block: {"a.py": REST, "b.py": f"{block}\n\nb = 1\n"},
    "to a file with other line ends": lambda block: {
        "a.py": REST,
        "b.py": f"b = 1\n{block}".replace("\n", "\r\n"),
    },
    "with the rest deleted": lambda block: {"a.py": None, "b.py": f"b = 1\n{block}"},
}


def owners(hutch, path):
    return {line.text.strip(): line.turn for line in hutch.blame(path).lines if line.turn and line.text}


@pytest.mark.parametrize("move", MOVES.values(), ids=MOVES)
@pytest.mark.parametrize("block", EDITS.values(), ids=EDITS)
def test_a_change_goes_along_with_its_block(project, hutch, block, move):
    project.write({"a.py": REST + OLD, "b.py": "b = 1\n"})
    project.turn({"a.py": REST + block})
    project.write(move(block))
    moved, path = project.files(), [*move(block)][-1]
    assert owners(hutch, path) == {line.strip(): 1 for line in block.splitlines() if line not in OLD}
    assert hutch.undo().warnings == []
    assert project.files() == {name: text for name, text in {"b.py": "b = 1\n", **move(OLD)}.items() if text}
    hutch.redo()
    assert (project.files(), project.active()) == (moved, [1])


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": REST, "b.py": NEW, "c.py": NEW},
        {"a.py": REST, "b.py": NEW + NEW},
        {"a.py": REST, "b.py": NEW.replace("total, 0", "total, 1")},
        {"a.py": REST + NEW.replace("total, 0", "total, 1"), "b.py": NEW},
    ],
    ids=["in two files", "twice", "not whole", "a copy"],
)
def test_a_block_that_cannot_be_proved_is_a_conflict(project, hutch, files):
    project.write({"a.py": REST + OLD})
    project.turn({"a.py": REST + NEW})
    project.write(files)
    assert (hutch.undo().outcome, project.files()) == ("conflict", files)


def test_a_new_function_is_removed_where_it_went(project, hutch):
    project.turn({"a.py": REST + OLD})
    project.write({"a.py": REST, "b.py": f"mine = 1\n{OLD}"})
    hutch.undo()
    assert project.files() == {"b.py": "mine = 1\n"}


def test_a_new_function_that_was_changed_on_the_way_is_said_to_stay(project, hutch):
    project.write({"a.py": REST})
    project.turn({"a.py": REST + OLD})
    project.write({"a.py": REST, "b.py": NEW})
    assert [each.paths for each in hutch.undo().cautions if each.code == "lines-moved"] == [["b.py"]]
    assert project.read("b.py") == NEW


def test_the_same_lines_written_elsewhere_at_another_time_are_no_move(project, hutch):
    project.write({"a.py": REST})
    project.turn({"a.py": REST + OLD})
    project.write({"a.py": REST})
    project.turn({"b.py": OLD})
    hutch.revert(1)
    assert project.files() == {"a.py": REST, "b.py": OLD}


def test_a_conflict_where_the_block_went_leaves_the_turn_standing(project, hutch):
    project.write({"a.py": REST + OLD})
    project.turn({"a.py": "x = 1\n" + REST + NEW})
    project.write({"a.py": "x = 1\n" + REST, "b.py": NEW})
    hutch.save("moved")
    project.write({"b.py": NEW.replace("total, 0", "total, 1")})
    files = project.files()
    assert [each.path for each in hutch.undo(on_conflict="skip").skipped] == ["b.py", "a.py"]
    assert (project.files(), project.active()) == (files, [1])


def test_a_block_that_the_agent_moved_stays_if_it_cannot_go_back(project, hutch):
    project.write({"a.py": REST + OLD, "b.py": "b = 1\n"})
    project.turn({"a.py": REST, "b.py": f"b = 1\n{OLD}"})
    project.write({"a.py": None})
    assert [each.path for each in hutch.undo(on_conflict="skip").skipped] == ["a.py", "b.py"]
    assert project.files() == {"b.py": f"b = 1\n{OLD}"}


def test_a_hunk_is_reverted_where_its_block_went(project, hutch):
    project.write({"a.py": REST + OLD})
    project.turn({"a.py": "x = 1\n" + REST + NEW})
    project.write({"a.py": "x = 1\n" + REST, "b.py": NEW})
    hutch.revert(1, paths=["a.py"], hunks=[2])
    assert project.files() == {"a.py": "x = 1\n" + REST, "b.py": OLD}


def test_an_agent_that_moves_the_persons_block_has_not_written_it(project, hutch):
    project.write({"a.py": REST + OLD})
    project.turn({"a.py": REST, "b.py": f"import math\n{OLD}"})
    assert owners(hutch, "b.py") == {"import math": 1}


@pytest.mark.parametrize("seed", range(15))
def test_renames_and_moves_before_an_undo_lose_nothing_of_the_persons(project, hutch, seed):
    """Files are lists of functions. The right result is the same files without the agent's lines."""
    chance, fresh = random.Random(seed), iter(range(10**6))

    def function():
        return [f"def f{next(fresh)}():", *(f"    own_{next(fresh)} = call()" for _ in range(5)), ""]

    def render(without="?"):
        lines = {path: (line for each in functions for line in each) for path, functions in files.items()}
        return {path: "".join(f"{line}\n" for line in lines[path] if without not in line) for path in files}

    def edit(word):
        chance.choice(files[chance.choice(sorted(files))]).insert(
            chance.randint(1, 5), f"    {word}_{next(fresh)}()"
        )

    def save():
        project.write({**dict.fromkeys(project.files()), **render()})

    files = {f"m{number}.py": [function() for _ in range(6)] for number in range(3)}
    save()
    hutch.begin_turn("s")
    for _ in range(4):
        edit("agent")
    save()
    hutch.end_turn("s")
    for step in range(5):
        path, kind = chance.choice(sorted(files)), chance.choice(["rename", "move", "move", "edit"])
        if kind == "rename":
            files[f"d{next(fresh)}/m.py"] = files.pop(path)
        elif kind == "move" and len(files[path]) > 1:
            moved, target = (
                files[path].pop(chance.randrange(len(files[path]))),
                files[chance.choice(sorted(files))],
            )
            target.insert(chance.randint(0, len(target)), moved)
        else:
            edit("mine")
        save()
        hutch.save(f"step {step}")
    blamed = {text: turn for path in files for text, turn in owners(hutch, path).items()}
    assert blamed == {word: 1 for word in " ".join(render().values()).split() if "agent" in word}
    hutch.undo()
    assert project.files() == render(without="agent")
    hutch.redo()
    assert project.files() == render()
