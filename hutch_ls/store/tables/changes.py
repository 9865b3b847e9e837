"""The log of changes, and which turns claim them."""

import json
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from hutch_ls.model.entries import Author, Change, Step
from hutch_ls.store.database import Database
from hutch_ls.store.tables.present import entry_from, entry_values

_AUTHORS = list(Author)
_TURNOVER = "(old_kind = 0) != (kind = 0) AND holder = '' AND NOT data"


class Claim(NamedTuple):
    turn: int
    action: int
    """0 for none."""
    structured: bool
    confirmed: bool = False
    doubted: bool = False
    """It may have been someone else's, and nothing can tell any more, so it is never confirmed."""
    background: bool = False
    """Made for a command that was left running."""
    at: float | None = None
    """When the file changed, if the file system says."""


class Changes:
    """Lists come oldest first."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self, snapshot: int, step: Step, author: Author, claims: Iterable[Claim] = (), saves: bool = False
    ) -> int:
        change = self._database.insert(
            "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(snapshot, os.fsencode(step.path), step.holder),
            *entry_values(step.before),
            *entry_values(step.after),
            *(int(author), saves, time.time(), step.data),
        )
        self.put_claims((change, claim) for claim in claims)
        return change

    def put_claims(self, claims: Iterable[tuple[int, Claim]]) -> None:
        rows = [(claim.turn, change, *claim[1:]) for change, claim in claims]
        self._database.run_many("INSERT OR REPLACE INTO claims VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def drop_claims(self, claims: Iterable[tuple[int, Claim]]) -> None:
        """A change that nobody claims any more is the person's."""
        rows = [(claim.turn, change, claim.action) for change, claim in claims]
        self._database.run_many("DELETE FROM claims WHERE turn = ? AND change = ? AND action = ?", rows)
        self._database.run_many(
            "UPDATE changes SET author = ? WHERE id = ?2"
            " AND NOT EXISTS (SELECT 1 FROM claims WHERE change = ?2)",
            [(int(Author.PERSON), change) for _, change, _ in rows],
        )

    def claim_late(self, claims: Sequence[tuple[int, Claim]]) -> None:
        """For changes that may have passed for the person's."""
        self.put_claims(claims)
        rows = [(int(Author.AGENT), change) for change, _ in claims]
        self._database.run_many("UPDATE changes SET author = ? WHERE id = ?", rows)

    def open_to_doubt(self, snapshot: int) -> list[Change]:
        """The later changes on disk whose author is known only because nobody else could have made them."""
        unsaved = f"author = {int(Author.PERSON)} AND NOT saves"
        named = "SELECT 1 FROM claims WHERE change = id AND structured AND confirmed"
        unnamed = f"author = {int(Author.AGENT)} AND NOT EXISTS ({named})"
        return self._between(snapshot, 2**62, f"holder = '' AND ({unsaved} OR {unnamed})")

    def awaiting(self, turn: int, action: int) -> list[Change]:
        """The changes on which a call has a claim that is not confirmed."""
        claimed = (
            "SELECT change FROM claims WHERE turn = ? AND action = ? AND NOT confirmed AND NOT background"
        )
        return self._select(f"id IN ({claimed})", turn, action)

    def in_background(self, first: int, last: int) -> list[Change]:
        """The changes between two snapshots that a background command claims."""
        return self._between(first, last, "EXISTS (SELECT 1 FROM claims WHERE change = id AND background)")

    def background_count(self, path: str, before: int) -> int:
        """How many of a path's earlier changes only a background command explains."""
        sql = "SELECT count(*) FROM changes WHERE path = ? AND id < ? AND (SELECT min(background) FROM claims"
        return int(self._database.value(f"{sql} WHERE change = id)", os.fsencode(path), before))

    def by_ids(self, ids: Iterable[int]) -> list[Change]:
        return self._select("id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))

    def after(self, snapshot: int) -> list[Change]:
        return self._select("id IN (SELECT id FROM changes WHERE snapshot > ?)", snapshot)

    def newer_than(self, change: int) -> list[Change]:
        return self._select("id > ?", change)

    def newer_at(self, change: int, paths: Iterable[str]) -> list[Change]:
        return sorted(
            c for path in paths for c in self._select("path = ? AND id > ?", os.fsencode(path), change)
        )

    def last_id(self) -> int:
        return int(self._database.value("SELECT max(id) FROM changes") or 0)

    def by_person(self, ids: Iterable[int]) -> list[int]:
        sql = "SELECT id FROM changes WHERE id IN (SELECT value FROM json_each(?)) AND author = ?"
        return self._database.column(sql, json.dumps(list(ids)), int(Author.PERSON))

    def at(self, snapshot: int) -> list[Change]:
        return self._select("snapshot = ?", snapshot)

    def ignored_from_nothing(self, first: int, last: int) -> list[Change]:
        """The ignored entries that appeared after one snapshot and up to another."""
        return self._between(first, last, "old_kind = 0 AND kind = 4")

    def ignored_to_nothing(self, first: int, last: int) -> list[Change]:
        """Likewise, those that went."""
        return self._between(first, last, "old_kind = 4 AND kind = 0")

    def unignored(self, first: int, last: int) -> list[Change]:
        """Likewise, the ignored entries that came to be captured."""
        return self._between(first, last, "old_kind = 4 AND kind IN (1, 2, 3) AND NOT data")

    def hidden_folders(self, first: int, last: int) -> list[Change]:
        """Likewise, the captured folders that came to be ignored."""
        return self._between(first, last, "old_kind = 3 AND kind = 4")

    def brought_by_git(self, first: int, last: int) -> list[Change]:
        return self._between(first, last, f"author = {int(Author.GIT)}")

    def replaced_contents(self) -> set[bytes | None]:
        return set(self._database.column("SELECT old_content FROM changes"))

    def paths(self) -> list[str]:
        return list(map(os.fsdecode, self._database.column("SELECT DISTINCT path FROM changes")))

    def of_path(self, path: str) -> list[Change]:
        return self._select("path = ?", os.fsencode(path))

    def shrunk_with(self, change: Change) -> list[Change]:
        """The changes that made other files smaller, in the same snapshot or the same turn."""
        claimed = "SELECT change FROM claims WHERE turn IN (SELECT turn FROM claims WHERE change = ?1)"
        ids = f"SELECT id FROM changes WHERE snapshot = ?2 UNION {claimed}"
        return self._select(
            f"id IN ({ids}) AND size < old_size AND path != ?3 AND holder = '' AND NOT data",
            *(change.id, change.snapshot, os.fsencode(change.path)),
        )

    def turnover_at(self, path: str) -> list[Change]:
        """The changes by which something came to a path or left it."""
        return self._select(f"path = ? AND {_TURNOVER}", os.fsencode(path))

    def turnover_in(self, snapshot: int) -> list[Change]:
        return self._select(f"snapshot = ? AND {_TURNOVER}", snapshot)

    def turnover_by(self, turn: int) -> list[Change]:
        return self._select(f"id IN (SELECT change FROM claims WHERE turn = ?) AND {_TURNOVER}", turn)

    def of_turns(self, turns: Iterable[int]) -> list[Change]:
        claimed = "SELECT change FROM claims WHERE turn IN (SELECT value FROM json_each(?))"
        return self._select(f"id IN ({claimed})", json.dumps(list(turns)))

    def of_turn_at(self, turn: int, path: str) -> list[Change]:
        # Whichever is longer, the turn or the path's history, only their overlap is visited.
        span = "(SELECT {}(change) FROM claims WHERE turn = ?1)"
        return self._select(
            f"path = ?2 AND id BETWEEN {span.format('min')} AND {span.format('max')}"
            " AND EXISTS (SELECT 1 FROM claims WHERE turn = ?1 AND change = id)",
            *(turn, os.fsencode(path)),
        )

    def newest_on_disk(self, path: str) -> Change | None:
        found = self._select(
            "id = (SELECT max(id) FROM changes WHERE path = ? AND holder = '')", os.fsencode(path)
        )
        return found[0] if found else None

    def touches(self, snapshot: int, path: str) -> bool:
        sql = "SELECT 1 FROM changes INDEXED BY changes_by_snapshot WHERE snapshot = ? AND path = ?"
        return bool(self._database.value(sql, snapshot, os.fsencode(path)))

    def saves_after(self, path: str, change: int) -> list[int]:
        """The later changes that brought a buffer to the disk and are not undone."""
        return self._database.column(
            "SELECT id FROM changes WHERE path = ? AND id > ? AND saves"
            " AND NOT EXISTS (SELECT 1 FROM marks WHERE kind = 0 AND subject = id) ORDER BY id",
            *(os.fsencode(path), change),
        )

    def on_disk_from(self, path: str, first: int) -> list[Change]:
        return self._select("path = ? AND id >= ? AND holder = ''", os.fsencode(path), first)

    def times(self, path: str) -> dict[int, float]:
        return dict(self._database.run("SELECT id, time FROM changes WHERE path = ?", os.fsencode(path)))

    def claims(self, changes: Iterable[Change]) -> dict[int, list[Claim]]:
        return self.claims_of(change.id for change in changes)

    def claims_of(self, changes: Iterable[int]) -> dict[int, list[Claim]]:
        ids = json.dumps(list(changes))
        found: dict[int, list[Claim]] = {}
        for turn, change, action, *flags, at in self._database.run(
            "SELECT * FROM claims WHERE change IN (SELECT value FROM json_each(?))", ids
        ):
            found.setdefault(change, []).append(Claim._make((turn, action, *map(bool, flags), at)))
        return found

    def has_claims(self, turn: int, more_than: int = 0) -> bool:
        sql = "SELECT 1 FROM claims WHERE turn = ? LIMIT 1 OFFSET ?"
        return bool(self._database.value(sql, turn, more_than))

    def count_files(self, turn: int) -> int:
        """Those that the turn touched, other than ignored data."""
        sql = "SELECT count(DISTINCT path) FROM claims JOIN changes ON id = change WHERE turn = ?"
        return int(
            self._database.value(f"{sql} AND NOT data AND coalesce(content, old_content) NOT NULL", turn)
        )

    def has_marks(self, turn: int) -> bool:
        """Whether any change that the turn claims is undone, whole or in part."""
        sql = "SELECT 1 FROM marks CROSS JOIN claims ON turn = ? AND change = subject WHERE kind != 2"
        return bool(self._database.value(sql, turn))

    def each_of_turn(self, turn: int) -> Iterator[Change]:
        """For a caller that may stop early."""
        sql = "SELECT changes.* FROM claims JOIN changes ON id = change WHERE turn = ? ORDER BY change"
        with closing(self._database.run(sql, turn)) as rows:
            yield from map(_change, rows)

    def newest_by(self, turn: int) -> tuple[int, float]:
        """The last change that the turn claims, and the latest time at which any of its files changed."""
        change, at = self._database.row("SELECT max(change), max(at) FROM claims WHERE turn = ?", turn)
        return change or 0, at or 0

    def has_standing(self, turn: int) -> bool:
        """Whether any change that the turn claims is not undone."""
        undone = "SELECT 1 FROM marks WHERE kind = 0 AND subject = change"
        return bool(
            self._database.value(f"SELECT 1 FROM claims WHERE turn = ? AND NOT EXISTS ({undone})", turn)
        )

    def confirm_turn(self, turn: int) -> None:
        """What the turn claims through no call. That explains it better than a background command."""
        own = "turn = ?1 AND action = 0 AND NOT confirmed AND NOT doubted"
        self._database.run(
            f"DELETE FROM claims WHERE change IN (SELECT change FROM claims WHERE {own}) AND background", turn
        )
        self._database.run(f"UPDATE claims SET confirmed = 1 WHERE {own}", turn)

    def give_to_person(self, change: int) -> None:
        self._database.run("DELETE FROM claims WHERE change = ?", change)
        self._database.run(
            "UPDATE changes SET author = ?, saves = 1 WHERE id = ?", int(Author.PERSON), change
        )

    def give_to_restore(self, changes: Iterable[Change], snapshot: int) -> None:
        """For changes of the snapshot just before. A restore's snapshot holds its own alone."""
        rows = [(int(Author.RESTORE), snapshot, change.id) for change in changes]
        self._database.run_many("UPDATE changes SET author = ?, snapshot = ? WHERE id = ?", rows)

    def _between(self, first: int, last: int, condition: str) -> list[Change]:
        ids = f"SELECT id FROM changes WHERE snapshot > ? AND snapshot <= ? AND {condition}"
        return self._select(f"id IN ({ids})", first, last)

    def _select(self, condition: str, *values: object) -> list[Change]:
        rows = self._database.run(f"SELECT * FROM changes WHERE {condition} ORDER BY id", *values)
        return [_change(row) for row in rows]


def _change(row: Any) -> Change:
    sides = entry_from(row, 4), entry_from(row, 9)
    return Change(row[0], row[1], os.fsdecode(row[2]), row[3], *sides, _AUTHORS[row[14]], bool(row[17]))
