"""What only Windows does: locks, read-only files, code pages and reserved names."""

import ctypes
import os
import stat
import subprocess
import sys
from contextlib import chdir, contextmanager

import pytest

from hutch_ls import Workspace
from tests.support import paths, settle, write
from tests.systems import WINDOWS

pytestmark = pytest.mark.skipif(not WINDOWS, reason="only Windows does this; .ci/windows runs it")


@contextmanager
def locked(file):
    """Open and shared with nobody, as Excel keeps a file."""
    winapi = pytest.importorskip("_winapi")
    handle = winapi.CreateFile(str(file), winapi.GENERIC_READ, 0, 0, winapi.OPEN_EXISTING, 0, 0)
    try:
        yield
    finally:
        winapi.CloseHandle(handle)


def verbatim(file):
    return f"\\\\?\\{file}"


@pytest.mark.parametrize("before", [{"f": "old"}, {}], ids=["edited", "made"])
@pytest.mark.parametrize("meanwhile", ["nothing", "an undo", "a turn"])
def test_a_file_that_is_locked_as_the_turn_ends_is_still_the_turns(project, hutch, root, before, meanwhile):
    project.write(before)
    hutch.begin_turn("s")
    project.write({"f": "the agent's"})
    with locked(root / "f"):
        assert paths(hutch.end_turn("s").skipped) == ["f"]
        if meanwhile == "an undo":
            [left] = hutch.undo().skipped
            assert (left.path, "locked" in left.reason) == ("f", True)
        elif meanwhile == "a turn":
            hutch.begin_turn("other")
    if meanwhile == "a turn":
        assert hutch.show(hutch.end_turn("other").turn).files == []
    result = hutch.rewind(1)
    assert (result.outcome, result.skipped, project.files()) == ("applied", [], before)
    hutch.redo()
    assert project.files() == {"f": "the agent's"}


def test_what_i_write_after_the_lock_ends_is_not_the_turns(project, hutch, root):
    project.write({"f": "old"})
    hutch.begin_turn("s")
    project.write({"f": "the agent's"})
    with locked(root / "f"):
        hutch.end_turn("s")
    project.write({"f": "mine"})
    assert (hutch.undo().outcome, project.read("f")) == ("conflict", "mine")


@pytest.mark.parametrize("before", [{"f": "old"}, {}], ids=["replace", "remove"])
def test_a_read_only_file_that_cannot_be_restored_stays_read_only(project, hutch, root, before):
    project.write(before)
    project.turn(lambda: (project.write({"f": "new"}), (root / "f").chmod(stat.S_IREAD)))
    with open(root / "f"):
        assert paths(hutch.undo().skipped) == ["f"]
    assert not (root / "f").stat().st_mode & stat.S_IWRITE
    assert (hutch.undo().skipped, project.files()) == ([], before)


def test_the_watcher_misses_neither_a_change_of_case_nor_the_end_of_a_lock(root, monkeypatch):
    monkeypatch.setenv("HUTCH_WATCHER", "windows")
    write(root, {"a.txt": "text", "f": "old"})
    with Workspace(root, watch=True) as hutch:
        hutch.begin_turn("s")
        (root / "a.txt").rename(root / "between").rename(root / "A.txt")
        write(root, {"f": "new"})
        with locked(root / "f"):
            hutch.end_turn("s")
        assert hutch.undo().skipped == []
    assert (sorted(os.listdir(root)), (root / "f").read_text()) == (["a.txt", "f"], "old")


def test_pipes_get_utf_8(project, root):
    project.turn({"f": "1"}, prompt="日本")
    listed = subprocess.run(["hutch", "list"], cwd=root, capture_output=True, check=True)
    refused = subprocess.run(["hutch", "日本"], cwd=root, capture_output=True)
    assert "日本" in listed.stdout.decode()
    assert "日本" in refused.stderr.decode()


@pytest.mark.parametrize("is_named", [False, True])
def test_a_reserved_name_is_named(project, hutch, root, is_named):
    names = ["dot.", "nul", "space "]
    if os.path.abspath("aux.c").startswith("\\\\.\\"):  # Windows 11 has freed it.
        names.insert(0, "aux.c")
    others = {} if is_named else {"dot": "what `dot.` opens"}
    project.write({"f": "old"} | others)
    hutch.begin_turn("s")
    hutch.begin_action("s", tool="edit", paths=["f", *names] if is_named else [])
    project.write({"f": "new"})
    for name in names:
        with open(verbatim(root / name), "w") as stream:
            stream.write("odd")
    assert paths(hutch.end_action("s").skipped) == names
    hutch.end_turn("s")
    skipped = hutch.undo().skipped
    assert paths(skipped) == names
    assert all("reserves its name" in each.reason for each in skipped)
    for name in names:
        os.unlink(verbatim(root / name))
    assert project.files() == {"f": "old"} | others


@pytest.mark.parametrize("name", ["secret.txt.", "secret.txt "])
def test_a_name_that_windows_shortens_stores_no_secret(project, hutch, name):
    project.write({".hutchignore": "secret.txt", "secret.txt": "old secret"})
    settle(project.root)
    project.turn(lambda: project.action({name: "new secret"}))
    assert (project.read("secret.txt"), hutch.grep("new secret").matches) == ("new secret", [])


def test_a_short_name_stores_no_secret(project, hutch, root):
    project.write({".hutchignore": "secret words.txt", "secret words.txt": "old secret"})
    short = ctypes.create_unicode_buffer(1000)
    with chdir(root):
        assert ctypes.windll.kernel32.GetShortPathNameW("secret words.txt", short, len(short))
    project.turn(lambda: project.action({short.value: "new secret"}))
    assert (project.read("secret words.txt"), hutch.grep("new secret").matches) == ("new secret", [])


def test_run_passes_on_input_output_and_status(project, hutch, root):
    script = "import sys; open('f', 'w').write(text := input()); print(text); sys.exit(3)"
    command = ["hutch", "run", "--", sys.executable, "-c", script]
    done = subprocess.run(command, cwd=root, input=b"text", capture_output=True)
    assert (done.returncode, done.stdout, paths(hutch.show(1).files)) == (3, b"text\r\n", ["f"])
    assert (hutch.undo().outcome, project.files()) == ("applied", {})


def test_a_store_that_another_process_has_open_can_be_set_aside(project, hutch, root):
    project.turn({"f": "1"})
    script = "import hutch_ls; w = hutch_ls.Workspace('.')\nwhile 1: print(len(w.list().turns)); input()"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-uc", script], cwd=root, text=True, **pipes) as other:
        assert other.stdout.readline() == "1\n"
        aside = hutch.set_aside()
        assert hutch.list().turns == []
        project.turn({"f": "2"})
        project.turn({"f": "3"})
        assert other.communicate("\n")[0] == "2\n"
    with Workspace(root) as again:
        again.workspaces(attach=os.path.basename(aside))
        assert len(again.list().turns) == 1
