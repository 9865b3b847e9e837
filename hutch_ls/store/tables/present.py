"""The latest capture of every path and unsaved buffer, which is also the stat cache."""

import os
from collections.abc import Container, Iterable, Mapping
from typing import Any, NamedTuple

from hutch_ls.model.entries import ABSENT, UNSEEN, DataTotals, Entry, Kind, Seen, ancestors, parent_of
from hutch_ls.store.database import Database, pack, unpack

_COLUMNS = "kind, mode, content, size, note, stamp, identity, pinned, data"
_AT = "folder = ? AND name = ?"
_KINDS = list(Kind)


class HeldBuffer(NamedTuple):
    entry: Entry
    loaded: bytes | None
    """The digest of the text that it had loaded."""


def entry_from(row: Any, at: int = 0) -> Entry:
    kind, mode, content, size, note = row[at : at + 5]
    return Entry(_KINDS[kind], mode, content, size, unpack(note) if note else "")


def entry_values(entry: Entry) -> tuple[object, ...]:
    return int(entry.kind), entry.mode, entry.content, entry.size, pack(entry.note)


class Present:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, path: str) -> Seen | None:
        row = self._database.row(f"SELECT {_COLUMNS} FROM present WHERE {_AT}", *_key(path))
        return _seen(row) if row else None

    def get_many(self, paths: Iterable[str]) -> dict[str, Seen]:
        return {path: seen for path in paths if (seen := self.get(path))}

    def totals(self) -> tuple[int, int]:
        """How many files are captured, and their bytes, without ignored data."""
        files, size = self._database.get("totals", (0, 0))
        return files, size

    def data_totals(self) -> DataTotals:
        sql = "SELECT count(*), total(kind IN (1, 2)), total(size * (kind IN (1, 2))) FROM present WHERE data"
        return DataTotals(*map(int, self._database.row(sql)))

    def is_data(self, path: str) -> bool:
        return bool((seen := self.get(path)) and seen.data)

    def state(self, path: str) -> Entry:
        seen = self.get(path)
        return seen.entry if seen else self.state_of_unlisted(parent_of(path))

    def state_of_unlisted(self, folder: str) -> Entry:
        """Whether a path in this folder that has no row is absent or unseen."""
        for above in (folder, *ancestors(folder)):
            if seen := self.get(above):
                return ABSENT if seen.entry.known else UNSEEN
        return ABSENT

    def children(self, folder: str) -> dict[str, Seen]:
        sql = f"SELECT {_COLUMNS}, name FROM present WHERE folder = ? AND name != x''"
        return {os.fsdecode(row[-1]): _seen(row) for row in self._database.run(sql, os.fsencode(folder))}

    def descendants(self, folder: str) -> dict[str, Seen]:
        key = os.fsencode(folder)
        return self._select("folder = ? OR (folder > ? AND folder < ?)", key, key + b"/", key + b"0")

    def everything(self) -> dict[str, Seen]:
        return self._select("1")

    def paths(self) -> list[str]:
        rows = self._database.run("SELECT folder, name FROM present WHERE name != x''")
        return [_path(*row) for row in rows]

    def pinned(self) -> dict[str, Seen]:
        return self._select("pinned")

    def data(self) -> dict[str, Seen]:
        return self._select("data")

    def data_folders(self) -> set[str]:
        rows = self._database.run("SELECT folder, name FROM present WHERE data AND kind = 3")
        return {_path(*row) for row in rows}

    def unguarded(self) -> dict[str, Seen]:
        """The ignored data that could not be captured."""
        return self._select("data AND kind = 5")

    def unprotected(self) -> dict[str, Seen]:
        """What is ignored, or could not be captured."""
        return self._select("kind IN (4, 5)")

    def folder_stamps(self) -> dict[str, bytes | None]:
        rows = self._database.run("SELECT folder, name, stamp FROM present WHERE kind = 3")
        return {_path(folder, name): stamp for folder, name, stamp in rows}

    def put(
        self, updates: Mapping[str, Seen], replaced: Mapping[str, Seen], vouched: Container[str] = ()
    ) -> None:
        """A folder loses its stamp when something in it is put without it, unless it is `vouched` for."""
        added, removed = (
            [s.entry.size for s in side.values() if s.entry.content and not s.data]
            for side in (updates, replaced)
        )
        if added or removed:
            files, size = self.totals()
            self._database.set(
                "totals", (files + len(added) - len(removed), size + sum(added) - sum(removed))
            )
        listed: list[str] = []
        unlisted: list[str] = []
        for path, seen in updates.items():
            (listed if seen.pinned or seen.entry not in (ABSENT, UNSEEN) else unlisted).append(path)
        self._database.run_many(f"DELETE FROM present WHERE {_AT}", map(_key, unlisted))
        self._database.insert_many(
            "INSERT OR REPLACE INTO present",
            [(*_key(path), *entry_values(updates[path].entry), *updates[path][1:]) for path in listed],
        )
        changed = (path for path, seen in updates.items() if not _is_same_folder(replaced.get(path), seen))
        folders = {parent_of(path) for path in changed if path} - updates.keys()
        self.distrust({folder for folder in folders if folder not in vouched})

    def distrust(self, folders: set[str]) -> None:
        sql = f"UPDATE present SET stamp = NULL WHERE {_AT} AND kind = 3 AND stamp IS NOT NULL"
        self._database.run_many(sql, map(_key, folders))

    def buffers(self) -> dict[tuple[str, str], HeldBuffer]:
        """By path and holder."""
        return {
            (os.fsdecode(path), holder): HeldBuffer(Entry(Kind.UNSAVED, 0, content, size), loaded)
            for path, holder, content, size, loaded in self._database.run("SELECT * FROM buffers")
        }

    def put_buffer(self, path: str, holder: str, held: HeldBuffer | None) -> None:
        key = (os.fsencode(path), holder)
        if held is None:
            self._database.run("DELETE FROM buffers WHERE path = ? AND holder = ?", *key)
        else:
            values = (held.entry.content, held.entry.size, held.loaded)
            self._database.run("INSERT OR REPLACE INTO buffers VALUES (?, ?, ?, ?, ?)", *key, *values)

    def _select(self, condition: str, *values: object) -> dict[str, Seen]:
        rows = self._database.run(f"SELECT {_COLUMNS}, folder, name FROM present WHERE {condition}", *values)
        return {_path(*row[-2:]): _seen(row) for row in rows}


def _is_same_folder(old: Seen | None, new: Seen) -> bool:
    """But for its stamp, of which the stamp of the folder above says nothing."""
    return old is not None and old.entry.kind is Kind.FOLDER and old._replace(stamp=new.stamp) == new


def _key(path: str) -> tuple[bytes, bytes]:
    return os.fsencode(path).rpartition(b"/")[::2]


def _path(folder: bytes, name: bytes) -> str:
    return os.fsdecode(folder + b"/" + name if folder else name)


def _seen(row: Any) -> Seen:
    return Seen(entry_from(row), row[5], row[6], bool(row[7]), bool(row[8]))
