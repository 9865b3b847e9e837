"""Editors' saves that the database has yet to take: one file each, beside the stores.

Anyone may add one without the lock, so a save waits out a busy or failing store, and outlives its editor.

    state     event                          next
    (none)    the editor saves               waiting
    waiting   its file is written            filed
    waiting   the disk refuses the file      waiting: kept in memory, and offered at each `collect`
    filed     a commit that holds it         taken: its id is in the database, so it is never recorded twice
    filed     a rollback, or a death         filed
    taken     its file is deleted            (none)
"""

import json
import os
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache

from hutch_ls import places
from hutch_ls.model.editors import Save
from hutch_ls.text.encoding import shows


def inbox_of(root: str) -> "Inbox":
    """One for the whole process, so that what waits in memory outlasts any workspace object."""
    return _inbox(os.path.join(places.data_folder(), "saves"), places.workspace_key(root) + "-")


@cache
def _inbox(folder: str, prefix: str) -> "Inbox":
    return Inbox(folder, prefix)


class Inbox:
    def __init__(self, folder: str, prefix: str) -> None:
        self._folder = folder
        self._prefix = prefix
        self._waiting: dict[str, tuple[str, Save]] = {}
        self._last_ns = 0
        self._lock = threading.Lock()

    def add(self, editor: str, saves: Iterable[Save]) -> None:
        with self._lock:
            for save in saves:
                self._last_ns = max(self._last_ns + 1, time.time_ns())
                id = save.id or f"{self._last_ns:020}-{os.urandom(4).hex()}"
                self._waiting[id] = (editor, replace(self._joined(editor, save), id=id))
                self._file_waiting()

    def waiting(self) -> list[Save]:
        """Those that the disk still refuses."""
        with self._lock:
            self._file_waiting()
            return [save for _, save in self._waiting.values()]

    def ids(self) -> list[str]:
        """Oldest first."""
        with self._lock:
            names = set(self._waiting)
            with suppress(FileNotFoundError, NotADirectoryError):
                own = (name for name in os.listdir(self._folder) if name.startswith(self._prefix))
                names.update(name.removeprefix(self._prefix) for name in own if not name.endswith(".new"))
        return sorted(names)

    def get(self, id: str) -> tuple[str, Save] | None:
        """The editor and its save. None if it has gone, or a power cut tore its file."""
        if waiting := self._waiting.get(id):
            return waiting
        with suppress(FileNotFoundError, ValueError, TypeError), open(self._path(id), "rb") as stream:
            editor, size, fields = json.loads(stream.readline())
            if len(data := stream.read()) == size:
                return editor, Save(**fields, data=data)
        return None

    def remove(self, ids: Iterable[str]) -> None:
        with self._lock:
            for id in ids:
                self._waiting.pop(id, None)
                with suppress(OSError):
                    os.unlink(self._path(id))

    def _joined(self, editor: str, save: Save) -> Save:
        """A run of one file's saves waits as one, so that memory does not grow while the disk is full."""
        for id, (other, last) in reversed(self._waiting.items()):
            if last.path == save.path and not save.id:
                if other != editor or save.loaded is None or not shows(last.data, save.loaded):
                    break
                del self._waiting[id]
                return replace(save, loaded=last.loaded, loaded_at=last.loaded_at)
        return save

    def _file_waiting(self) -> None:
        with suppress(OSError):
            for id, (editor, save) in list(self._waiting.items()):
                self._file(editor, save)
                del self._waiting[id]

    def _file(self, editor: str, save: Save) -> None:
        places.make_private_folder(self._folder)
        fields = {name: value for name, value in vars(save).items() if name != "data"}
        draft = f"{self._path(save.id)}-{os.getpid()}.new"
        try:
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as stream:
                stream.write(json.dumps([editor, len(save.data), fields]).encode() + b"\n")
                stream.write(save.data)
            os.replace(draft, self._path(save.id))
        finally:
            with suppress(FileNotFoundError):
                os.unlink(draft)

    def _path(self, id: str) -> str:
        return os.path.join(self._folder, self._prefix + os.path.basename(id))
