"""Connections kept between operations, with their statements and their caches."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from hutch_ls import places
from hutch_ls.store.database import Database, translated
from hutch_ls.store.migration import migrate
from hutch_ls.store.schema import FORMAT
from hutch_ls.store.store import Store


class Pool:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._file = os.path.join(folder, places.DATABASE)
        self._idle: list[tuple[int, Store]] = []
        self._lock = threading.Lock()

    @contextmanager
    def lend(self, locked: Callable[[], AbstractContextManager[object]]) -> Iterator[Store]:
        """Whatever is not committed within the block is rolled back. `locked` is entered to migrate."""
        with translated(self._file):
            inode = os.stat(self._file).st_ino
            store = self._take_idle(inode) or Store(Database.open(self._folder))
            try:
                if store.database.check_format() < FORMAT:
                    with locked():
                        migrate(store.database)
                yield store
            finally:
                store.database.rollback()
                with self._lock:
                    self._idle.append((inode, store))

    def close_idle(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop()[1].database.close()

    def _take_idle(self, inode: int) -> Store | None:
        with self._lock:
            while self._idle:
                opened, store = self._idle.pop()
                if opened == inode:
                    return store
                store.database.close()  # The store was set aside since.
        return None
