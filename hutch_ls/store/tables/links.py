"""Captured files that have several names, and since when."""

import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from hutch_ls.store.database import Database


class Linked(NamedTuple):
    identity: str
    names: int
    """All of them, also those that are ignored or outside the workspace."""
    since: int
    """From this snapshot on, the path has been this file, and the file has gained no name."""


class Links:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, path: str) -> Linked | None:
        row = self._database.row("SELECT identity, names, since FROM links WHERE path = ?", os.fsencode(path))
        return Linked(*row) if row else None

    def paths(self, limit: int) -> list[str]:
        return [os.fsdecode(path) for (path,) in self._database.run("SELECT path FROM links LIMIT ?", limit)]

    def other_names(self, path: str) -> list[str]:
        """Those that are captured."""
        sql = "SELECT b.path FROM links a JOIN links b USING (identity) WHERE a.path = ? AND b.path != a.path"
        return [os.fsdecode(name) for (name,) in self._database.run(sql, os.fsencode(path))]

    def put(self, found: Mapping[str, Linked]) -> None:
        rows = [(os.fsencode(path), *linked) for path, linked in found.items()]
        self._database.insert_many("INSERT OR REPLACE INTO links", rows)

    def remove(self, paths: Iterable[str]) -> None:
        if self.paths(1):
            self._database.run_many("DELETE FROM links WHERE path = ?", zip(map(os.fsencode, paths)))
