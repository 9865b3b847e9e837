"""A lock between threads and processes, which the system releases when its holder dies."""

import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

_POLL_SECONDS = 0.003


@contextmanager
def file_lock(file: str, seconds: float) -> Iterator[bool]:
    """Yields whether the lock was had in time. Its holder may remove the file."""
    deadline = time.monotonic() + seconds
    while True:
        descriptor = os.open(file, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            if _try_lock(descriptor) and _is_still(file, descriptor):
                yield True
                return
        finally:
            os.close(descriptor)
        if time.monotonic() >= deadline:
            yield False
            return
        time.sleep(_POLL_SECONDS)


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno not in (errno.EAGAIN, errno.EACCES, errno.EDEADLK):
            raise
        return False
    return True


def _is_still(file: str, descriptor: int) -> bool:
    """A lock on a file that has since been removed keeps nobody out."""
    try:
        return os.path.samestat(os.fstat(descriptor), os.stat(file))
    except FileNotFoundError:
        return False
