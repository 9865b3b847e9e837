"""Reads a database and its journals as they would be after a power cut, which SQLite recovers from.

It takes no lock. It reads the database and then the journals, and starts again if they may not belong
together. A write-ahead log only grows until its header changes, and holds every page that is being copied
into the database, so beside an unchanged header both may change. Otherwise nothing may.
"""

import os
import stat
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from hutch_ls.worktree import system
from hutch_ls.worktree.read import PIECE_BYTES, UnsteadyError, is_settled, stamp_of
from hutch_ls.worktree.sqlite.files import JOURNAL, JOURNALS, MAGIC, WAL
from hutch_ls.worktree.sqlite.users import own_descriptor

_ATTEMPTS = 8
_PAUSE_SECONDS = 0.005
_HEADER_BYTES, _WAL_HEADER_BYTES = 100, 32

_ReadAt = Callable[[int, int], bytes]
"""Takes a length and an offset."""


class Copy(NamedTuple):
    status: os.stat_result
    stamp: bytes | None
    pieces: list[bytes] | None
    """None for a database that is still as it was known."""


def is_database(file: str, status: os.stat_result) -> bool:
    """An encrypted one shows only by its journals."""
    with _opened(file, status) as read_at:
        return read_at(len(MAGIC), 0) == MAGIC or any(os.path.lexists(file + end) for end in JOURNALS)


def read_database(file: str, suffixes: Collection[str], known_stamp: bytes | None) -> dict[str, Copy]:
    """By suffix, with "" for the database. Journals that are not there are left out."""
    for attempt in range(_ATTEMPTS):
        time.sleep(attempt * _PAUSE_SECONDS)
        with _opened(file, os.lstat(file)) as read_at:
            before, status = _marks(file, read_at), os.lstat(file)
            is_known = stamp_of(status) == known_stamp
            copies = {"": Copy(status, known_stamp, None) if is_known else _copy(read_at, status)}
            grew = os.lstat(file).st_size != status.st_size
            for suffix in suffixes:
                if copy := _read_journal(file + suffix):
                    copies[suffix] = copy
            if not grew and _marks(file, read_at) == before:
                return copies
    raise UnsteadyError(0, "it kept changing")


def _marks(file: str, read_at: _ReadAt) -> tuple[object, ...]:
    """While these stay the same, what is read belongs together."""
    status = os.lstat(file)
    if (log := _read_journal(file + WAL, _WAL_HEADER_BYTES)) and log.pieces:
        return status.st_ino, log.pieces
    journal = _read_journal(file + JOURNAL, _HEADER_BYTES)
    # Within one clock tick the stamps need not change, but the header's count of commits does.
    return stamp_of(status), read_at(_HEADER_BYTES, 0), journal and (stamp_of(journal.status), journal.pieces)


def _read_journal(file: str, most: int | None = None) -> Copy | None:
    try:
        status = os.lstat(file)
        if not stat.S_ISREG(status.st_mode):
            return None
        with _opened(file, None) as read_at:
            return _copy(read_at, status, most)
    except FileNotFoundError:
        return None


def _copy(read_at: _ReadAt, status: os.stat_result, most: int | None = None) -> Copy:
    stamp = stamp_of(status) if is_settled(status, time.time_ns()) else None
    size = min(status.st_size, most or status.st_size)
    pieces = (read_at(min(PIECE_BYTES, size - at), at) for at in range(0, size, PIECE_BYTES))
    return Copy(status, stamp, list(filter(None, pieces)))


@contextmanager
def _opened(file: str, lockable: os.stat_result | None) -> Iterator[_ReadAt]:
    """A program that embeds Hutch may have the database open. Then its descriptor is borrowed."""
    if sys.platform != "win32" and lockable and (borrowed := own_descriptor(lockable)) is not None:
        yield lambda length, offset: os.pread(borrowed, length, offset)
        return
    with open(os.open(file, system.READ_FLAGS), "rb", buffering=0) as stream:

        def read_at(length: int, offset: int) -> bytes:
            stream.seek(offset)
            return stream.read(length)

        yield read_at
