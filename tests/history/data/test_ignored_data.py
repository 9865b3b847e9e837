"""Ignored data is guarded, kept out of sight, and changed back only when that is asked for."""

import os
import random
import shlex
import shutil

import pytest

from hutch_ls import HutchError
from tests.generators.snapshots import from_scratch, snapshot
from tests.support import git, paths, settle, tree
from tests.systems import not_on_windows

FILES = {
    ".gitignore": "/uploads\n*.state\n*.log\nbuild/\n",
    "a": "1",
    "live.state": "1\n",
    "uploads/x/1.jpg": "1",
}


@pytest.fixture(autouse=True)
def files(project):
    project.write(FILES)


def remove(project, *folders):
    return lambda: [shutil.rmtree(project.root / folder) for folder in folders]


def guarded(hutch):
    return {path for path, (_, content) in snapshot(hutch).items() if content} - {
        ".gitignore",
        ".hutch.toml",
        "a",
    }


@pytest.mark.parametrize("operation", ["rewind", "revert", "restore"])
def test_what_a_turn_deleted_comes_back(project, hutch, operation):
    git(project.root, "init")
    before = project.files()
    project.turn(lambda: git(project.root, "clean", "-fdX"))
    result = getattr(hutch, operation)(1)
    assert (project.files(), result.skipped, result.questions) == (before, [], [])
    assert hutch.redo().skipped == []
    assert sorted(os.listdir(project.root)) == [".git", ".gitignore", "a"]


def test_changed_data_stays_and_holds_undo_until_it_is_chosen(project, hutch):
    project.turn({"a": "good"})
    project.turn({"a": "bad", "live.state": "2\n"})
    for outcome in ("applied", "nothing"):
        result = hutch.undo()
        assert (result.outcome, paths(result.skipped), project.read("a")) == (outcome, ["live.state"], "good")
        assert "`hutch revert 2 --data restore`" in result.skipped[0].reason
        asked = result.questions[0]
        assert (asked.option, [each.value for each in asked.choices], asked.blocks) == (
            "data",
            ["keep", "restore"],
            False,
        )
    assert (hutch.undo(data="restore").skipped, project.read("live.state"), project.read("a")) == (
        [],
        "1\n",
        "good",
    )
    hutch.redo()
    assert project.read("live.state") == "2\n"


def test_kept_data_lets_undo_go_on_and_can_still_be_restored(project, hutch):
    project.turn({"a": "good"})
    project.turn({"live.state": "2\n"})
    assert (hutch.undo(data="keep").skipped, project.read("a"), project.active()) == ([], "good", [1])
    hutch.undo()
    assert (project.read("a"), project.read("live.state")) == ("1", "2\n")
    hutch.revert(2, data="restore")
    assert project.read("live.state") == "1\n"
    with pytest.raises(HutchError, match="data choice"):
        hutch.undo(data="yes")


def test_later_edits_neither_block_nor_get_lost(project, hutch):
    project.write({"live.state": "1\n2\n3\n4\n"})
    project.turn({"a": "2", "live.state": "agent\n2\n3\n4\n", "uploads/x/1.jpg": None})
    project.write({"live.state": "agent\n2\n3\nmine\n", "uploads/x/1.jpg": "again"})
    assert paths(hutch.undo().skipped) == ["live.state", "uploads/x/1.jpg"]
    assert paths(hutch.undo(data="restore").conflicts) == ["uploads/x/1.jpg"]
    hutch.undo(data="restore", on_conflict="skip")
    assert (project.read("live.state"), project.read("uploads/x/1.jpg")) == ("1\n2\n3\nmine\n", "again")


def test_a_deleted_file_comes_back_with_what_others_wrote_to_it(project, hutch):
    project.turn({"live.state": "agent\n"})
    project.write({"live.state": "mine\n"})
    project.turn({"live.state": None})
    result = hutch.rewind(1)
    assert (result.outcome, paths(result.skipped), project.read("live.state")) == (
        "applied",
        ["live.state"],
        "mine\n",
    )


def test_new_data_stays_unless_it_is_asked_for(project, hutch):
    before = tree(project.root)
    project.turn({"a": "2", "uploads/new/deep/2.jpg": "2"})
    result = hutch.undo()
    assert (result.skipped, [(c.code, c.paths) for c in result.cautions]) == (
        [],
        [("new-ignored", ["uploads/new"])],
    )
    assert (project.active(), project.read("uploads/new/deep/2.jpg")) == ([], "2")
    hutch.revert(1, data="restore")
    assert tree(project.root) == before


