"""Each file's ledger of review, the commits that the ledgers have yet to hear of, and comments."""

import json
import os
import zlib
from collections.abc import Iterable
from typing import Any, NamedTuple

from hutch_ls.store.database import Database, damaged

_THROUGH = "reviewed through"


class CommitRow(NamedTuple):
    """A commit of the person's, first seen at `snapshot`, on a branch that had been at `old`."""

    snapshot: int
    repository: str
    commit: str
    old: str


class CommentRow(NamedTuple):
    id: int
    path: str
    line: int
    lines: int
    text: str
    content: bytes
    """The text in which `line` counts."""
    change: int
    """The newest in the log at that time."""


class Ledgers:
    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def through(self) -> int:
        """The newest change that the ledgers have taken in."""
        return int(self._database.get(_THROUGH, 0))

    def is_behind(self) -> bool:
        sql = "SELECT EXISTS (SELECT 1 FROM changes WHERE id > ?) OR EXISTS (SELECT 1 FROM review_commits)"
        return bool(self._database.value(sql, self.through))

    def catch_up(self, change: int) -> None:
        self._database.set(_THROUGH, change)
        self._database.run("DELETE FROM review_commits")

    def get(self, path: str) -> Any:
        state = self._database.value("SELECT state FROM review_ledgers WHERE path = ?", os.fsencode(path))
        try:
            return state and json.loads(zlib.decompress(state))
        except (zlib.error, ValueError) as error:
            raise damaged(self._database.file, f"the review of {path} cannot be read") from error

    def put(
        self, path: str, state: object, ids: Iterable[str], last_keep: int, needs: Iterable[bytes]
    ) -> None:
        packed = zlib.compress(json.dumps(state, separators=(",", ":")).encode(), 1)
        row = (os.fsencode(path), " ".join(ids), last_keep, b"".join(needs), packed)
        self._database.run("INSERT OR REPLACE INTO review_ledgers VALUES (?, ?, ?, ?, ?)", *row)

    def remove(self, path: str) -> None:
        self._database.run("DELETE FROM review_ledgers WHERE path = ?", os.fsencode(path))

    def paths(self) -> list[str]:
        return list(map(os.fsdecode, self._database.column("SELECT path FROM review_ledgers")))

    def pending(self) -> dict[str, list[str]]:
        """The ids of each file's hunks."""
        rows = self._database.run("SELECT path, ids FROM review_ledgers WHERE ids != ''")
        return {os.fsdecode(path): ids.split() for path, ids in rows}

    def last_keep(self) -> int:
        """Keeps are numbered from 1."""
        return int(self._database.value("SELECT max(last_keep) FROM review_ledgers") or 0)

    def kept_by(self, keep: int) -> list[str]:
        sql = "SELECT path FROM review_ledgers WHERE last_keep = ? ORDER BY path"
        return list(map(os.fsdecode, self._database.column(sql, keep)))

    def add_commit(self, row: CommitRow) -> None:
        values = (row.snapshot, os.fsencode(row.repository), row.commit, row.old)
        self._database.run("INSERT OR IGNORE INTO review_commits VALUES (?, ?, ?, ?)", *values)

    def commits(self) -> list[CommitRow]:
        rows = self._database.run("SELECT * FROM review_commits ORDER BY snapshot")
        return [CommitRow(snapshot, os.fsdecode(folder), *rest) for snapshot, folder, *rest in rows]


class Comments:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, row: CommentRow) -> CommentRow:
        text = row.text.encode("utf-8", "surrogatepass")
        values = (os.fsencode(row.path), row.line, row.lines, text, row.content, row.change)
        sql = "INSERT INTO comments VALUES (NULL, ?, ?, ?, ?, ?, ?)"
        return row._replace(id=self._database.insert(sql, *values))

    def all(self) -> list[CommentRow]:
        return [
            CommentRow(id, os.fsdecode(path), line, lines, text.decode("utf-8", "surrogatepass"), *rest)
            for id, path, line, lines, text, *rest in self._database.run("SELECT * FROM comments ORDER BY id")
        ]

    def remove(self, ids: Iterable[int]) -> None:
        self._database.run_many("DELETE FROM comments WHERE id = ?", zip(ids))
