"""Who has a database open."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from hutch_ls.worktree import system
from hutch_ls.worktree.sqlite.files import SUFFIXES

_LSOF_SECONDS = 10


class User(NamedTuple):
    pid: int
    """0 on Windows, which does not say who it is."""
    name: str


def own_descriptor(status: os.stat_result) -> int | None:
    """One by which this process has the file open. Closing any other would drop the process's locks on it."""
    if sys.platform != "win32":
        for number in _numbers_in("/dev/fd"):
            with suppress(OSError):
                if os.path.samestat(os.fstat(number), status):
                    return number
    return None


def users_of(database: str) -> list[User]:
    files = [database, *(database + suffix for suffix in SUFFIXES)]
    if sys.platform == "linux":
        return [User(pid, _name_of(pid)) for pid in sorted({*_holders(files), *_lockers(files)})]
    if sys.platform == "darwin":
        return _ask_lsof(files)
    return [User(0, "")] if any(map(system.is_held_open, files)) else []


def _holders(files: list[str]) -> Iterator[int]:
    """A server goes on using a database that was deleted under it."""
    wanted = {*files, *(f"{file} (deleted)" for file in files)}
    for pid in _numbers_in("/proc"):
        for number in _numbers_in(f"/proc/{pid}/fd"):
            with suppress(OSError):
                link = f"/proc/{pid}/fd/{number}"
                # The link's mode says whether it is open for reading or writing, or is a mere handle.
                if os.readlink(link) in wanted and os.lstat(link).st_mode & 0o600:
                    yield pid


def _lockers(files: list[str]) -> Iterator[int]:
    """Locks also show other users' processes, and those that know the file by another path."""
    places: set[str] = set()
    if sys.platform == "linux":
        for file in files:
            with suppress(OSError):
                status = os.lstat(file)
                places.add(f"{os.major(status.st_dev):02x}:{os.minor(status.st_dev):02x}:{status.st_ino}")
    with suppress(OSError), open("/proc/locks") as locks:
        yield from (int(words[-4]) for words in map(str.split, locks) if words[-3] in places)


def _name_of(pid: int) -> str:
    with suppress(OSError), open(f"/proc/{pid}/comm", errors="replace") as stream:
        return stream.read().strip()
    return "a program"


def _ask_lsof(files: list[str]) -> list[User]:
    command = ["/usr/sbin/lsof", "-Fpc", "--", *files]
    with suppress(OSError, subprocess.TimeoutExpired):
        lines = os.fsdecode(subprocess.run(command, capture_output=True, timeout=_LSOF_SECONDS).stdout)
        pids, names = ([line[1:] for line in lines.splitlines() if line[:1] == mark] for mark in "pc")
        return [User(int(pid), name) for pid, name in zip(pids, names, strict=False)]
    return []


def _numbers_in(folder: str) -> list[int]:
    try:
        return [int(name) for name in os.listdir(folder) if name.isdecimal()]
    except OSError:
        return []
