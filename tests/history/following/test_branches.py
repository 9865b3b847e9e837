import pytest

from tests.git_shell import agent, shell

TEN = "".join(f"line {number}\n" for number in range(10))
WORK = ["sed -i 's/line 1/agent/' a", "mkdir d; seq 9 > d/new", "rm a", "mv a b"]


@pytest.fixture
def topic(project):
    project.write({"a": TEN})
    shell(project.root, "git init -q; save first; git switch -qc topic")


@pytest.mark.parametrize("work", WORK)
@pytest.mark.parametrize(
    ("away", "back"),
    [("save work; git switch -q main", "git switch topic"), ("git stash -qu", "git stash pop 'stash@{0}'")],
)
def test_a_change_that_git_has_put_away_is_found_and_not_spent(project, hutch, topic, work, away, back):
    agent(project, work)
    shell(project.root, away)
    for _ in range(2):
        result = hutch.undo()
        assert (result.outcome, project.active()) == ("nothing", [1])
        assert result.skipped and all(f"`{back}`" in each.reason for each in result.skipped)
    shell(project.root, back)
    hutch.undo()
    assert (project.files(), project.active()) == ({"a": TEN}, [])


def test_a_branch_that_differs_in_those_lines_is_no_conflict(project, hutch, topic):
    agent(project, WORK[0])
    shell(project.root, "save work; git switch -q main; sed -i 's/line 1/main/' a; save other")
    assert "topic" in hutch.undo(on_conflict="overwrite").skipped[0].reason
    assert "main" in project.read("a")


@pytest.mark.parametrize(
    ("person", "outcome"),
    [
        ("save work; git switch -qc next; sed -i s/agent/mine/ a", "conflict"),
        ("git stash -q; git stash apply -q; sed -i s/agent/mine/ a", "conflict"),
        ("save work; git branch backup; git revert --no-edit HEAD", "applied"),
        ("save work; git switch -q main; git branch -D topic", "applied"),
        ("save work; git switch -q main; git merge -q topic", "applied"),
    ],
)
def test_what_was_changed_or_dropped_here_is_not_elsewhere(project, hutch, topic, person, outcome):
    agent(project, WORK[0])
    shell(project.root, person)
    result = hutch.undo()
    assert (result.outcome, result.skipped) == (outcome, [])


@pytest.mark.parametrize("by_agent", [False, True])
@pytest.mark.parametrize(
    "steps",
    [
        ["save work; git switch -q main", "git switch -q topic"],
        ["git stash -qu", "git stash pop -q"],
        ["save work; git switch -q main", "sed -i 's/line 5/up/' a; save up", "git rebase -q main topic"],
        ["save work; git switch -q main", "git mv a z; save up", "git rebase -q main topic", "git mv z a"],
    ],
)
def test_blame_survives_what_git_does(project, hutch, topic, steps, by_agent):
    shell(project.root, "sed -i 's/line 8/mine/' a")
    agent(project, f"{WORK[0]}; echo new > n")
    for number, step in enumerate(steps):
        if by_agent:
            agent(project, step)
        else:
            shell(project.root, step)
            hutch.save(f"step {number}")
    blamed = {line.text: line.turn for path in "an" for line in hutch.blame(path).lines if line.turn}
    assert blamed.items() - {("up", 3)} == {("agent", 1), ("new", 1)}
