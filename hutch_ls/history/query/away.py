"""Whether a bisect in place has left old files in the workspace."""

import os
from contextlib import AbstractContextManager

from hutch_ls.history.context import Context
from hutch_ls.worktree.lock import file_lock

AWAY = "bisect"
"""The key under which the store holds the number of the last restore before it began."""
INTERRUPTED = "A bisect was cut short, and some files are still old ones. `hutch recover` brings them back."


def visiting(context: Context) -> AbstractContextManager[bool]:
    """Held for as long as the bisect lives."""
    return file_lock(os.path.join(context.folder, "bisect.lock"), 0.1)


def interrupted_bisect(context: Context) -> bool:
    if not context.has_store:
        return False
    with context.reading() as store:
        if store.database.get(AWAY) is None:
            return False
    with visiting(context) as is_free:
        return is_free
