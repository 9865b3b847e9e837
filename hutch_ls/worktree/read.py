"""Reading files so that what is read is one version, whole."""

import os
import stat
import time
from collections.abc import Iterator

from hutch_ls.model.entries import ancestors
from hutch_ls.worktree import system

PIECE_BYTES = 4 << 20


class UnsteadyError(OSError):
    """The file changed while it was being read."""


def stamp_of(status: os.stat_result) -> bytes:
    facts = (status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
    return b"%x %x %x %x %x" % facts


def inode_in(stamp: bytes) -> int:
    return int(stamp.split()[-1], 16)


def is_settled(status: os.stat_result, now_ns: int) -> bool:
    """Whether any write after `now_ns` must change the stamp. Within one clock tick it need not."""
    tick = 20_000_000 if status.st_ctime_ns % 10_000_000 else 2_000_000_000
    return now_ns - status.st_ctime_ns > tick and abs(now_ns - status.st_mtime_ns) > tick


def status_of(root: str, path: str) -> os.stat_result | None:
    """None if nothing is there. What lies behind a link is not there."""
    prefix = os.path.join(root, "")
    try:
        for folder in reversed(list(ancestors(path))):
            status = os.lstat(prefix + folder)
            if not stat.S_ISDIR(status.st_mode) or system.is_junction(status):
                return None
        return os.lstat(prefix + path)
    except (FileNotFoundError, NotADirectoryError):
        return None


class Reading:
    """Iterates over the pieces of a file, or over a link's target as one piece."""

    def __init__(self, file: str, status: os.stat_result) -> None:
        self._file = file
        self._status = status
        self.stamp = stamp_of(status) if is_settled(status, time.time_ns()) else None

    def __iter__(self) -> Iterator[bytes]:
        if stat.S_ISLNK(self._status.st_mode):
            yield os.fsencode(os.readlink(self._file))
            self._check_steady()
            return
        descriptor = os.open(self._file, system.READ_FLAGS)
        try:
            left = self._status.st_size
            while left and (piece := os.read(descriptor, min(left, PIECE_BYTES))):
                left -= len(piece)
                yield piece
            self._check_steady(left)
        finally:
            os.close(descriptor)

    def _check_steady(self, unread: int = 0) -> None:
        if unread or stamp_of(os.lstat(self._file)) != stamp_of(self._status):
            raise UnsteadyError(0, "it kept changing")


def read_file(root: str, path: str, limit: int) -> bytes | None:
    """None unless it is a readable plain file of at most `limit` bytes (0 for any size)."""
    try:
        status = status_of(root, path)
        if status is None or not stat.S_ISREG(status.st_mode) or 0 < limit < status.st_size:
            return None
        return b"".join(Reading(os.path.join(root, path), status))
    except OSError:
        return None
