"""A scan that other processes help finds what one finds alone."""

import os
import signal
import subprocess
import sys
import threading
from itertools import count
from unittest.mock import Mock, patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hutch_ls import Workspace
from hutch_ls.worktree import survey, system
from tests.generators.budget import examples, scratch_root
from tests.generators.snapshots import from_scratch, on_disk, snapshot
from tests.generators.trees import Tree
from tests.generators.upheavals import anything
from tests.support import eventually, git, settle, write
from tests.systems import not_on_windows, not_under_wine

FOLDERS = ["a", "a/b", "a/b/c", "b", "naïve", "two words"]
names = map("saved {}".format, count())


@pytest.fixture(autouse=True, scope="module")
def every_tree_is_large():
    with (
        patch.multiple(survey, _MIN_SHARE=1, _PATIENCE_PER_FOLDER=60),
        patch.object(system, "usable_cores", lambda: 2),
    ):
        yield


@pytest.fixture
def workspace(root):
    write(root, {f"{folder}/file": "old" for folder in FOLDERS})
    with Workspace(root) as workspace:
        save_settled(workspace)
        yield workspace


def save_settled(workspace):
    """Only a folder with a stamp is surveyed, and it gets none until its files are a clock tick old."""
    settle(workspace.root)
    workspace.save(next(names))


def checkpoint(workspace):
    """Returns how many folders this process listed."""
    with patch.object(system, "list_folder", side_effect=system.list_folder) as listing:
        workspace.save(next(names))
    return listing.call_count


@examples(12)
@given(st.lists(st.lists(anything, min_size=1, max_size=3), min_size=1, max_size=4))
def test_it_sees_every_change(rounds):
    with scratch_root() as root, Workspace(root) as workspace:
        git(root, "init", "--template=")
        Tree(root).apply([("fill", name, b"1") for name in ("a", "b", "hid")])
        for round in rounds:
            save_settled(workspace)
            Tree(root).apply(round)
            checkpoint(workspace)
            assert from_scratch(root).items() <= snapshot(workspace).items() <= on_disk(root).items()


def test_a_helper_lists_its_share(workspace):
    assert checkpoint(workspace) == 1 + len(FOLDERS) // 2


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_change_is_seen_whoever_listed_its_folder(workspace, root, folder):
    write(root, {f"{folder}/file": "new"})
    checkpoint(workspace)
    assert snapshot(workspace) == on_disk(root)


def test_a_lifted_rule_reaches_folders_that_did_not_change(root):
    write(root, {".gitignore": "file"} | {f"{folder}/file": "old" for folder in FOLDERS})
    with Workspace(root) as workspace:
        save_settled(workspace)
        write(root, {".gitignore": ""})
        checkpoint(workspace)
        assert snapshot(workspace) == on_disk(root)


@pytest.mark.parametrize("script", [None, "exit 1", "true", "echo Welcome", "echo None", "echo '[1]'"])
def test_a_helper_that_fails_costs_no_change(workspace, root, tmp_path, monkeypatch, script):
    program = tmp_path / "python"
    if script:
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(program))
    assert checkpoint(workspace) == 1 + len(FOLDERS)
    write(root, {f"{folder}/file": "new" for folder in FOLDERS})
    checkpoint(workspace)
    assert snapshot(workspace) == on_disk(root)


@not_on_windows("its helper is a shell script")
def test_a_helper_that_stalls_is_ended(workspace, root, tmp_path, monkeypatch):
    program = tmp_path / "python"
    program.write_text("#!/bin/sh\nkill -STOP $$\n")
    program.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(program))
    monkeypatch.setattr(survey, "_PATIENCE_PER_FOLDER", 0.05)
    write(root, {f"{folder}/file": "new" for folder in FOLDERS})
    with patch.object(subprocess.Popen, "kill", autospec=True, side_effect=subprocess.Popen.kill) as kill:
        checkpoint(workspace)
        eventually(lambda: kill.called and kill.call_args.args[0].returncode == -signal.SIGKILL)
    assert snapshot(workspace) == on_disk(root)


@pytest.mark.parametrize("folder", FOLDERS[3:5])
def test_a_folder_that_hangs_does_not_hold_a_scan_once_it_is_ignored(workspace, root, monkeypatch, folder):
    list_folder, over = system.list_folder, threading.Event()

    def hanging(absolute):
        if absolute == str(root / folder):
            over.wait(60)
            over.set()
        return list_folder(absolute)

    monkeypatch.setattr(system, "list_folder", hanging)
    monkeypatch.setattr(survey, "_ask_helper", lambda folders, _: survey._outlines(folders))
    monkeypatch.setattr(survey, "_PATIENCE_PER_FOLDER", 0.05)
    write(root, {".hutchignore": f"/{folder}", "a/file": "new"})
    checkpoint(workspace)
    assert not over.is_set()
    over.set()
    assert snapshot(workspace)["a/file"] == on_disk(root)["a/file"]


def test_a_scan_goes_on_alone_when_no_thread_can_start(workspace, monkeypatch):
    monkeypatch.setattr(threading.Thread, "start", Mock(side_effect=RuntimeError("can't start new thread")))
    assert checkpoint(workspace) == 1 + len(FOLDERS)


def test_a_process_that_starts_to_watch_a_known_tree_watches_every_folder(workspace, root):
    with Workspace(root, watch=True) as watching:
        checkpoint(watching)
        write(root, {f"{folder}/file": "new" for folder in FOLDERS})
        checkpoint(watching)
        assert snapshot(watching) == on_disk(root)


def test_a_program_that_embeds_python_is_not_started_again(workspace, tmp_path, monkeypatch):
    program = tmp_path / "editor"
    program.write_text('#!/bin/sh\n: > "$0.ran"\n')
    program.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(program))
    checkpoint(workspace)
    assert not os.path.exists(f"{program}.ran")


@not_under_wine("there PYTHONPATH has to name the checkout")
def test_a_helper_imports_nothing_from_the_workspace(workspace, root, monkeypatch):
    write(root, {"hashlib.py": "raise SystemExit(1)"})
    monkeypatch.chdir(root)
    monkeypatch.setenv("PYTHONPATH", ".")
    assert checkpoint(workspace) == 1 + len(FOLDERS) // 2


def test_a_change_does_not_cost_the_folders_above_their_stamps(workspace, root):
    write(root, {"a/b/c/file": "new"})
    save_settled(workspace)
    with workspace._context.reading() as store:
        assert None not in store.present.folder_stamps().values()
