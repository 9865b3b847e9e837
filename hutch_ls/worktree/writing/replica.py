"""A folder of Hutch's own making, which is filled with recorded entries.

Nothing in it is precious, so it is written without the care and the syncs of a restore. But a link, whether
recorded or left by a program that ran there, is never followed.
"""

import errno
import os
import stat
from collections.abc import Callable, Iterable

from hutch_ls.model.entries import Entry, Kind, ancestors
from hutch_ls.worktree import system
from hutch_ls.worktree.rules.ignore import is_version_control


class Replica:
    def __init__(self, folder: str, load: Callable[[bytes], Iterable[bytes]]) -> None:
        self._folder, self._load = folder, load

    def create(self, path: str, entry: Entry) -> None:
        """It never replaces anything. A folder stays open to its owner, whatever its mode was."""
        file = self.make_parents(path)
        if entry.content is None:
            os.mkdir(file, entry.mode | stat.S_IRWXU)
        elif entry.kind is Kind.LINK:
            os.symlink(os.fsdecode(b"".join(self._load(entry.content))), file)
        else:
            with open(os.open(file, system.CREATE_FLAGS, 0o600), "wb") as stream:
                stream.writelines(self._load(entry.content))
            os.chmod(file, entry.mode)

    def make_parents(self, path: str) -> str:
        """Returns the path in full, once only real folders lead to it."""
        if not {"", ".", ".."}.isdisjoint(path.split("/")) or is_version_control(path):
            raise PermissionError(errno.EPERM, "Hutch never writes there", path)
        for name in reversed(list(ancestors(path))):
            folder = os.path.join(self._folder, name)
            if not os.path.lexists(folder):
                os.mkdir(folder)
            elif not is_real_folder(os.lstat(folder)):
                raise NotADirectoryError(errno.ENOTDIR, f"{name} is not a folder", folder)
        return os.path.join(self._folder, path)


def is_real_folder(status: os.stat_result) -> bool:
    return stat.S_ISDIR(status.st_mode) and not system.is_junction(status)