def test_undo_stops_at_a_turn_that_only_made_data(project, hutch):
    project.turn({"a": "good"})
    project.turn({"uploads/new/2.jpg": "2"})
    result = hutch.undo()
    assert (result.outcome, paths(result.skipped), project.read("a")) == ("nothing", ["uploads/new"], "good")
    hutch.undo(data="keep")
    assert (project.active(), project.read("uploads/new/2.jpg")) == ([1], "2")


@not_on_windows("no mode makes a file a program")
def test_logs_caches_and_build_output_are_neither_stored_nor_work(project, hutch):
    project.write(
        {"old.log": "1", "build/x": "1", "uploads/tool": b"\x7fELF.", "uploads/node_modules/m": "1"}
    )
    (project.root / "uploads/tool").chmod(0o755)
    project.turn({"a": "bad"})
    project.turn(
        lambda: (remove(project, "build")(), project.write({"old.log": None, "uploads/var/cache/c": "1"}))
    )
    assert guarded(hutch) == {"live.state", "uploads/x/1.jpg"}
    assert (hutch.undo().skipped, project.read("a")) == ([], "1")


def test_whose_deletion_it_is_follows_the_claims(project, hutch):
    hutch.begin_turn("s", reports_actions=True)
    project.write({"live.state": None})
    project.action({"uploads/x/1.jpg": None}, named=False)
    hutch.end_turn("s")
    hutch.undo()
    assert sorted(project.files()) == [".gitignore", "a", "uploads/x/1.jpg"]


def test_an_uncertain_deletion_is_named_and_does_not_block(project, hutch):
    hutch.begin_turn("other")
    project.turn({"live.state": None})
    [left] = hutch.undo(session="s").skipped
    assert "--uncertain undo" in left.reason
    hutch.undo(session="s", uncertain="undo")
    assert project.read("live.state") == "1\n"


def test_an_exact_restore_and_a_redo_leave_changed_data(project, hutch):
    hutch.save("my start")
    project.write({"live.state": "2\n", "uploads/x/1.jpg": None, "uploads/2.jpg": "2"})
    [left] = hutch.restore("my start").skipped
    command = [
        "hutch",
        "restore",
        "my start",
        "--data",
        "restore",
        "--path",
        str(project.root / "live.state"),
    ]
    assert shlex.split(left.reason.split("`")[1]) == command
    assert project.files() == FILES | {"live.state": "2\n", "uploads/2.jpg": "2"}
    project.write({"uploads/x/1.jpg": "written since"})
    hutch.redo()
    assert project.read("uploads/x/1.jpg") == "written since"
    hutch.restore("my start", data="restore")
    assert project.files() == FILES


def test_a_version_is_restored_without_asking(project, hutch):
    project.turn({"live.state": "2\n"})
    project.turn({"live.state": "3\n"})
    hutch.restore("v1.new")
    assert project.read("live.state") == "2\n"


def test_data_stays_out_of_sight(project, hutch):
    hutch.begin_turn("s")
    project.write({"a": "2", "live.state": "secret\n", "uploads/x/1.jpg": None, "new.state": "secret\n"})
    hutch.end_turn("s")
    project.editor.type("live.state", "typed\n")
    turn = hutch.show(1)
    assert (paths(turn.files), turn.added_lines, turn.removed_lines) == (["a"], 1, 1)
    changes = {"live.state": "modified", "new.state": "added", "uploads/x/1.jpg": "deleted"}
    assert {file.path: file.change for file in turn.data} == changes
    assert paths(hutch.diff(1).files) == paths(hutch.diff(1, to="now").files) == ["a"]
    assert hutch.blame("new.state").turns == hutch.annotate("new.state", "secret\n").hunks == []
    hutch.begin_turn("s")
    project.editor.save("live.state")
    hutch.end_turn("s")
    project.turn({"live.state": "again\n"})
    assert (paths(hutch.diff(1, to="now").files), hutch.status().changes) == (["a"], [])
    assert paths(hutch.revert(1, diffs=True).diffs) == paths(hutch.diff("r1").files) == ["a"]


