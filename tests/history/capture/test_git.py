"""Hutch only reads git, and does not undo what git brought."""

import shutil
import subprocess

import pytest

from hutch_ls import Workspace
from tests.support import git, tree, write

LINES = "a\nb\nc\nd\ne\n"


def commit(folder, files):
    write(folder, files)
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "change")


@pytest.fixture
def upstream(root, tmp_path):
    """The project is a clone, and its origin has moved on."""
    origin = tmp_path / "origin"
    origin.mkdir()
    git(origin, "init")
    commit(origin, {"f": LINES, "old": "1"})
    git(root, "clone", str(origin), ".")
    commit(origin, {"f": "a\nb\nc\nd\nTHEIRS\n", "old": None, "lib/theirs": "1"})
    return origin


PULLED = {"f": "a\nb\nc\nd\nTHEIRS\n", "lib/theirs": "1"}


def edit_top(root):
    write(root, {"f": "A" + (root / "f").read_text()[1:], "agent": "1"})


TURNS = {
    "pull, then edit": lambda root: (git(root, "pull"), edit_top(root)),
    "commit, then merge": lambda root: (edit_top(root), commit(root, {}), git(root, "pull", "--no-rebase")),
    "commit, then rebase": lambda root: (edit_top(root), commit(root, {}), git(root, "pull", "--rebase")),
    "edit, then autostash": lambda root: (edit_top(root), git(root, "pull", "--rebase", "--autostash")),
    "switch, then commit": lambda root: (
        git(root, "fetch"),
        git(root, "checkout", "-b", "other", "origin/main"),
        edit_top(root),
        commit(root, {}),
    ),
}


@pytest.mark.parametrize("turn", TURNS)
def test_what_came_from_elsewhere_during_a_turn_stays(upstream, project, hutch, turn):
    project.turn(lambda: TURNS[turn](project.root))
    assert [file.path for file in hutch.show(1).files] == ["agent", "f"]
    untouched = tree(project.root / ".git")
    result = hutch.undo()
    assert (project.files(), project.active()) == (PULLED, [])
    assert "HEAD has moved" in result.warnings[0]
    assert tree(project.root / ".git") == untouched


def test_a_pull_after_the_turn_stays(upstream, project, hutch):
    project.turn(lambda: edit_top(project.root))
    git(project.root, "pull", "--rebase", "--autostash")
    assert "HEAD has moved" in hutch.undo().warnings[0]
    assert project.files() == PULLED


def test_what_the_agent_committed_on_a_branch_and_merged_is_its_own(upstream, project, hutch):
    root = project.root

    def work():
        git(root, "checkout", "-b", "topic")
        commit(root, {"f": "A\n"})
        git(root, "checkout", "main")
        git(root, "merge", "--no-ff", "topic")

    project.turn(work)
    hutch.undo()
    assert project.read("f") == LINES


def test_a_hard_reset_by_the_agent_is_undone(upstream, project, hutch):
    commit(project.root, {"f": "committed\n"})
    project.write({"old": "uncommitted"})
    project.turn(lambda: git(project.root, "reset", "--hard", "HEAD~"))
    hutch.undo()
    assert project.files() == {"f": "committed\n", "old": "uncommitted"}


def test_a_move_of_head_that_git_cannot_explain_is_uncertain(upstream, project, hutch, monkeypatch):
    project.turn(lambda: (git(project.root, "pull"), monkeypatch.setenv("PATH", "/nowhere")))
    assert hutch.undo().outcome == "conflict"


def test_nested_repositories_are_undone_and_no_git_folder_changes(upstream, project, hutch):
    root = project.root
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", str(upstream), "module")
    project.write({"unborn/f": "1"})
    git(root / "unborn", "init")
    before = tree(root)
    project.turn({"module/f": "2", "unborn/f": "2", "old": None})
    hutch.save("x")
    assert hutch.handoff().modified_files == [".gitmodules", "module", "old", "unborn/"]
    hutch.undo()
    assert tree(root) == before


@pytest.mark.parametrize("setting", [("PATH", "/nowhere"), ("GIT_DIR", "/nowhere"), ("LANGUAGE", "de")])
def test_the_environment_makes_no_difference(upstream, project, hutch, monkeypatch, setting):
    project.write({".gitignore": "old\n"})
    hutch.begin_turn("s")
    commit(project.root, {"old": "2"})
    monkeypatch.setenv(*setting)
    hutch.end_turn("s")
    assert hutch.undo().outcome == "applied"
    assert project.read("old") == "1"


def test_a_filtered_file_comes_back_as_it_was_on_disk_and_staged_work_stays(project, hutch):
    root = project.root
    git(root, "init")
    git(root, "config", "filter.lfs.clean", "echo pointer")
    commit(root, {".gitattributes": "*.bin filter=lfs\n* text eol=crlf\n", "model.bin": "weights\n"})
    project.write({"staged": "1\n"})
    git(root, "add", "staged")
    before = tree(root)
    project.turn({"model.bin": "wrecked", "staged": None})
    hutch.undo()
    assert tree(root) == before


