"""Each repository's refs as the last whole snapshot found them, and a log of how they moved during turns."""

import os
from collections.abc import Iterable, Mapping

from hutch_ls.model.git import Ref, RefChange
from hutch_ls.store.database import Database


class GitRefs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, repository: str) -> dict[str, Ref]:
        sql = "SELECT name, value, stamp FROM git_refs WHERE repository = ?"
        rows = self._database.run(sql, os.fsencode(repository))
        return {os.fsdecode(name): Ref(value, stamp) for name, value, stamp in rows}

    def replace(self, repository: str, old: Mapping[str, Ref], new: Mapping[str, Ref]) -> None:
        key = os.fsencode(repository)
        self._database.run_many(
            "DELETE FROM git_refs WHERE repository = ? AND name = ?",
            [(key, os.fsencode(name)) for name in old.keys() - new.keys()],
        )
        self._database.run_many(
            "INSERT OR REPLACE INTO git_refs VALUES (?, ?, ?, ?)",
            [(key, os.fsencode(name), *ref) for name, ref in new.items() if old.get(name) != ref],
        )

    def log(self, snapshot: int, changes: Iterable[RefChange]) -> None:
        """Also forgets what is older than every turn."""
        self._database.run("DELETE FROM git_log WHERE snapshot <= (SELECT min(pre) FROM turns)")
        rows = [(snapshot, *map(os.fsencode, change)) for change in changes]
        self._database.run_many("INSERT INTO git_log VALUES (?, ?, ?, ?, ?)", rows)

    def between(self, first: int, last: int) -> list[RefChange]:
        """After one snapshot and up to another, oldest first."""
        rows = self._database.run(
            "SELECT repository, name, old, new FROM git_log"
            " WHERE snapshot > ? AND snapshot <= ? ORDER BY snapshot",
            *(first, last),
        )
        return [RefChange(*map(os.fsdecode, row)) for row in rows]

    def net(self, first: int, last: int) -> list[RefChange]:
        """Likewise, with all of one ref's changes as one."""
        found: dict[tuple[str, str], RefChange] = {}
        for change in self.between(first, last):
            found[change[:2]] = found.get(change[:2], change)._replace(new=change.new)
        return list(found.values())
