"""Named checkpoints, restores, and the marks that say what is undone."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

from hutch_ls.model.checkpoints import Scope
from hutch_ls.store.database import Database

BISECT = "bisect"
"""The operation of the restores by which a bisect in place visits old states and comes back."""


class Undone(IntEnum):
    """The numbers are stored."""

    CHANGE = 0
    """The change `subject`."""
    HUNK = 1
    """Hunk `part` of the diff that runs from change `first` to change `subject`."""
    TALK = 2
    """Turn `subject`'s conversation, from action `part` on; 0 for all of it."""
    LINES = 3
    """Lines `first` to `part` of change `subject`, rejected in review. See `history/versions/rejected.py`."""


class Mark(NamedTuple):
    kind: Undone
    subject: int
    part: int = 0
    first: int = 0


class NamedRow(NamedTuple):
    name: str
    snapshot: int
    time: float


@dataclass
class RestoreRow:
    number: int
    operation: str
    target: str
    family: str | None
    scope: Scope
    pre: int
    post: int | None
    time: float
    redoable: bool
    conversation: int | None
    """As it was just before."""
    chosen: dict[str, Any] = field(default_factory=dict)
    """The options `paths`, `hunks` and `exclude`."""

    @property
    def id(self) -> str:
        return f"r{self.number}"


class Restores:
    """Lists come oldest first."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def named(self) -> list[NamedRow]:
        return [NamedRow(*row) for row in self._database.run("SELECT * FROM checkpoints ORDER BY snapshot")]

    def put_name(self, named: NamedRow) -> None:
        self._database.run("INSERT INTO checkpoints VALUES (?, ?, ?)", *named)

    def remove_name(self, name: str) -> None:
        self._database.run("DELETE FROM checkpoints WHERE name = ?", name)

    def begin(self, restore: RestoreRow, journal: Mapping[str, Any]) -> None:
        """Gives the restore its number. It is pending until `finish`."""
        values = [*list(vars(restore).values())[1:-1], json.dumps(journal), json.dumps(restore.chosen)]
        restore.number = self._database.insert(
            f"INSERT INTO restores VALUES (NULL{', ?' * len(values)})", *values
        )

    def finish(self, restore: RestoreRow) -> None:
        sql = "UPDATE restores SET post = ?, redoable = ?, journal = NULL WHERE number = ?"
        self._database.run(sql, restore.post, restore.redoable, restore.number)

    def pending(self) -> RestoreRow | None:
        return next(iter(self._select("post IS NULL")), None)

    def journal(self, number: int) -> Any:
        return json.loads(self._database.value("SELECT journal FROM restores WHERE number = ?", number))

    def get(self, number: int) -> RestoreRow | None:
        return next(iter(self._select("number = ?", number)), None)

    def after(self, number: int) -> list[RestoreRow]:
        return self._select("number > ?", number)

    def redoable(self) -> list[RestoreRow]:
        return self._select("redoable")

    def last_number(self) -> int:
        return self._database.value("SELECT seq FROM sqlite_sequence WHERE name = 'restores'") or 0

    def drop_redo(self, numbers: Iterable[int]) -> None:
        self._database.run_many("UPDATE restores SET redoable = 0 WHERE number = ?", zip(numbers))

    def marks(self, kind: Undone, subjects: Iterable[int]) -> set[Mark]:
        sql = "SELECT * FROM marks WHERE kind = ? AND subject IN (SELECT value FROM json_each(?))"
        return {
            Mark(kind, *row[1:]) for row in self._database.run(sql, int(kind), json.dumps(list(subjects)))
        }

    def is_marked(self, mark: Mark) -> bool:
        return bool(self._database.value(f"SELECT 1 FROM marks WHERE {_IS_MARK}", *mark))

    def set_marks(self, snapshot: int, marks: Mapping[Mark, bool]) -> None:
        for mark, undone in marks.items():
            sql = (
                "INSERT OR IGNORE INTO marks VALUES (?, ?, ?, ?)"
                if undone
                else f"DELETE FROM marks WHERE {_IS_MARK}"
            )
            if self._database.run(sql, *mark).rowcount:
                self._database.run("INSERT INTO mark_log VALUES (?, ?, ?, ?, ?, ?)", snapshot, *mark, undone)

    def marks_before(self, first: int, last: int = 2**62) -> dict[Mark, bool]:
        """For each mark that was set or cleared in these snapshots, how it stood before them."""
        sql = "SELECT * FROM mark_log WHERE snapshot BETWEEN ? AND ? ORDER BY snapshot DESC"
        return {Mark(Undone(row[1]), *row[2:5]): not row[5] for row in self._database.run(sql, first, last)}

    def _select(self, condition: str, *values: object) -> list[RestoreRow]:
        columns = "number, operation, target, family, scope, pre, post, time, redoable, conversation, chosen"
        rows = self._database.run(
            f"SELECT {columns} FROM restores WHERE {condition} ORDER BY number", *values
        )
        return [_restore(row) for row in rows]


def _restore(row: Any) -> RestoreRow:
    restore = RestoreRow(*row)
    restore.chosen = json.loads(row[-1])
    return restore


_IS_MARK = "kind = ? AND subject = ? AND part = ? AND first = ?"
