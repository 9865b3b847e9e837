"""What is captured, what is not, and that the difference is never blurred."""

import os
import shutil
from pathlib import Path

import pytest

from hutch_ls import HutchError, Workspace, places
from hutch_ls.worktree.root import is_forbidden_root
from tests.support import git, paths, settle, tree, write
from tests.systems import not_under_wine


@pytest.fixture
def unguarded(project):
    """Ignored data is not captured, as when it is past the budget."""
    project.write({".hutch.toml": "max_data_files = 0"})


def test_oversized_and_removed_ignored_files_are_named(project, hutch):
    project.write({".hutch.toml": 'max_file_size = "1 kB"', ".gitignore": "*.log\n"})
    project.write({"big": "x" * 2000, "grows": "1", "a.log": "1", "f": "1", "node_modules/m": "1"})
    assert paths(hutch.begin_turn("s").skipped) == ["big"]
    project.write({"big": "y" * 2000, "grows": "y" * 2000, "new": "y" * 2000, "a.log": None, "f": "2"})
    shutil.rmtree(project.root / "node_modules")
    hutch.end_turn("s")
    assert paths(hutch.status().unprotected) == paths(hutch.show(1).skipped) == ["big", "grows", "new"]
    result = hutch.undo()
    assert paths(result.skipped) == ["big", "grows", "new"]
    assert [(each.code, each.paths) for each in result.cautions] == [("derived-gone", ["a.log"])]
    assert (project.read("f"), project.read("grows"), project.read("new")) == ("1", "y" * 2000, "y" * 2000)


@pytest.mark.parametrize("operation", ["rewind", "restore"])
@pytest.mark.parametrize("rules", [("build/\n*.log\n", ""), ("", "build/\n*.log\n")], ids=["went", "came"])
@pytest.mark.parametrize("rule_file", [".gitignore", ".hutchignore"])
def test_no_file_is_deleted_because_a_rule_came_or_went(project, hutch, operation, rules, rule_file):
    project.write({rule_file: rules[0], "build/deep/x": "1", "a.log": "1"})
    before = tree(project.root)
    project.turn({rule_file: rules[1]})
    getattr(hutch, operation)(1)
    assert tree(project.root) == before


@pytest.mark.parametrize("checkpoint_between", [True, False])
def test_a_restore_deletes_nothing_that_its_snapshot_would_have_ignored(project, hutch, checkpoint_between):
    project.write({".gitignore": "*.log\nout/\n"})
    hutch.save("then")
    project.write({"x.log": "1", "out/f": "1", "seen": "1"})
    if checkpoint_between:
        hutch.save("between")
    project.write({".gitignore": None})
    hutch.restore("then")
    assert sorted(project.files()) == [".gitignore", "out/f", "x.log"]


def test_files_already_in_history_stay_captured_when_a_rule_comes(project, hutch):
    project.write({"build/x": "1", "build/gone": "1", "a.log": "1"})
    project.turn({"build/gone": None})
    project.write({".gitignore": "build/\n*.log\n"})
    project.turn({"build/x": "2", "a.log": "2", "build/unseen": "2"})
    assert hutch.rewind(1).skipped == []
    expected = {"build/x": "1", "build/gone": "1", "a.log": "1", "build/unseen": "2"}
    assert project.files() == expected | {".gitignore": "build/\n*.log\n"}


def test_an_ignored_folder_moved_into_view_is_never_deleted(project, hutch, unguarded):
    project.write({".gitignore": "/data\n", "data/deep/only": "precious"})
    project.turn(lambda: (project.root / "data").rename(project.root / "backup"))
    assert paths(hutch.undo().conflicts) == ["backup"]
    hutch.undo(on_conflict="overwrite")
    hutch.restore(1)
    assert project.read("backup/deep/only") == "precious"


