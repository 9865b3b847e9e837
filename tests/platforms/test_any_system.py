"""What macOS and Windows do otherwise, as far as any system can show it."""

import errno
import os
import shutil
import sys
from types import SimpleNamespace

import pytest

from hutch_ls import HutchError, Workspace
from hutch_ls.agents import process
from hutch_ls.worktree import system
from hutch_ls.worktree.root import find_root
from tests.agents.hooks import Claude, call, turns
from tests.support import paths, settle, write
from tests.systems import WINDOWS, not_on_windows


def is_refused(folder):
    with Workspace(folder) as workspace:
        try:
            workspace.init()
        except HutchError as error:
            return error.kind == "bad-root"
    return False


@pytest.mark.parametrize("variable", ["TMPDIR", "TEMP", "TMP"])
def test_the_temporary_folder_is_no_root(root, monkeypatch, variable):
    monkeypatch.setenv(variable, f"{root}{os.sep}")
    (root / "trial").mkdir()
    assert (is_refused(root), is_refused(root / "trial")) == (True, False)


def test_a_repository_that_is_its_own_temporary_folder_is_a_root(root, monkeypatch):
    write(root, {".git/HEAD": "ref: refs/heads/main\n", "src/f": ""})
    monkeypatch.setenv("TMPDIR", str(root))
    assert (find_root(str(root / "src")), is_refused(root)) == (str(root), False)


@pytest.mark.parametrize(("name", "refused"), [("Users", True), ("home", True), ("app", False)])
def test_the_folder_of_all_homes_is_no_root(root, monkeypatch, name, refused):
    (root / name / "me").mkdir(parents=True)
    monkeypatch.setenv("USERPROFILE" if WINDOWS else "HOME", str(root / name / "me"))
    assert is_refused(root / name) == refused


def test_a_killed_agent_is_noticed(root, tmp_path):
    agent = tmp_path / ("claude.exe" if WINDOWS else "claude")
    if WINDOWS:
        shutil.copy(os.environ["COMSPEC"], agent)
    else:
        agent.symlink_to(shutil.which("sh"))
    line = ["/c", "cmd /c hutch-hook claude"] if WINDOWS else ["-c", "hutch-hook claude; true"]
    call("claude", Claude(root, "dead").payload("UserPromptSubmit", prompt="Go"), command=[agent, *line])
    Claude(root).prompt("Go on")
    assert [turn[1] for turn in turns(root)] == ["interrupted", "open"]


@pytest.mark.skipif(sys.platform != "linux", reason="compares psutil with /proc")
def test_the_other_systems_find_the_same_ancestors():
    (pid, command), *_ = process._ancestors_by_psutil()
    expected_pid, expected = next(process._ancestors_in_proc())
    assert (pid, command[0].split()[0]) == (expected_pid, expected[0].split()[0])


@not_on_windows("it has no fcntl")
@pytest.mark.parametrize("is_offered", [True, False])
def test_a_restore_asks_macos_to_empty_the_drives_cache(project, hutch, root, monkeypatch, is_offered):
    project.write({"f": "old"})
    project.turn({"f": "new"})
    fully, plainly = set(), set()

    def control(descriptor, command):
        assert command == 51
        if not is_offered:
            raise OSError(errno.ENOTSUP, "as on a network share")
        fully.add(os.fstat(descriptor).st_ino)

    monkeypatch.setattr(system, "_FULL_SYNC", 51)
    monkeypatch.setattr(system.fcntl, "fcntl", control)
    monkeypatch.setattr(os, "fsync", lambda descriptor: plainly.add(os.fstat(descriptor).st_ino))
    hutch.undo()
    assert (fully if is_offered else plainly) >= {root.stat().st_ino, (root / "f").stat().st_ino}


@pytest.fixture
def births(monkeypatch):
    """Dates each file as Windows and macOS may: a test says which ones are older than the turn."""
    old = set()

    def birth_ns(file, status):
        return 10**18 if os.path.basename(file) in old else 0

    monkeypatch.setattr(system, "BIRTH_IS_INHERITED", True)
    monkeypatch.setattr(system, "birth_ns", birth_ns)
    return old


def test_a_file_that_was_moved_in_and_edited_is_never_deleted(project, hutch, root, tmp_path, births):
    write(tmp_path, {"k.csv": "only copy\n"})
    births.add("k.csv")
    project.turn(lambda: ((tmp_path / "k.csv").rename(root / "k.csv"), project.write({"k.csv": "edited"})))
    assert (paths(hutch.undo().conflicts), project.read("k.csv")) == (["k.csv"], "edited")


@pytest.mark.parametrize("is_gone_first", [False, True])
def test_a_file_that_took_over_an_old_ones_birth_is_no_only_copy(project, hutch, root, births, is_gone_first):
    project.write({"f": "old"})
    os.link(root / "f", root.parent / "keeps the inode in use")
    settle(root)
    births.add("f")
    hutch.begin_turn("s")
    project.action({"f": None}) if is_gone_first else project.write({"f": None})
    project.write({"f": "new"})
    hutch.end_turn("s")
    assert (hutch.undo().outcome, project.files()) == ("applied", {"f": "old"})


def test_windows_gives_the_birth_as_the_ctime(monkeypatch):
    monkeypatch.setattr(system, "sys", SimpleNamespace(platform="win32"))
    status = SimpleNamespace(st_ctime_ns=5, st_mtime_ns=9)
    assert (system.birth_ns("f", status), system.changed_ns(status)) == (5, 9)
