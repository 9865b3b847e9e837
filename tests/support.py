"""Helpers for all the test suites."""

import os
import signal
import stat
import subprocess
import time
from contextlib import contextmanager

import pytest

from hutch_ls.worktree.read import is_settled
from tests.systems import WINDOWS


def write(root, files):
    """Lay `{path: text, bytes or None to delete}` over a folder."""
    for path, content in files.items():
        file = root / path
        if content is None:
            file.unlink()
        else:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode() if isinstance(content, str) else content)


def settle(root):
    """Wait out the clock tick in which a stat cannot be trusted."""
    eventually(lambda: all(is_settled(path.lstat(), time.time_ns()) for path in root.rglob("*")))


def paths(files):
    return [file.path for file in files]


def tree(root):
    """Every path under a folder, with its type and mode, and its bytes or link target."""
    found = {}
    for path in root.rglob("*"):
        mode = path.lstat().st_mode
        content = os.readlink(path) if stat.S_ISLNK(mode) else stat.S_ISREG(mode) and path.read_bytes()
        found[path.relative_to(root).as_posix()] = (oct(mode), content)
    return found


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    command = ["git", *identity, "-c", "init.defaultBranch=main", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def eventually(probe, seconds=20):
    """Poll until `probe` gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        assert time.monotonic() < deadline, f"still {value!r} after {seconds} s"
        time.sleep(0.02)
    return value


@contextmanager
def stopped(pid):
    if WINDOWS:
        pytest.skip("Windows has no signal that suspends a process")
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)
