"""Removing what no checkpoint needs, giving the space back, and finding damage."""

import json
import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from hutch_ls.model.entries import Kind
from hutch_ls.store.database import Database
from hutch_ls.store.tables.contents import split_digests

_PATH = "CAST(iif(folder = x'', name, folder || '/' || name) AS BLOB)"
_REFERENCES = """
    SELECT content FROM present UNION ALL SELECT content FROM buffers UNION ALL SELECT loaded FROM buffers
    UNION ALL SELECT content FROM changes UNION ALL SELECT old_content FROM changes
    UNION ALL SELECT content FROM comments
"""


class Upkeep:
    def __init__(self, database: Database) -> None:
        self._database = database

    def turn_facts(self) -> list[tuple[int, str, bool, float | None]]:
        """Each turn's number, family, whether it is active, and when it finished; oldest first."""
        return self._database.run(
            "SELECT number, family, active, finished FROM turns ORDER BY number"
        ).fetchall()

    def remove(self, turns: Iterable[int], restores: Iterable[int]) -> None:
        """Cheap. What only they needed stays until the sweeps."""
        shared = "SELECT change FROM claims WHERE turn = ?"
        for turn in turns:
            # A change that this turn may have made must not become another's for certain.
            self._database.run(
                f"UPDATE claims SET confirmed = 0, doubted = 1 WHERE change IN ({shared})", turn
            )
            self._database.run("DELETE FROM turns WHERE number = ?", turn)
        self._database.run_many("DELETE FROM restores WHERE number = ?", zip(restores))

    def remove_idle_sessions(self, before: float) -> None:
        sql = "DELETE FROM sessions WHERE seen < ? AND family NOT IN (SELECT family FROM turns)"
        self._database.run(sql, before)

    def sweep(self) -> None:
        """After `sweep_changes`. No restore may be pending: its journal's contents do not count as needed."""
        run = self._database.run
        for table in ("marks", "mark_log"):
            run(
                f"DELETE FROM {table} WHERE CASE kind WHEN 2 THEN subject NOT IN (SELECT number FROM turns)"
                " ELSE subject NOT IN (SELECT id FROM changes) END"
            )
        run(
            "WITH RECURSIVE needed(id) AS (SELECT conversation_before FROM turns"
            " UNION SELECT conversation_after FROM turns UNION SELECT conversation FROM restores"
            " UNION SELECT parent FROM messages JOIN needed USING (id))"
            " DELETE FROM messages WHERE id NOT IN (SELECT id FROM needed WHERE id IS NOT NULL)"
        )
        needed = self._with_dependencies(self.referenced())
        unneeded = [
            (digest,)
            for digest in self._database.column("SELECT digest FROM contents")
            if digest not in needed
        ]
        self._database.run_many("DELETE FROM contents WHERE digest = ?", unneeded)

    def last_use(self) -> float:
        times = "SELECT seen FROM sessions UNION SELECT time FROM restores UNION SELECT time FROM checkpoints"
        return float(
            max(self._database.get("created"), self._database.value(f"SELECT max(seen) FROM ({times})") or 0)
        )

    def last_heard_at_work(self) -> float:
        """When a session with an open turn was last heard from; 0 if there is none."""
        sql = "SELECT max(seen) FROM sessions WHERE id IN (SELECT session FROM turns WHERE state = 'open')"
        return float(self._database.value(sql) or 0)

    def some_paths(self, count: int) -> list[str]:
        """Of the files that are there, or, if none is, of those that went last. Empty ones are left out."""
        there = f"SELECT {_PATH} FROM present WHERE kind = ?1 AND size ORDER BY content LIMIT ?2"
        gone = (
            "SELECT path FROM changes WHERE old_kind = ?1 AND old_size"
            " AND snapshot = (SELECT max(snapshot) FROM changes) ORDER BY old_content LIMIT ?2"
        )
        column, values = self._database.column, (int(Kind.FILE), count)
        return list(map(os.fsdecode, column(there, *values) or column(gone, *values)))

    def some_stamps(self, count: int) -> list[tuple[str, bytes]]:
        sql = f"SELECT {_PATH}, stamp FROM present WHERE kind = ? AND stamp NOT NULL ORDER BY content LIMIT ?"
        return [(os.fsdecode(path), stamp) for path, stamp in self._database.run(sql, int(Kind.FILE), count)]

    def has_content(self, digest: bytes) -> bool:
        return bool(self._database.value("SELECT 1 FROM contents WHERE digest = ?", digest))

    def recent_heads(self) -> list[str]:
        sql = "SELECT head FROM turns WHERE head != '' GROUP BY head ORDER BY max(number) DESC LIMIT 100"
        return self._database.column(sql)

    def last_removal(self) -> int | None:
        """The snapshot that last took a path away, unless a turn may have done that."""
        row = self._database.row(
            "SELECT snapshot, EXISTS (SELECT 1 FROM claims WHERE change = id) FROM changes"
            " WHERE kind = ? ORDER BY id DESC LIMIT 1",
            int(Kind.ABSENT),
        )
        return row[0] if row and not row[1] else None

    @contextmanager
    def rehearsing(self) -> Iterator[None]:
        """What is done in the block is then taken back."""
        self._database.run("SAVEPOINT rehearsal")
        yield
        self._database.run("ROLLBACK TO rehearsal")
        self._database.run("RELEASE rehearsal")

    def used_bytes(self) -> int:
        pages = self._database.value("PRAGMA page_count") - self._database.value("PRAGMA freelist_count")
        return int(pages * self._database.value("PRAGMA page_size"))

    def shrink(self) -> None:
        """Outside any transaction."""
        self._database.run_script("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")

    def structural_problems(self) -> list[str]:
        problems = [line for line in self._database.column("PRAGMA integrity_check(20)") if line != "ok"]
        return problems + [
            f"a row of {row[0]} has no turn" for row in self._database.run("PRAGMA foreign_key_check")
        ]

    def referenced(self) -> set[bytes]:
        in_review = split_digests(b"".join(self._database.column("SELECT needs FROM review_ledgers")))
        return {row[0] for row in self._database.run(_REFERENCES) if row[0]}.union(in_review)

    def incomplete(self) -> set[bytes]:
        """The referenced contents that lack their row, a piece or a base."""
        stored = set(self._database.column("SELECT digest FROM contents"))
        bases = self._bases()
        missing = {base for _, base in bases if base not in stored}
        broken = _reached(missing, [(base, digest) for digest, base in bases])
        broken |= {
            digest
            for digest, pieces in self._pieces()
            if not stored.issuperset(pieces) or broken & set(pieces)
        }
        return {digest for digest in self.referenced() if digest in broken or digest not in stored}

    def spans_of(self, digests: set[bytes]) -> list[tuple[str, int, int]]:
        """Each path that had one of these contents, with the first and last snapshot in which it did."""
        wanted = "IN (SELECT value FROM json_each(?1))"
        began = "(SELECT coalesce(max(snapshot), 0) FROM changes AS earlier WHERE earlier.path = {} AND {})"
        rows = self._database.run(
            f"SELECT path, {began.format('changes.path', 'earlier.id < changes.id')}, snapshot - 1"
            f" FROM changes WHERE hex(old_content) {wanted}"
            f" UNION SELECT path, snapshot, snapshot FROM changes WHERE hex(content) {wanted}"
            f" UNION SELECT path, {began.format('live.path', '1')}, 1 << 62 FROM"
            f" (SELECT {_PATH} AS path, content"
            f" FROM present) AS live WHERE hex(content) {wanted}",
            json.dumps([digest.hex().upper() for digest in digests]),
        )
        return [(os.fsdecode(path), first, last) for path, first, last in rows]

    def sweep_changes(self) -> None:
        """A change stays if a turn or a restore made it, or if some checkpoint has its `before`.

        So does one by which a turn's text may have travelled: a save, or one of several in a snapshot.
        """
        checkpoints = sorted(
            self._database.column(
                "SELECT pre FROM turns UNION SELECT post FROM turns WHERE post UNION SELECT pre FROM actions"
                " UNION SELECT post FROM actions WHERE post UNION SELECT pre FROM restores"
                " UNION SELECT snapshot FROM checkpoints"
            )
        )
        oldest_turn = self._database.value("SELECT min(pre) FROM turns")
        rows = self._database.run(
            "SELECT id, snapshot, lag(snapshot, 1, 0) OVER (PARTITION BY path, holder ORDER BY id),"
            " saves OR (NOT data AND sum(NOT data AND holder = '') OVER (PARTITION BY snapshot) > 1),"
            " EXISTS (SELECT 1 FROM claims WHERE change = id)"
            " OR snapshot IN (SELECT post FROM restores WHERE post) FROM changes"
        )
        unneeded = [
            (change,)
            for change, snapshot, previous, carries, owned in rows
            if not owned
            and bisect_left(checkpoints, previous) == bisect_left(checkpoints, snapshot)
            and not (carries and oldest_turn is not None and snapshot > oldest_turn)
        ]
        self._database.run_many("DELETE FROM changes WHERE id = ?", unneeded)

    def _with_dependencies(self, digests: set[bytes]) -> set[bytes]:
        digests = digests.union(*(pieces for digest, pieces in self._pieces() if digest in digests))
        return _reached(digests, self._bases())

    def _bases(self) -> list[tuple[bytes, bytes]]:
        return self._database.run("SELECT digest, base FROM contents WHERE base IS NOT NULL").fetchall()

    def _pieces(self) -> list[tuple[bytes, list[bytes]]]:
        rows = self._database.run("SELECT digest, data FROM contents WHERE pieced")
        return [(digest, split_digests(listed)) for digest, listed in rows]


def _reached(start: set[bytes], steps: list[tuple[bytes, bytes]]) -> set[bytes]:
    """Those, and all that any number of steps lead to."""
    found = set(start)
    while more := {to for origin, to in steps if origin in found} - found:
        found |= more
    return found


def folder_bytes(folder: str) -> int:
    total = 0
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                total += entry.stat().st_size
    return total
