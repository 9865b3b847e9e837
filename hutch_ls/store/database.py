"""Connections and transactions, and SQLite's errors in Hutch's words.

A commit is durable when it returns. A new store is built under another name and renamed when whole, so
a store that exists has a first snapshot. One that is damaged, or from a newer Hutch, is never written.
"""

import json
import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from hutch_ls import places
from hutch_ls.model.errors import HutchError
from hutch_ls.store.schema import APPLICATION_ID, FORMAT, SCHEMA

SET_ASIDE_HINT = "`hutch check` says what is affected, and can set the store aside so that a new one begins."
_BUSY_SECONDS = 10
_NEARLY_FULL_BYTES = 1 << 16
_CANNOT_USE = (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM)


def pack(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def unpack(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def damaged(file: str, detail: object) -> HutchError:
    return HutchError("store-damaged", f"The store {file} is damaged: {detail}.", SET_ASIDE_HINT)


class Database:
    """One connection, for one thread at a time."""

    def __init__(self, file: str, *, is_draft: bool = False) -> None:
        self.file = file
        # With a journal, a statement of many rows could need a temporary file.
        self._rows_at_once = (64, 8, 1) if is_draft else (1,)
        self._connection = sqlite3.connect(
            file, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        self._changes_before = 0

    @staticmethod
    def open(folder: str) -> "Database":
        file = os.path.join(folder, places.DATABASE)
        if not os.path.getsize(file):
            raise damaged(file, "it is empty")  # SQLite would take it for new, and delete its log.
        with translated(file):
            database = Database(file)
            try:
                database.check_format()
                database.run("PRAGMA synchronous = FULL")
                database.run("PRAGMA fullfsync = ON")
                database.run("PRAGMA foreign_keys = ON")
                database.run("PRAGMA journal_size_limit = 4194304")
            except BaseException:
                database._close_untouched()
                raise
        return database

    @staticmethod
    @contextmanager
    def create(folder: str) -> Iterator["Database"]:
        """The caller holds the lock, fills the store within the block, and syncs the folder afterwards."""
        file = os.path.join(folder, places.DATABASE)
        draft = file + ".new"
        with suppress(FileNotFoundError):
            # A log without its database may be the last of an earlier history.
            os.rename(file + "-wal", f"{file}-orphan-{time.time_ns()}")
        for leftover in (draft, draft + "-wal", draft + "-shm", file + "-shm"):
            with suppress(FileNotFoundError):
                os.unlink(leftover)
        os.close(os.open(draft, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        try:
            with translated(file):
                database = Database(draft, is_draft=True)
                try:
                    # A draft needs no journal: it is thrown away unless it gets to the end.
                    database.run_script(
                        "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = OFF;"
                        "PRAGMA cache_size = -16000; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
                        f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT};"
                        f"BEGIN; {SCHEMA}"
                    )
                    yield database
                    database.commit()
                    database.run("PRAGMA journal_mode = WAL")
                finally:
                    database.close()
            os.replace(draft, file)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(draft)

    def check_format(self) -> int:
        """The store's format, if this release can read or migrate it."""
        found = self.value("PRAGMA user_version")
        if self.value("PRAGMA application_id") != APPLICATION_ID or found < 1:
            raise damaged(self.file, "it is not a Hutch store")
        if found > FORMAT:
            message = f"The store {self.file} has format {found}; this Hutch knows formats up to {FORMAT}."
            raise HutchError("store-newer", message, "Upgrade Hutch. The store was not touched.")
        return int(found)

    def define(self, name: str, function: Callable[[Any], Any]) -> None:
        self._connection.create_function(name, 1, function, deterministic=True)

    def begin_reading(self) -> None:
        self.run("BEGIN")

    def begin_writing(self) -> None:
        self.run("BEGIN IMMEDIATE")
        self._changes_before = self._connection.total_changes

    @property
    def revision(self) -> str:
        """Differs after each commit that changed anything."""
        return str(self.get("revision", ""))

    def commit(self) -> None:
        if self._connection.total_changes != self._changes_before:
            self.set("revision", os.urandom(8).hex())
        self.run("COMMIT")

    def rollback(self) -> None:
        self._connection.rollback()

    def close(self) -> None:
        self._connection.close()

    def _close_untouched(self) -> None:
        """The last connection to close copies the log into the database, unless it is read-only."""
        address = Path(self.file).as_uri() + "?mode=ro"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as last, closing(self):
            last.execute("PRAGMA user_version")
        self.close()

    def run(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self._connection.execute(sql, values)

    def run_script(self, sql: str) -> None:
        self._connection.executescript(sql)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(sql, rows)

    def insert(self, sql: str, *values: object) -> int:
        return self.run(sql, *values).lastrowid or 0

    def insert_many(self, insert: str, rows: Sequence[Sequence[object]]) -> None:
        """`insert` ends before `VALUES`. Each statement gives up the interpreter's lock, so few are run."""
        for count in self._rows_at_once:
            whole = len(rows) - len(rows) % count
            if whole:
                marks = ",".join([f"({','.join('?' * len(rows[0]))})"] * count)
                groups = ([*chain(*rows[at : at + count])] for at in range(0, whole, count))
                self.run_many(f"{insert} VALUES {marks}", groups)
                rows = rows[whole:]

    def row(self, sql: str, *values: object) -> Any:
        return self.run(sql, *values).fetchone()

    def value(self, sql: str, *values: object) -> Any:
        row = self.row(sql, *values)
        return row[0] if row else None

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.run(sql, *values)]

    def get(self, key: str, default: Any = None) -> Any:
        value = self.value("SELECT value FROM meta WHERE key = ?", key)
        return default if value is None else json.loads(value)

    def set(self, key: str, value: object) -> None:
        self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, json.dumps(value))


@contextmanager
def translated(file: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        # SQLite says "full" only of its own pages, not of the files that it makes beside them.
        if code == sqlite3.SQLITE_FULL or (code in _CANNOT_USE and _is_nearly_full(file)):
            message = f"The disk that holds {file} is full."
            raise HutchError(
                "disk-full", message, "Free some space and try again. History is whole."
            ) from error
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL):
            message = f"Another program is holding the store {file}."
            raise HutchError("busy", message, "Close it and try again.") from error
        if code in _CANNOT_USE:
            message = f"Cannot use the store {file}: {error}."
            raise HutchError("io", message, "Check that disk's free space and permissions.") from error
        if isinstance(error, sqlite3.ProgrammingError):
            raise
        raise damaged(file, error) from error


def _is_nearly_full(file: str) -> bool:
    with suppress(OSError):
        return shutil.disk_usage(os.path.dirname(file)).free < _NEARLY_FULL_BYTES
    return False
