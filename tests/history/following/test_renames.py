import pytest

from hutch_ls.history.following import pairing
from hutch_ls.history.following.blocks import Blocks
from hutch_ls.model.as_json import to_json
from hutch_ls.text.patch import git_patch
from hutch_ls.worktree.git import shelves
from tests.git_shell import agent, shell

TEN = "".join(f"line {number}\n" for number in range(10))
AGENT = TEN.replace("line 1", "agent")
MINE = TEN.replace("line 8", "mine")
BOTH = AGENT.replace("line 8", "mine")
OTHER = "".join(f"other {number}\n" for number in range(10))
EDIT, TYPE = "sed -i 's/line 1/agent/'", "sed -i 's/line 8/mine/'"


def play(project, steps):
    """A tuple is a turn with those shell calls. A string is the person's doing, and a checkpoint sees it."""
    for number, step in enumerate(steps):
        if isinstance(step, tuple):
            agent(project, *step)
        else:
            shell(project.root, step)
            project.hutch.save(f"step {number}")


def owners(hutch, path):
    return {line.text: line.turn for line in hutch.blame(path).lines if line.turn}


def folders(project):
    return {path.relative_to(project.root).as_posix() for path in project.root.rglob("*") if path.is_dir()}


REWOUND = {
    "the person renames and edits": ([(f"{EDIT} d/a",), f"mv d/a b; {TYPE} b"], {"b": MINE}),
    "the person renames twice": ([(f"{EDIT} d/a",), "mv d/a b", f"{TYPE} b", "mv b c"], {"c": MINE}),
    "the agent renames": ([("mv d/a b",), f"{TYPE} b"], {"d/a": MINE}),
    "with edits on each side": ([(f"{EDIT} d/a", "mv d/a b", "echo x >> b"), f"{TYPE} b"], {"d/a": MINE}),
    "written, then removed": ([(f"cp d/a b; {EDIT} b", "rm d/a"), f"{TYPE} b"], {"d/a": MINE}),
    "removed, then written": ([("rm d/a", f"printf '{AGENT}' > b"), f"{TYPE} b"], {"d/a": MINE}),
    "a chain of turns": ([("mv d/a b",), f"{TYPE} b", ("mv b c",), (f"{EDIT} c",)], {"d/a": MINE}),
    "there and back": ([("mv d/a b",), f"{TYPE} b", ("mv b d/a",)], {"d/a": MINE}),
    "renamed, then deleted": ([("mv d/a b",), f"{TYPE} b", ("rm b",)], {"d/a": MINE}),
    "the old name is used again": ([("mv d/a b", "echo new > d/a"), f"{TYPE} b"], {"d/a": MINE}),
    "a new file is renamed": ([("seq 9 > new",), "mv new newer"], {"d/a": TEN}),
    "the newer name stays": ([(f"mv d/a b; {EDIT} b",), "mv b c"], {"c": TEN}),
    "a copy is no rename": ([(f"{EDIT} d/a",), "cp d/a b"], {"d/a": TEN, "b": AGENT}),
    "nor is a backup": ([(f"{EDIT} d/a",), "mv d/a b", f"cp b d/a; {TYPE} d/a"], {"d/a": MINE, "b": AGENT}),
    "the person renames the folder": ([(f"{EDIT} d/a; touch d/empty",), "mv d e"], {"e/a": TEN}),
    "the agent renames the folder": ([("mv d e",), f"{TYPE} e/a"], {"d/a": MINE}),
    "both rename the folder": ([(f"mv d e; {EDIT} e/a",), "mv e f"], {"f/a": TEN}),
    "a rename within a renamed folder": ([("mv d/a d/b",), "mv d e"], {"e/a": TEN}),
    "a new folder is renamed": ([("mkdir n; seq 9 > n/x; touch n/y",), "mv n m"], {"d/a": TEN}),
    "a deletion in a renamed folder": (
        ["seq 9 > d/k", ("rm d/a",), "mv d e"],
        {"e/a": TEN, "e/k": "1\n2\n3\n4\n5\n6\n7\n8\n9\n"},
    ),
    "two files swap names": (
        [f"printf '{OTHER}' > o", ("mv o t", "mv d/a o", "mv t d/a"), f"{TYPE} o"],
        {"d/a": MINE, "o": OTHER},
    ),
}


