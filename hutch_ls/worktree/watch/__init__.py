"""File watchers, which only hint at where a scan should look. Each back end has a module."""

import ctypes
import errno
import os
import sys
from functools import partial
from importlib.util import find_spec

from hutch_ls.worktree.mounts import is_local
from hutch_ls.worktree.programs import find_program
from hutch_ls.worktree.watch.interface import HAS_BARRIER, Backend, Watcher
from hutch_ls.worktree.watch.tracker import Tracker

__all__ = [
    "HAS_BARRIER",
    "VARIABLE",
    "Watcher",
    "chosen_backend",
    "possible_backends",
    "watcher_for",
    "why_unusable",
]

VARIABLE = "HUTCH_WATCHER"


def watcher_for(root: str) -> Watcher | None:
    """None where there is no back end to use."""
    name = chosen_backend()
    return None if name == "none" or why_unusable(name) else Tracker(root, partial(_open, name))


def possible_backends() -> list[str]:
    """On this system, the default first."""
    if sys.platform == "win32":
        # Wine hears nothing from a folder that was there before the watch.
        return (
            ["none", "windows"] if hasattr(ctypes.windll.ntdll, "wine_get_version") else ["windows", "none"]
        )
    return ["inotify", "watchman", "none"] if sys.platform == "linux" else ["watchman", "none"]


def chosen_backend() -> str:
    return os.environ.get(VARIABLE, "").strip().lower() or possible_backends()[0]


def why_unusable(name: str) -> tuple[str, str] | None:
    """What is wrong, and how to mend it."""
    if name not in possible_backends():
        return f"{VARIABLE} is {name!r:.40}", f"Unset it, or choose from {', '.join(possible_backends())}."
    if name == "watchman" and not (os.environ.get("WATCHMAN_SOCK") or find_program("watchman")):
        how = "`brew install watchman`" if sys.platform == "darwin" else "your system's package manager"
        return "Watchman is not installed", f"Install it with {how}."
    if name == "watchman" and not find_spec("pywatchman"):
        return "Watchman's Python client is not installed", "Install Hutch with its `watchman` extra."
    return None


def _open(name: str, root: str) -> Backend:
    if not is_local(root):
        raise OSError(errno.ENOTSUP, "another machine may write here", root)
    if sys.platform == "win32":
        from hutch_ls.worktree.watch.windows import DirectoryChanges

        return DirectoryChanges(root)
    if name == "inotify":
        from hutch_ls.worktree.watch.inotify import Inotify

        return Inotify(root)
    from hutch_ls.worktree.watch.watchman import Watchman

    return Watchman(root)
