"""The Watchman back end: the tests that every back end passes, and what only Watchman can do wrong."""

import json
import os
import shlex
import signal
import subprocess
from unittest.mock import patch

import pytest

from hutch_ls.link.client import residents, send
from hutch_ls.worktree.watch import watchman
from tests.generators.snapshots import on_disk, snapshot
from tests.support import eventually, git, stopped, write
from tests.worktree.test_watcher import *  # noqa: F403
from tests.worktree.test_watcher import Pair

del backend  # noqa: F821 (the one in conftest.py is wanted)


def scans_for(pair, files):
    """Returns whether the checkpoint, which must be right either way, took a full scan."""
    write(pair.root, files)
    did_without = pair.checkpoint()
    assert snapshot(pair.watching) == {
        path: entry for path, entry in on_disk(pair.root).items() if not path.startswith(".git")
    }
    return not did_without


def hears_of(pair, files):
    return not scans_for(pair, files) or pair.backend.has_just_lost_track()


@pytest.mark.parametrize("where", ["project", "global"])
def test_a_folder_that_watchman_is_told_to_ignore_is_still_captured(root, backend, where):
    settings = json.dumps({"ignore_dirs": ["made/later", "old"]})
    if where == "global":
        backend.stop()
        write(backend.folder, {"config": settings})
        backend.start()
    write(root, {"old/a": "1", "made/b": "1", ".watchmanconfig": settings if where == "project" else "{}"})
    with Pair(root, backend) as pair:
        pair.checkpoint()
        assert hears_of(pair, {"old/a": "2", "made/later/deep/c": "1"})
        assert hears_of(pair, {"old/a": None, "made/later/deep/c": "2"})


def test_a_watch_that_someone_removes_is_made_again(root, backend):
    with Pair(root, backend) as pair:
        pair.checkpoint()
        backend.ask("watch-del", str(root))
        assert scans_for(pair, {"a": "1"})
        assert scans_for(pair, {"a": "2"})
        assert hears_of(pair, {"a": "3"})
        backend.ask("watch-del", str(root))
        write(root, {"a": "unheard"})
        backend.ask("watch", str(root))
        assert scans_for(pair, {})


def test_a_server_that_hangs_is_passed_by_and_not_asked_every_time(root, backend, monkeypatch):
    monkeypatch.setattr(watchman, "SECONDS", 0.2)
    monkeypatch.setattr("hutch_ls.worktree.watch.tracker._REST_SECONDS", (0, 3600))
    opening = patch.object(watchman, "Watchman", wraps=watchman.Watchman)
    with Pair(root, backend) as pair, stopped(backend.process.pid), opening as opened:
        eventually(backend.is_stopped)
        assert all(scans_for(pair, {"a": str(number)}) for number in range(4))
    assert opened.call_count == 2


def test_a_folder_that_watchman_cannot_see_means_scanning(root, backend):
    ask = watchman.Watchman._ask
    warning = {"warning": "opendir(a) -> Permission denied. Marking this portion of the tree deleted"}
    with Pair(root, backend) as pair:
        pair.checkpoint()
        with patch.object(watchman.Watchman, "_ask", lambda *given: {**ask(*given), **warning}):
            assert all(scans_for(pair, {"a": str(number)}) for number in range(3))


def test_names_that_are_not_text_and_a_root_that_is_not_ascii(root, backend):
    (root := root / os.fsdecode(b"caf\xc3\xa9 \xff")).mkdir()
    with Pair(root, backend) as pair:
        pair.checkpoint()
        assert hears_of(pair, {os.fsdecode(b"\xfe/a"): "1", "日本\n": "1"})
        assert hears_of(pair, {os.fsdecode(b"\xfe/a"): "2"})


def test_only_the_root_is_watched_and_only_by_a_watchman_on_the_path(root, backend, tmp_path, monkeypatch):
    git(tmp_path, "init")
    git(root, "init")
    backend.ask("watch", str(tmp_path))
    programs = {
        tmp_path / "bin/watchman": f'exec {shlex.join(backend.command)} --no-spawn "$@"',
        root / "watchman": f"touch {shlex.quote(str(tmp_path / 'ran'))}",
    }
    for file, line in programs.items():
        write(file.parent, {file.name: f"#!/bin/sh\n{line}\n"})
        file.chmod(0o755)
    monkeypatch.chdir(root)
    monkeypatch.delenv("WATCHMAN_SOCK")
    monkeypatch.setenv("PATH", os.pathsep.join([".", str(tmp_path / "bin")]))
    with Pair(root, backend) as pair:
        pair.checkpoint()
        assert hears_of(pair, {"a": "1"})
    assert str(root) in backend.ask("watch-list")["roots"]
    assert not (tmp_path / "ran").exists()


def test_a_hooks_resident_uses_watchman_and_a_terminal_undoes_the_turn(root, backend, env, monkeypatch):
    write(root, {"src/a": "mine"})
    monkeypatch.delenv("HUTCH_RESIDENT")
    send(str(root), [("begin_turn", {}), ("end_turn", {})], timeout=60)
    (resident,) = eventually(lambda: residents(root))
    try:
        send(str(root), [("begin_turn", {})], timeout=60)
        write(root, {"src/a": "agent's", "src/b": "new"})
        send(str(root), [("end_turn", {})], timeout=60)
        eventually(lambda: backend.ask("watch-list")["roots"] == [str(root)])
        subprocess.run(["hutch", "undo", "--yes"], cwd=root, env=env, check=True)
    finally:
        os.kill(resident["pid"], signal.SIGKILL)
    assert [(file.name, file.read_text()) for file in (root / "src").iterdir()] == [("a", "mine")]