@pytest.mark.parametrize(("steps", "wanted"), REWOUND.values(), ids=REWOUND)
def test_a_rewind_follows_renames_and_its_redo_is_exact(project, hutch, steps, wanted):
    project.write({"d/a": TEN})
    play(project, steps)
    before = project.files(), folders(project), project.active()
    for _ in range(2):
        result = hutch.rewind(1)
        assert (result.outcome, result.skipped, project.files(), project.active()) == (
            "applied",
            [],
            wanted,
            [],
        )
        assert folders(project) <= {"d", *(path.partition("/")[0] for path in wanted)}
        hutch.redo()
        assert (project.files(), folders(project), project.active()) == before


@pytest.mark.parametrize(
    ("person", "path"),
    [("echo mine > a", "a"), ("sed -i s/agent/mine/ b", "b"), (f"{TYPE} b; mkdir a; touch a/x", "a")],
)
def test_a_conflict_at_either_name_leaves_both(project, hutch, person, path):
    project.write({"a": TEN})
    play(project, [(f"mv a b; {EDIT} b",), person])
    files = project.files()
    assert [conflict.path for conflict in hutch.undo().conflicts] == [path]
    assert hutch.undo(on_conflict="skip").skipped
    assert (project.files(), project.active()) == (files, [1])


def test_an_old_name_that_is_taken_can_be_overwritten(project, hutch):
    project.write({"a": TEN})
    play(project, [("mv a b",), f"{TYPE} b; echo mine > a"])
    [question] = hutch.undo().questions
    assert question.text == "a: b would get this name back, and another file has it."
    assert [choice.value for choice in question.choices] == ["skip", "overwrite"]
    hutch.undo(on_conflict="overwrite")
    assert project.files() == {"a": MINE}
    hutch.redo()
    assert project.files() == {"a": "mine\n", "b": MINE}


def test_two_equal_candidates_are_no_rename(project, hutch):
    project.write({"a": TEN})
    play(project, [(f"{EDIT} a",), "cp a b; mv a c"])
    assert [conflict.path for conflict in hutch.undo().conflicts] == ["a"]


def test_a_file_with_unsaved_text_keeps_its_name(project, hutch):
    project.write({"a": TEN})
    play(project, [("mv a b",)])
    project.editor.type("b", MINE)
    assert (hutch.undo().outcome, project.files()) == ("conflict", {"b": TEN})


def test_unsaved_text_under_the_new_name_is_merged(project, hutch):
    project.write({"a": TEN})
    play(project, [(f"{EDIT} a",), "mv a b"])
    project.editor.type("b", BOTH)
    hutch.undo()
    assert (project.files(), project.editor.unsaved) == ({"b": TEN}, {"b": MINE})


@pytest.mark.parametrize("name", ["a", "b", "c"])
def test_any_of_its_names_chooses_a_file(project, hutch, name):
    project.write({"a": TEN, "o": OTHER})
    play(project, [(f"mv a b; {EDIT} b; echo x >> o",), "mv b c"])
    assert [file.path for file in hutch.diff(1, paths=[name]).files] == ["a", "b"]
    hutch.undo(paths=[name])
    assert project.files() == {"c": TEN, "o": OTHER + "x\n"}


def test_a_plan_is_stale_once_either_name_changes(project, hutch):
    project.write({"a": TEN})
    play(project, [("mv a b",)])
    plan = hutch.undo(dry_run=True)
    project.write({"b": MINE})
    assert hutch.undo(expect=plan.plan_id).outcome == "stale"


