"""The person's commit keeps what it holds. The agent's does not."""

import pytest

from tests.git_shell import agent, shell
from tests.history.review.conftest import pending, text

BOTH = {"f": ["a > A", "e > E"], "new": ["> N"]}


@pytest.fixture(autouse=True)
def changed(project):
    shell(project.root, "git init -q; save first")
    project.turn({"f": text("A b c d E"), "new": "N\n"})


@pytest.mark.parametrize(
    ("script", "left"),
    [
        ("save all", {}),
        ("git commit -qam tracked", {"new": ["> N"]}),
        ("git add -A", BOTH),
        ("sed -i s/E/e/ f; git add f; sed -i s/e/E/ f; git commit -qm part", {**BOTH, "f": ["e > E"]}),
        ("sed -i s/c/mine/ f; git mv f g; save moved", {}),
        ("git add -A; git commit -q --amend -m again", {}),
        ("git checkout -qb side; save there; git checkout -q main; git merge -q side", {}),
        ("git stash -qu", {}),
    ],
)
def test_my_commit(project, hutch, script, left):
    shell(project.root, script)
    assert pending(hutch) == left
    project.turn({"new": "X\n"})
    assert pending(hutch)["new"] == (["N > X"] if "new" not in left and "stash" not in script else ["> X"])


def test_it_counts_even_if_nobody_asks_until_later(project, hutch):
    shell(project.root, "save all")
    assert hutch.waiting() == {} and not hutch.review_file("f", project.read("f")).files
    project.turn({"f": text("X b c d E")})
    assert pending(hutch) == {"f": ["A > X"]}
    assert "Committed work is taken back" in hutch.rewind(1).warnings[0]
    assert project.files() == {"f": text("a b c d e")}


def test_the_agents_commit_keeps_nothing_nor_does_my_visit_to_another_branch(project, hutch):
    agent(project, "git checkout -qb work; save mine")
    assert pending(hutch) == BOTH
    for script in ("git checkout -q main", "git checkout -q work", "echo mine > other; save other"):
        shell(project.root, script)
        hutch.save(script.split()[-1])
    assert pending(hutch) == BOTH


@pytest.mark.parametrize(
    ("script", "left"),
    [
        ("git rebase -q main", BOTH),
        ("git merge -q main -m merged", BOTH),
        ("git checkout -q main; git merge -q work -m merged", BOTH),
        ("echo mine >> new; save mine; git rebase -q main", {"f": BOTH["f"]}),
    ],
)
def test_my_rebase_or_merge_of_the_agents_commit_keeps_nothing(project, hutch, script, left):
    agent(project, "git checkout -qb work; save theirs")
    shell(project.root, "git checkout -q main; sed -i s/c/upstream/ f; save upstream")
    hutch.save("on main")
    shell(project.root, "git checkout -q work")
    hutch.save("back")
    shell(project.root, script)
    assert pending(hutch) == left


def test_my_commit_between_an_agents_calls(project, hutch):
    hutch.begin_turn("s", reports_actions=True)
    shell(project.root, "save all")
    project.action({"new": "X\n"})
    assert pending(hutch) == {"new": ["N > X"]}


def test_a_stash_hides_nothing_for_good(project, hutch):
    agent(project, "git stash -qu", "git stash pop -q")
    assert pending(hutch) == BOTH
    shell(project.root, "git stash -qu")
    hutch.save("stashed")
    shell(project.root, "git stash pop -q")
    assert pending(hutch) == BOTH