def test_two_worktrees_have_two_histories(upstream, project, hutch, tmp_path):
    git(project.root, "worktree", "add", str(tmp_path / "second"))
    project.turn({"f": "first\n"})
    with Workspace(tmp_path / "second") as second:
        with second.turn() as recorded:
            write(second.root, {"f": "second\n"})
        second.undo()
    assert (recorded.turn, project.read("f"), (tmp_path / "second/f").read_text()) == (1, "first\n", LINES)


def merge_with_a_conflict(root):
    with pytest.raises(subprocess.CalledProcessError):
        git(root, "pull", "--no-rebase")


@pytest.mark.parametrize("steps", [1, 2])
def test_a_merge_that_was_settled_by_hand_stays(upstream, project, hutch, steps):
    commit(project.root, {"f": "a\nb\nc\nd\nOURS\n"})
    hutch.begin_turn("s")
    merge_with_a_conflict(project.root)
    if steps == 2:
        hutch.begin_action("s", tool="sh")
    commit(project.root, {"f": "both\n", "agent": "1"})
    hutch.end_turn("s")
    assert [file.path for file in hutch.undo().uncertain] == ["f"]
    hutch.undo(uncertain="undo")
    assert project.files() == {"f": "a\nb\nc\nd\nOURS\n", "lib/theirs": "1"}


def test_a_merge_that_was_given_up_does_not_come_back(upstream, project, hutch):
    commit(project.root, {"f": "a\nb\nc\nd\nOURS\n"})
    hutch.begin_turn("s")
    merge_with_a_conflict(project.root)
    hutch.begin_action("s", tool="sh")
    git(project.root, "merge", "--abort")
    before = project.files()
    hutch.end_turn("s")
    hutch.undo(uncertain="undo")
    assert project.files() == before


def test_a_pull_in_a_nested_repository_stays(upstream, project, hutch):
    git(project.root, "clone", str(upstream), "sub")
    commit(upstream, {"f": "newer\n"})
    project.turn(lambda: (git(project.root / "sub", "pull"), project.write({"sub/agent": "1"})))
    assert [file.path for file in hutch.undo().files] == ["sub/agent"]


def test_a_repository_that_a_turn_made_stays_and_one_that_it_removed_is_named(project, hutch):
    project.write({"old/f": "1"})
    git(project.root / "old", "init")
    project.turn(lambda: shutil.rmtree(project.root / "old"))
    project.turn(lambda: (git(project.root, "init", "new"), project.write({"new/f": "1"})))
    result = hutch.undo()
    assert (result.skipped, project.active(), "new/.git" in result.warnings[0]) == ([], [1], True)
    assert ([skipped.path for skipped in hutch.undo().skipped], project.files()) == (
        ["old/.git"],
        {"old/f": "1"},
    )


def test_undoing_the_pop_of_a_stash_says_how_to_get_the_stash_back(upstream, project, hutch):
    project.turn({"agent": "1"})
    project.write({"f": "mine\n"})
    git(project.root, "stash")
    project.turn({"old": "2"})
    assert hutch.undo().warnings == []
    project.turn(lambda: git(project.root, "stash", "pop"))
    [warning] = hutch.rewind(1).warnings
    assert project.read("f") == LINES
    git(project.root, *warning.split("`")[1].split()[1:])
    assert project.read("f") == "mine\n"


def test_a_merge_of_a_branch_stays_and_is_named(upstream, project, hutch, tmp_path):
    git(project.root, "worktree", "add", "-b", "topic", str(tmp_path / "aside"))
    commit(tmp_path / "aside", {"f": "A\n"})
    project.turn(lambda: git(project.root, "merge", "topic"))
    result = hutch.undo()
    assert (result.outcome, project.read("f")) == ("nothing", "A\n")
    assert result.warnings[1] == "What a checkout, merge or rebase brought stays: f."


def test_the_persons_work_stays_when_the_agent_commits_and_merges_it(upstream, project, hutch):
    git(project.root, "checkout", "-b", "topic")
    project.write({"f": LINES + "mine\n", "draft": "mine"})
    before = project.files()
    hutch.begin_turn("s", reports_actions=True)
    for command in ("add -A", "commit -m wip", "checkout main", "merge --no-ff topic -m merge"):
        hutch.begin_action("s", tool="sh")
        git(project.root, *command.split())
        hutch.end_action("s")
    hutch.end_turn("s")
    assert {each.code for each in hutch.rewind(1).cautions} <= {"head-moved", "branch-left"}
    assert project.files() == before
