"""A plan names what a turn did to git's state, with commands that put it right when they are pasted."""

import re
import subprocess

import pytest

from hutch_ls.history.restore.notes import git_notes
from hutch_ls.history.restore.view import View
from hutch_ls.settings import Settings
from tests.git_shell import agent, shell
from tests.history.conftest import Project

START = """
git init -q; echo 1 > a; save first; echo 2 > a; save second
git switch -qc spike; echo 1 > s; save spike; git switch -q main
"""


@pytest.fixture
def project(root):
    project = Project(root, watch=False)
    shell(root, START)
    yield project
    project.hutch.close()


def notes(project, turn=1):
    cautions = project.hutch.rewind(turn, dry_run=True).cautions
    return [
        each
        for each in cautions
        if each.code not in ("head-moved", "brought-by-git", "own-work-back", "new-ignored")
    ]


def paste(project, cautions):
    for each in cautions:
        shell(project.root, re.findall(r"`(git .*?)` (?:brings|goes|puts)", each.text)[-1])


def did_something(project):
    with project.hutch._context.reading() as store:
        return git_notes.did_something(View(str(project.root), store, Settings(), []), store.turns.get(1))


LOSSES = [
    ("", "git branch -qD spike", ["branch-deleted"]),
    ("git pack-refs --all", "git branch -qD spike", ["branch-deleted"]),
    ("git branch -m spike 'ü/$(>x);`>y`'\\'", "git branch -qD 'ü/$(>x);`>y`'\\'", ["branch-deleted"]),
    ("", "git reset -q --soft HEAD~; git branch -qf spike HEAD", ["commits-dropped"] * 2),
    ("git branch spike-before-1", "git branch -qf spike main", ["commits-dropped"]),
    ("", "git switch -qc other", ["branch-left"]),
    ("git switch -q spike", "git switch -q main; git branch -qD spike", ["branch-deleted", "branch-left"]),
    ("git switch -q --detach; echo 3 > a; save loose", "git switch -q main", ["commits-dropped"]),
    ("for n in 3 4 5; do echo $n > a; git stash -q; done", "git stash drop -q stash@{1}", ["stash-gone"]),
    ("for n in 3 4; do echo $n > a; git stash -q; done", "git stash clear", ["stash-gone"] * 2),
    ("git clone -q . 'in ner'; git -C 'in ner' branch b", "git -C 'in ner' branch -qD b", ["branch-deleted"]),
]


@pytest.mark.parametrize(("person", "turn", "codes"), LOSSES)
def test_the_commands_bring_back_what_was_lost(project, person, turn, codes):
    shell(project.root, person)
    reachable = "git rev-list --branches HEAD; git stash list --format=%H"
    before = set(shell(project.root, reachable).split())
    agent(project, turn)
    assert ([each.code for each in notes(project)], did_something(project)) == (codes, True)
    paste(project, notes(project))
    assert set(shell(project.root, reachable).split()) >= before
    agent(project)
    assert notes(project) == []
    assert {"x", "y"}.isdisjoint(project.files())


@pytest.mark.parametrize(
    "calls",
    [
        ["echo 3 > a; save third", "git commit -q --amend -m again"],
        ["git switch -qc tmp", "git switch -q main; git branch -qd tmp"],
        ["echo 3 > a; git stash -q", "git stash pop -q"],
        ["git gc -q", "git tag v1"],
        ["git -C ../elsewhere commit -q --amend -m again"],
    ],
)
def test_ordinary_work_is_not_worth_a_word(project, calls):
    shell(project.root, "git worktree add -q ../elsewhere spike")
    agent(project, *calls)
    assert (notes(project), did_something(project)) == ([], False)


def test_what_i_did_between_turns_is_not_laid_to_a_turn(project):
    agent(project, "echo 3 > a")
    shell(project.root, "git branch -qD spike")
    agent(project, "echo 4 > a")
    assert notes(project) == []


def test_undo_stops_at_a_turn_that_only_deleted_a_branch(project, hutch):
    agent(project, "echo wanted > a")
    agent(project, "git branch -qD spike")
    assert "branch-deleted" in [each.code for each in hutch.undo().cautions]
    assert project.read("a") == "wanted\n"


def test_no_command_is_offered_for_a_commit_that_is_gone(project):
    lost = shell(project.root, "git rev-parse --short=12 spike")
    agent(project, "git branch -qD spike; git reflog expire --expire=now --all; git gc -q --prune=now")
    [note] = notes(project)
    assert (note.code, lost in note.text, "`" in note.text) == ("commits-gone", True, False)


def test_a_turn_with_a_commit_runs_no_git_and_notes_only_what_moved(project, hutch, monkeypatch):
    tip = shell(project.root, "git rev-parse HEAD")
    project.write({".git/packed-refs": "".join(f"{tip} refs/heads/b{n:04}\n" for n in range(3000))})
    agent(project)
    hutch.begin_turn("s")
    shell(project.root, "echo 3 > a; save third")
    monkeypatch.setattr(subprocess, "run", lambda *words, **_: pytest.fail(f"ran {words}"))
    hutch.end_turn("s")
    with hutch._context.reading() as store:
        assert [change.name for change in store.git_refs.between(0, store.snapshot)] == [
            "HEAD",
            "refs/heads/main",
        ]
