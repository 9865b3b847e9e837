"""File watchers, which only hint at where a scan should look. Each system has a module."""

import sys

from hutch_ls.worktree.watch.interface import Watcher

__all__ = ["Watcher", "watcher_for"]


def watcher_for(root: str) -> Watcher | None:
    """None on a system that has none."""
    if sys.platform != "linux":
        return None
    from hutch_ls.worktree.watch.inotify import InotifyWatcher  # noqa: PLC0415 (it imports only on Linux)

    return InotifyWatcher(root)