@pytest.mark.parametrize("move", [("s.log", "a"), ("data/deep/db", "db")], ids=["over a file", "from inside"])
def test_an_ignored_file_moved_into_view_is_never_removed(project, hutch, unguarded, move):
    project.write({".gitignore": "/data\n*.log\n", "a": "1", move[0]: "precious"})
    settle(project.root)
    project.turn(lambda: (project.root / move[0]).replace(project.root / move[1]))
    assert paths(hutch.undo().conflicts) == [move[1]]


@not_under_wine("its birth times are only modification times")
@pytest.mark.parametrize("added", ["", " and more"])
@pytest.mark.parametrize("source", ["data/x", ".venv/x", "../downloads/x"])
def test_a_file_moved_in_from_where_nothing_is_noted_is_never_removed(
    project, hutch, unguarded, tmp_path, source, added
):
    project.write({source: "precious", ".gitignore": "/data\n"})
    settle(tmp_path)
    project.turn(
        lambda: ((project.root / source).rename(project.root / "x"), project.write({"x": "precious" + added}))
    )
    assert paths(hutch.undo().conflicts) == ["x"]


def test_a_file_moved_in_over_another_is_never_overwritten(project, hutch, tmp_path):
    project.write({"../download": "precious", "x": "old"})
    settle(tmp_path)
    project.turn(lambda: (tmp_path / "download").replace(project.root / "x"))
    assert paths(hutch.undo().conflicts) == ["x"]


@pytest.mark.parametrize("back", ["t", "renamed"])
def test_a_folder_moved_aside_and_back_is_not_an_only_copy(project, hutch, tmp_path, back):
    project.write({"t/x": "1"})
    settle(project.root)
    project.turn(lambda: (project.root / "t").rename(tmp_path / "aside"))
    project.turn(lambda: (tmp_path / "aside").rename(project.root / back))
    project.turn({f"{back}/x": "2"})
    assert (hutch.rewind(1).outcome, project.files()) == ("applied", {"t/x": "1"})


@pytest.mark.parametrize("just_restored", [False, True])
def test_a_file_renamed_and_then_edited_is_not_an_only_copy(project, hutch, just_restored):
    project.write({"a": "1"})
    if just_restored:
        project.turn({"a": "0"})
        hutch.undo()
    settle(project.root)
    project.turn(lambda: ((project.root / "a").rename(project.root / "b"), project.write({"b": "2"})))
    assert (hutch.undo().outcome, project.files()) == ("applied", {"a": "1"})


@not_under_wine("its birth times are only modification times")
def test_renamed_and_unpacked_files_are_not_only_copies(project, hutch, tmp_path):
    project.write({".gitignore": "/data\n", "data/x": "1", "a": "a", "../unpacked": "old"})
    settle(tmp_path)
    before = tree(project.root)
    root = project.root
    project.turn(lambda: ((root / "a").rename(root / "b"), shutil.copy2(tmp_path / "unpacked", root)))
    assert (hutch.undo().outcome, tree(root)) == ("applied", before)


def test_files_that_a_turn_hid_are_named(project, hutch):
    project.write({".gitignore": "build/\n", "a": "1", "d/x": "1", "build": "a file"})
    project.turn({".hutchignore": "a\nd\n", "a": "2", "d/x": None, "build": None, "build/o": "1"})
    assert paths(hutch.undo().skipped) == ["a", "build", "d/x"]


@pytest.mark.parametrize("rule", ["app/pyvenv.cfg", ".gitignore", ".hutchignore"])
def test_a_folder_that_a_turn_hid_is_named(project, hutch, unguarded, rule):
    project.write({"app/main.py": "1"})
    project.turn({rule: "app", "app/new": "1"})
    assert hutch.rewind(1).warnings == ["Came to be ignored, so anything new inside stays: app."]
    assert project.read("app/new") == "1"


def test_a_folder_that_was_hidden_and_then_removed_is_not_named(project, hutch):
    project.write({"app/main.py": "1"})
    project.turn({"app/pyvenv.cfg": "", "app/new": "1"})
    project.turn(lambda: shutil.rmtree(project.root / "app"))
    assert not any("stays" in warning for warning in hutch.rewind(1).warnings)
    assert project.files() == {"app/main.py": "1"}