def test_what_is_tracked_included_or_named_is_code(project, hutch):
    project.write({"uploads/.keep": "1", "in.state": "1", ".hutch.toml": 'include = ["in.state"]'})
    hutch.init()
    git(project.root, "init")
    git(project.root, "add", "-f", "uploads/.keep")
    before = project.files()
    project.turn(
        lambda: (project.action({"live.state": "2"}), project.write({"uploads/.keep": "2", "in.state": "2"}))
    )
    assert paths(hutch.show(1).files) == ["in.state", "live.state", "uploads/.keep"]
    assert (hutch.undo().skipped, project.files()) == ([], before)


def test_hutchignore_keeps_data_out_of_the_store(project, hutch):
    project.write({".hutchignore": "*.jpg\nlive.state\n", "uploads/other": "1"})
    project.turn({"live.state": None})
    assert guarded(hutch) == {".hutchignore", "uploads/other"}
    assert paths(hutch.undo().skipped) == ["live.state"]


def test_data_moved_into_view_goes_back(project, hutch):
    settle(project.root)
    before = tree(project.root)
    project.turn(lambda: (project.root / "uploads").rename(project.root / "public"))
    assert (hutch.undo().skipped, tree(project.root)) == ([], before)


def test_a_removed_worktree_is_named(project, hutch):
    git(project.root, "init")
    git(project.root, "commit", "--allow-empty", "-m", "first")
    git(project.root, "worktree", "add", "uploads/tree")
    project.turn(remove(project, "uploads/tree"))
    assert "uploads/tree" in paths(hutch.undo().skipped)


def test_turning_guarding_on_invents_no_changes(project, hutch):
    project.write({".hutch.toml": "max_data_size = 0"})
    project.turn({"a": "2"})
    assert guarded(hutch) == set()
    project.turn({".hutch.toml": None})
    assert (guarded(hutch), hutch.show(2).data) == ({"live.state", "uploads/x/1.jpg"}, [])
    assert hutch.restore(1, data="restore").skipped == []
    assert project.files() == FILES | {".hutch.toml": "max_data_size = 0"}


def test_what_is_past_the_budget_is_named_and_leaves_room(project, hutch):
    project.write({".hutch.toml": 'max_data_size = "100 b"', "big.state": "x" * 101})
    project.write({f"uploads/{number}": "x" * 20 for number in range(6)})
    hutch.init()
    assert paths(hutch.status().unguarded) == ["big.state", *(f"uploads/{n}" for n in range(2, 6))]
    project.write({"late.state": "x" * 40})
    project.turn({"late.state": None, "big.state": None, "uploads/5": None})
    assert paths(hutch.undo().skipped) == ["big.state", "uploads/5"]
    assert project.read("late.state") == "x" * 40
    project.write({".hutch.toml": None})
    assert hutch.status().unguarded == []


@pytest.mark.parametrize("gone", ["one", "all", "folder"])
def test_a_folder_too_large_to_list_is_named_when_it_loses_files(project, hutch, monkeypatch, gone):
    monkeypatch.setattr("hutch_ls.worktree.data.budget._NAMED_BEYOND", 6)
    many = {f"uploads/many/{number}": "x" for number in range(20)}
    project.write(many | {".hutch.toml": "max_data_files = 10"})
    project.turn({"a": "good"})
    assert paths(hutch.status().unguarded) == ["uploads/many"]
    assert guarded(hutch) == {"live.state", "uploads/x/1.jpg"}
    work = {
        "one": {"uploads/many/7": None},
        "all": dict.fromkeys(many),
        "folder": remove(project, "uploads/many"),
    }
    project.turn(work[gone])
    result = hutch.undo()
    assert (result.outcome, paths(result.skipped), project.read("a")) == ("nothing", ["uploads/many"], "good")


def test_data_never_crowds_out_code(project, hutch):
    project.write({".hutch.toml": "max_files = 4"} | {f"uploads/{number}": "x" for number in range(9)})
    project.turn({"b": "1"})
    assert (paths(hutch.diff(1).files), hutch.status().guarded_files) == (["b"], 11)


def test_each_snapshot_sees_the_data_that_a_first_one_would(project, hutch):
    chance = random.Random(0)
    names = [
        f"{top}/{name}"
        for top in ("uploads", "uploads/x", "uploads/cache", "s/d.state")
        for name in ("1", "2.log")
    ]
    for number in range(30):
        path = project.root / (name := chance.choice(names))
        if chance.random() < 0.6:
            project.write({name: str(number)})
        elif path.exists() and chance.random() < 0.5:
            path.unlink()
        else:
            shutil.rmtree(path.parent, ignore_errors=True)
        hutch.save(f"at-{number}")
        assert snapshot(hutch) == from_scratch(project.root)
