"""Which paths may have changed since the last capture, from inotify.

The kernel queues an event before the write returns, so draining the queue is an exact barrier. Whenever
the answer could be incomplete there is none, and the caller scans everything.
"""

import errno
import os
import re
from contextlib import suppress

from inotify_simple import INotify, flags

from hutch_ls.model.entries import ancestors, child_of, is_within
from hutch_ls.worktree.listing import RULE_FILES
from hutch_ls.worktree.rules.ignore import Rules

# Only where every write passes through this kernel.
_LOCAL = {"ext2", "ext3", "ext4", "xfs", "btrfs", "f2fs", "zfs", "bcachefs", "tmpfs", "ramfs", "overlay"}
_EVENTS = (
    (flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO | flags.DELETE_SELF | flags.MOVE_SELF)
    | (flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB)
    | (flags.ONLYDIR | flags.DONT_FOLLOW | flags.EXCL_UNLINK)
)


class InotifyWatcher:
    """Linux only. Once inotify has failed it, it does nothing and never has an answer."""

    def __init__(self, root: str) -> None:
        self.entered: dict[str, Rules] = {}
        self._root = root
        self._enabled = True
        self._inotify: INotify | None = None
        self._folders: dict[int, str] = {}
        self._dirty: set[str] | None = None
        self._conditions: object = None

    def dirty_paths(self, conditions: object) -> set[str] | None:
        if not self._enabled:
            return None
        conditions = (conditions, os.stat(self._root).st_ino)
        if conditions != self._conditions:
            self._conditions, self._dirty = conditions, None
        self._drain()
        if self._dirty is None and self._inotify is None:
            self._start()
        return None if self._dirty is None else set(self._dirty)

    def watch(self, folder: str) -> None:
        if self._inotify is None:
            return
        try:
            self._folders[self._inotify.add_watch(os.path.join(self._root, folder), _EVENTS)] = folder
        except OSError as error:
            # A folder that is gone or closed cannot be listed either, and its parent hears when that changes.
            if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.EACCES):
                self.close()

    def caught_up(self) -> None:
        self._dirty = set() if self._inotify else None

    def distrust(self) -> None:
        self._dirty = None

    @property
    def active(self) -> bool:
        return self._inotify is not None

    def close(self) -> None:
        if self._inotify:
            self._inotify.close()
        self._enabled, self._inotify, self._dirty, self._folders = False, None, None, {}

    def _start(self) -> None:
        self._enabled = False
        with suppress(OSError):
            if _is_local(self._root):
                self._inotify = INotify(nonblocking=True)
                self._enabled = True

    def _drain(self) -> None:
        touched = set()
        while self._inotify and (events := self._inotify.read(timeout=0)):
            for event in events:
                folder = self._folders.get(event.wd)
                if event.mask & flags.IGNORED:
                    self._folders.pop(event.wd, None)
                root_left = folder == "" and event.mask & (flags.DELETE_SELF | flags.MOVE_SELF)
                if root_left or event.mask & (flags.Q_OVERFLOW | flags.UNMOUNT) or event.name in RULE_FILES:
                    self._dirty = None
                elif self._dirty is not None and folder is not None and event.name:
                    self._dirty.add(path := child_of(folder, event.name))
                    if path in self.entered:
                        touched.add(path)
        if touched:
            self.entered = {
                folder: rules
                for folder, rules in self.entered.items()
                if touched.isdisjoint((folder, *ancestors(folder)))
            }


def _is_local(root: str) -> bool:
    """Whether the file system that holds the root, and each one mounted inside it, is local."""
    types = {}
    with open("/proc/self/mounts", errors="surrogateescape") as mounts:
        for line in mounts:
            _, place, kind = line.split(" ")[:3]
            types[re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), place).strip("/")] = kind
    inside = root.strip("/")
    holder = max((place for place in types if is_within(inside, place)), key=len, default=None)
    return holder is not None and all(
        kind in _LOCAL for place, kind in types.items() if place == holder or is_within(place, inside)
    )