def test_ignored_things_that_turns_made_stay_with_a_warning(project, hutch):
    project.write({".gitignore": "*.o\n"})
    project.turn({"a.o": "1", "b.o": "1", "f": "1"})
    project.turn({"b.o": None})
    result = hutch.rewind(1)
    assert (result.skipped, result.warnings) == ([], ["New, but ignored, and so left in place: a.o."])


def test_a_reused_inode_is_not_a_move(project, hutch, unguarded):
    project.write({".gitignore": "/data\n", "data/x": "1"})
    project.turn(lambda: (shutil.rmtree(project.root / "data"), project.write({"new/y": "1"})))
    assert (paths(hutch.undo().skipped), sorted(project.files())) == (["data"], [".gitignore", ".hutch.toml"])


def test_the_rules_of_capture(project, hutch, env):
    root = project.root
    git(root, "init")
    write(Path(env["HOME"]), {".config/git/ignore": "global\n"})
    project.write(
        {".git/info/exclude": "excluded\n", ".gitignore": ".env*\n*.o\nout/\n", "sub/.gitignore": "!a.o\n"}
    )
    project.write({".hutchignore": ".env.prod\n"})
    captured = [".env", ".env.local", "out/tracked", "sub/a.o", "tracked.o"]
    ignored = [
        ".env.prod",
        "global",
        "excluded",
        "b.o",
        "out/x",
        "node_modules/m",
        "__pycache__/c",
        "env/lib",
    ]
    project.write(dict.fromkeys([*captured, *ignored, "env/pyvenv.cfg"], "1"))
    git(root, "add", "-f", "out/tracked", "tracked.o")
    os.mkfifo(root / "pipe")
    project.turn(dict.fromkeys(captured + ignored, "2"))
    assert paths(hutch.show(1).files) == captured


@pytest.mark.parametrize("index", [["--index-version", "4"], ["--split-index"], ["--skip-worktree", "a"]])
def test_tracked_files_are_found_in_every_kind_of_index(project, hutch, index):
    git(project.root, "init")
    project.write({".gitignore": "out/\n", "a": "1", "out/one": "1", "out/only": "1"})
    hutch.init()
    git(project.root, "add", "-f", ".")
    git(project.root, "update-index", *index)
    project.turn({"out/one": "2", "out/only": "2"})
    assert paths(hutch.show(1).files) == ["out/one", "out/only"]


def test_a_store_under_the_root_is_not_captured(root, monkeypatch):
    monkeypatch.setenv("HUTCH_HOME", str(root / "state/hutch"))
    with Workspace(root) as hutch:
        with hutch.turn():
            write(root, {"f": "1"})
        assert (paths(hutch.show(1).files), hutch.status().captured_files) == (["f"], 1)


@pytest.mark.parametrize("limit", ["max_files = 20", 'max_store_size = "1kB"'])
def test_too_large_a_root_is_refused_and_a_later_flood_is_not(project, hutch, limit):
    project.write({".hutch.toml": limit, "f": "1"})
    flood = {f"flood/d{n % 9}/{n}": "x" * 50 for n in range(90)}
    project.write(flood)
    with pytest.raises(HutchError, match="largest folders: flood/"):
        hutch.begin_turn("s")
    assert not places.has_store(str(project.root))
    shutil.rmtree(project.root / "flood")
    assert project.turn(flood | {"f": "2"}).skipped
    assert hutch.undo().skipped
    assert project.read("f") == "1"


def test_a_cancelled_checkpoint_leaves_no_trace(root):
    def cancel(label, done, total):
        raise KeyboardInterrupt

    write(root, {"f": "1"})
    with Workspace(root) as hutch, Workspace(root, progress=cancel) as cancelling:
        with pytest.raises(KeyboardInterrupt):
            cancelling.init()
        assert hutch.status().store is None
        hutch.begin_turn("s")
        write(root, {"f": "2"})
        with pytest.raises(KeyboardInterrupt):
            cancelling.end_turn("s")
        assert (hutch.show(1).state, hutch.show(1).files) == ("open", [])


