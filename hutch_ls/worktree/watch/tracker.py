"""The watcher: it gathers a back end's changes until they have been captured."""

import math
import os
import time
from collections.abc import Callable

from hutch_ls.model.entries import ancestors
from hutch_ls.worktree.listing import RULE_FILES, WATCHMAN_COOKIE
from hutch_ls.worktree.rules.ignore import Rules
from hutch_ls.worktree.watch.interface import HAS_BARRIER, Backend

BURST = 1000
"""With this many changes at once, a back end without a barrier may well be behind."""
_REST_SECONDS = (0, 5, 60, 600)


class Tracker:
    """A back end that fails is opened anew, after a rest that grows with each failure in a row.

    One that cannot watch every folder is given up.
    """

    def __init__(self, root: str, open_backend: Callable[[str], Backend]) -> None:
        self.entered: dict[str, Rules] = {}
        self._root = root
        self._open_backend = open_backend
        self._backend: Backend | None = None
        self._opens_at = -math.inf
        self._failures = 0
        self._dirty: set[str] | None = None
        self._conditions: object = None

    @property
    def active(self) -> bool:
        return self._backend is not None

    def dirty_paths(self, conditions: object) -> set[str] | None:
        try:
            conditions = (conditions, os.stat(self._root).st_ino)
            changes = self._changes()
        except OSError:
            self._stop_for(_REST_SECONDS[min(self._failures, len(_REST_SECONDS) - 1)])
            self._failures += 1
            return None
        if conditions != self._conditions or changes is None or self._are_doubtful(changes):
            self._conditions, self._dirty = conditions, None
        elif self._dirty is not None:
            self._dirty.update(path for path in changes if not path.startswith(WATCHMAN_COOKIE))
            self._forget_rules_in(changes & self.entered.keys())
        return None if self._dirty is None else set(self._dirty)

    def watch(self, folder: str) -> None:
        try:
            if self._backend:
                self._backend.watch(folder)
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            pass  # It cannot be listed either, and its parent hears when that changes.
        except OSError:
            self.close()

    def caught_up(self) -> None:
        self._dirty = set() if self._backend else None

    def distrust(self) -> None:
        self._dirty = None

    def close(self) -> None:
        self._stop_for(math.inf)

    def _changes(self) -> set[str] | None:
        if self._backend:
            changes = self._backend.changes()
            self._failures = 0
            return changes
        if time.monotonic() >= self._opens_at:
            self._backend = self._open_backend(self._root)
        return None

    def _are_doubtful(self, changes: set[str]) -> bool:
        if len(changes) >= BURST and not HAS_BARRIER:
            return True
        return any(path.rpartition("/")[2] in RULE_FILES for path in changes)

    def _forget_rules_in(self, touched: set[str]) -> None:
        if touched:
            self.entered = {
                folder: rules
                for folder, rules in self.entered.items()
                if touched.isdisjoint((folder, *ancestors(folder)))
            }

    def _stop_for(self, seconds: float) -> None:
        backend, self._backend, self._dirty = self._backend, None, None
        self._opens_at = max(self._opens_at, time.monotonic() + seconds)
        if backend:
            backend.close()
