"""Which history a folder has. Nothing here writes.

| the folder | its history |
|---|---|
| Is the one that a store knows, at any path | That store's |
| Is gone | The one left at its path |
| Is new at an old path, and the old folder is found elsewhere | None |
| Is new at an old path, where a turn is at work | The one left there |
| Is new at an old path, and holds that project's commits or most of its files | The one left there |
| Is new at an old path, and is empty | The one left there, until a new turn begins another |
| Holds the files, with their times, of a workspace that has left another file system | That one's |
"""

import hashlib
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from hutch_ls.model.errors import HutchError
from hutch_ls.store.database import Database, translated
from hutch_ls.store.store import Store
from hutch_ls.worktree import homes
from hutch_ls.worktree.git import queries
from hutch_ls.worktree.read import PIECE_BYTES, read_file, status_of

_SAMPLE = 100
_AT_WORK_SECONDS = 3600


def inherited_store(root: str, creating: bool) -> str | None:
    """For a folder that no store knows. `creating` says that new work is about to be recorded."""
    left = homes.store_left_at(root)
    if not os.path.isdir(root):
        return left
    if left and not homes.moved_to(left):
        try:
            with peeking(left) as store:
                if _carries_on(root, store, creating):
                    return left
        except (HutchError, OSError):
            return left  # Whoever uses it will say what is wrong with it.
    carried = [folder for folder in homes.all_stores() if _was_carried_to(root, folder)]
    return carried[0] if len(carried) == 1 else None


@contextmanager
def peeking(folder: str) -> Iterator[Store]:
    """Reads a store of any workspace, in the format that it has."""
    database = Database.open(folder)
    try:
        with translated(database.file):
            yield Store(database)
    finally:
        database.close()


def _carries_on(root: str, store: Store, creating: bool) -> bool:
    if time.time() - store.upkeep.last_heard_at_work() < _AT_WORK_SECONDS:
        return True
    if not os.listdir(root):
        return not creating or not store.present.totals()[0]
    if store.restores.pending() and not store.present.totals()[0]:
        return True  # A restore was making the folder again.
    files = (read_file(root, path, PIECE_BYTES) for path in store.upkeep.some_paths(_SAMPLE))
    known = [bool(data and store.upkeep.has_content(hashlib.sha256(data).digest())) for data in files]
    return sum(known) * 2 > len(known) or queries.has_any_commit(root, store.upkeep.recent_heads())


def _was_carried_to(root: str, folder: str) -> bool:
    """A move between file systems is a copy that keeps the files' times, and then a removal."""
    home = homes.read_home(folder)
    if home is None or not home.identity or os.path.lexists(home.root):
        return False
    with suppress(HutchError, OSError):
        around = next(filter(os.path.isdir, homes.upward_from(home.root)), root)
        # Unless a folder that was around it is still there, its drive may only be unplugged.
        if os.stat(around).st_dev == os.stat(root).st_dev or homes.identity_of(around) not in home.above:
            return False
        with peeking(folder) as store:
            same = [_is_as_stamped(root, *file) for file in store.upkeep.some_stamps(_SAMPLE)]
        return sum(same) * 2 > len(same) and not homes.moved_to(folder)
    return False


def _is_as_stamped(root: str, path: str, stamp: bytes) -> bool:
    status = status_of(root, path)
    if status is None or not stat.S_ISREG(status.st_mode):
        return False
    return stamp.split()[1:3] == [b"%x" % status.st_size, b"%x" % status.st_mtime_ns]