def test_one_root_for_every_folder_of_a_project(root, env):
    home = Path(env["HOME"])
    git(home, "init")
    git(root, "init")
    write(root, {".gitignore": "vendor/\n", "src/deep/f": "1", "vendor/lib/f": "1", "nested/f": "1"})
    write(home, {"code/f": "1"})
    git(root, "add", "src")
    git(root, "commit", "-m", "one")
    git(root, "worktree", "add", "linked")
    git(root / "nested", "init")
    assert Workspace(root / "nested").root == root / "nested"
    with Workspace(root / "src/deep") as hutch:
        assert (hutch.root, hutch.init().captured_files) == (root, 3)
    found = [Workspace(root / folder).root for folder in ("nested", "linked/src", "vendor/lib")]
    assert found == [root, root / "linked", root / "vendor/lib"]
    assert Workspace(home / "code").root == home.resolve() / "code"
    with pytest.raises(HutchError, match="never records"):
        Workspace(home).init()
    assert all(is_forbidden_root(os.path.realpath(folder)) for folder in ("/", "/tmp"))


def test_an_empty_git_folder_left_by_a_sandbox_makes_no_root(root):
    (root.parent / ".git").mkdir()
    assert Workspace(root).root == root


def test_reading_creates_no_store(hutch, env):
    assert (hutch.list().turns, hutch.sessions(), hutch.handoff(), hutch.status().store) == (
        [],
        [],
        None,
        None,
    )
    assert [hutch.undo().outcome, hutch.redo().outcome, hutch.recover().outcome] == ["nothing"] * 3
    assert (hutch.end_turn().turn, hutch.annotate("f", "").hunks) == (None, [])
    assert not os.path.exists(env["HUTCH_HOME"])


@pytest.mark.parametrize(
    "path", ["build/f", "build/new/f", "build/new/newer/f", "node_modules/new/f", "dist/f"]
)
def test_a_file_that_an_action_makes_in_an_ignored_place_is_taken_back(project, hutch, path):
    before = {".gitignore": "build/\ndist/\n", "build/old": "old", "node_modules/old": "old"}
    project.write(before)
    project.turn(lambda: project.action({path: "new"}), reports_actions=True)
    assert hutch.rewind(1).skipped == []
    assert project.files() == before
    assert hutch.redo().skipped == []
    assert project.files() == before | {path: "new"}


def test_what_a_restore_puts_inside_an_ignored_folder_is_watched_from_then_on(project, hutch):
    project.write({".gitignore": "hid\n", "hid/old": "1"})
    project.turn(lambda: project.action({"hid/a": "1"}), reports_actions=True)
    project.turn({".gitignore": ""})
    project.turn({"hid/a": None, "hid/a/b/f": "1"})
    project.turn(lambda: (shutil.rmtree(project.root / "hid/a"), project.write({"hid/a": "2"})))
    project.write({".gitignore": "hid\n"})
    hutch.rewind(4)
    project.turn({"hid/a/b/f": "2"})
    hutch.undo()
    assert project.read("hid/a/b/f") == "1"


def test_turns_in_a_folder_that_one_of_them_unignored_rewind_and_redo(project, hutch):
    project.write({".gitignore": "out/\n", "out/old": "old"})
    project.turn({".gitignore": "", "out/unknown": "may be old"})
    project.turn({"out/old": "changed", "out/folder/new": "new"})
    after = project.files()
    assert hutch.rewind(1).warnings == ["Ignored until then, and so left as first seen: out."]
    assert project.files() == {".gitignore": "out/\n", "out/old": "old", "out/unknown": "may be old"}
    assert hutch.redo().skipped == []
    assert (project.files(), project.active(), hutch.status().redo) == (after, [1, 2], [])
