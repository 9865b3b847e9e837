"""For the back ends that hear of the whole tree: which of their reports matter.

They also report from inside ignored folders, name a folder whenever something in it comes or goes, and work
on file systems where one path has many spellings.
"""

import errno
import os
import stat
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from hutch_ls.worktree.listing import RULE_FILES


class Report(NamedTuple):
    path: str
    came_or_went: bool
    """Otherwise it was only modified, as far as the back end knows."""


class Sieve:
    def __init__(self, root: str) -> None:
        self._root = root
        self._device = os.stat(root).st_dev
        self._folders: dict[str, tuple[int, ...]] = {}
        self._folded: set[str] = set()

    def watch(self, folder: str) -> None:
        status = os.lstat(os.path.join(self._root, folder))
        if status.st_dev != self._device:
            raise OSError(errno.EXDEV, "another file system is mounted here", folder)
        self._folders[folder] = _likeness(status)
        self._folded.add(folder.casefold())

    def changes(self, reports: Iterable[Report]) -> set[str] | None:
        """None if a path is not spelt as on the disk, as after a rename that changed only its case."""
        names_in = cache(self._names_in)
        changes = set()
        for path, came_or_went in reports:
            folder, _, name = path.rpartition("/")
            if folder not in self._folders:
                if folder.casefold() in self._folded and not self._is_spelt_right(folder):
                    return None
            elif not came_or_went and self._is_same_folder(path):
                changes.add(path + "/")
            elif name in names_in(folder) or not os.path.lexists(os.path.join(self._root, path)):
                changes.add(path)
            else:
                return None
        return changes

    def _is_same_folder(self, path: str) -> bool:
        """Then what changed in it has its own report."""
        try:
            status = os.lstat(os.path.join(self._root, path))
        except OSError:
            return False
        if (name := path.rpartition("/")[2]) in RULE_FILES:
            return name == ".git" and stat.S_ISDIR(status.st_mode)
        return self._folders.get(path) == _likeness(status)

    def _is_spelt_right(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return not path or (name in self._names_in(folder) and self._is_spelt_right(folder))

    def _names_in(self, folder: str) -> set[str]:
        try:
            return set(os.listdir(os.path.join(self._root, folder)))
        except OSError:
            return set()


def _likeness(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_mode, status.st_uid, status.st_gid