def test_a_rename_is_shown_as_one(project, hutch):
    project.write({"old name": TEN, "same": OTHER})
    play(project, [(f"mv 'old name' é; {EDIT} é; mv same z",)])
    turn = hutch.show(1)
    assert to_json(turn.files[2]) == {
        "path": "z",
        "change": "added",
        "uncertain": False,
        "renamedFrom": "same",
    }
    assert to_json(turn.files[1]) == {"path": "same", "change": "deleted", "uncertain": False}
    assert (turn.added_lines, turn.removed_lines) == (1, 1)
    patch = b"".join(map(git_patch, hutch.diff(1).files))
    assert patch.count(b"diff --git") == patch.count(b"rename from") == 2
    assert b"".join(map(git_patch, hutch.diff(1, to="now").files)) == patch
    assert [file.renamed_from for file in hutch.undo().files] == ["é", "z", None, None]
    project.write({"patch": patch.decode()})
    shell(project.root, "git apply patch; rm patch")
    assert project.files() == {"é": AGENT, "z": OTHER}


def test_hunks_are_those_of_the_edit_and_follow_the_file(project, hutch):
    project.write({"a": TEN})
    play(project, [(f"mv a b; {EDIT} b; sed -i 's/line 5/more/' b",), f"mv b c; {TYPE} c"])
    hunks = hutch.annotate("c", project.read("c")).hunks
    assert [(hunk.hunk, hunk.line, hunk.lines) for hunk in hunks] == [(1, 2, 1), (2, 6, 1)]
    hutch.revert(1, paths=["c"], hunks=[2])
    assert project.files() == {"c": BOTH}
    assert [hunk.hunk for hunk in hutch.annotate("c", BOTH).hunks] == [1]
    hutch.undo()
    assert project.files() == {"c": MINE}


def test_reverting_every_hunk_leaves_the_name_for_later(project, hutch):
    project.write({"a": TEN})
    play(project, [(f"mv a b; {EDIT} b",)])
    hutch.revert(1, paths=["b"], hunks=[1])
    assert project.files() == {"b": TEN}
    hutch.undo()
    assert project.files() == {"a": TEN}


def test_blame_log_and_lenses_follow_a_rename_that_no_checkpoint_has_seen(project, hutch):
    project.write({"a": TEN})
    play(project, [(f"{EDIT} a",), ("mv a b",)])
    shell(project.root, f"mv b c; {TYPE} c")
    assert owners(hutch, "c") == {"agent": 1}
    assert [line.turn for line in hutch.blame("c", text=BOTH).lines[:3]] == [None, 1, None]
    assert [(hunk.turn, hunk.line) for hunk in hutch.annotate("c", BOTH).hunks] == [(1, 2)]
    versions = hutch.log("c").versions
    assert [(each.turn, each.renamed_from) for each in versions] == [(None, None), (1, None), (2, "a")]
    for version, text in zip(versions, (TEN, AGENT, AGENT), strict=True):
        hutch.restore(version.checkpoint, paths=["c"])
        assert project.files() == {"c": text}


def test_the_first_version_of_a_file_that_was_only_renamed_comes_back(project, hutch):
    project.write({"a": TEN})
    play(project, [(f"mv a b; {EDIT} b",)])
    hutch.restore(hutch.log("b").versions[0].checkpoint, paths=["b"])
    assert project.files() == {"b": TEN}


def test_pruning_keeps_the_way_that_a_file_went(project, hutch):
    project.write({"a": TEN})
    play(project, [(f"{EDIT} a",), f"{TYPE} a", "mv a b", "mv b c"])
    for number in (1, 2, 3):
        hutch.forget(f"step {number}")
    hutch.prune()
    hutch.undo()
    assert project.files() == {"c": MINE}


def test_following_costs_nothing_where_nothing_moved(project, hutch, monkeypatch):
    project.write({"a": TEN, "b": OTHER})
    shell(project.root, "git init -q; save first")
    play(project, [(f"{EDIT} a; seq 9 > new",), f"{TYPE} a", ("rm b",)])
    for owner, name in ((pairing, "_pair"), (Blocks, "_over"), (shelves, "since")):
        monkeypatch.setattr(owner, name, lambda *_, name=name: pytest.fail(f"{name} was called"))
    assert owners(hutch, "a") == {"agent": 1}
    assert len(hutch.list(stats=True).turns) == 2
    assert hutch.annotate("new", project.read("new")).hunks
    hutch.revert(1)
    assert project.files() == {"a": MINE}
