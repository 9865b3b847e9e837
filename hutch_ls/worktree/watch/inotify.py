"""Linux's back end.

The kernel queues an event before the write returns, so draining the queue is an exact barrier.
"""

import os

from inotify_simple import INotify, flags

from hutch_ls.model.entries import child_of

_EVENTS = (
    (flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO | flags.DELETE_SELF | flags.MOVE_SELF)
    | (flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB)
    | (flags.ONLYDIR | flags.DONT_FOLLOW | flags.EXCL_UNLINK)
)


class Inotify:
    def __init__(self, root: str) -> None:
        self._root = root
        self._inotify = INotify(nonblocking=True)
        self._folders: dict[int, str] = {}

    def watch(self, folder: str) -> None:
        self._folders[self._inotify.add_watch(os.path.join(self._root, folder), _EVENTS)] = folder

    def changes(self) -> set[str] | None:
        changes, in_doubt = set(), False
        while events := self._inotify.read(timeout=0):
            for event in events:
                folder = self._folders.get(event.wd)
                if event.mask & flags.IGNORED:
                    self._folders.pop(event.wd, None)
                root_left = folder == "" and event.mask & (flags.DELETE_SELF | flags.MOVE_SELF)
                if root_left or event.mask & (flags.Q_OVERFLOW | flags.UNMOUNT):
                    in_doubt = True
                elif folder is not None and event.name:
                    changes.add(child_of(folder, event.name))
        return None if in_doubt else changes

    def close(self) -> None:
        self._inotify.close()
