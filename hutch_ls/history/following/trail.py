"""Follows a file through its renames, forwards from a change or backwards from a name.

A rename is two changes: a path that went, and one that came in the same snapshot or the same turn.
"""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from hutch_ls.history.following.pairing import is_alike, pair
from hutch_ls.history.versions.draft import Draft
from hutch_ls.model.entries import ABSENT, Change, Kind, ancestors
from hutch_ls.store.store import Store

NEWEST = 2**62


class Rename(NamedTuple):
    gone: Change
    came: Change

    @property
    def as_edit(self) -> Change:
        """What it did to the text."""
        return self.came._replace(before=self.gone.before)


class Route(NamedTuple):
    """What became of a file."""

    path: str
    """Its last name."""
    renames: tuple[Rename, ...] = ()
    deletion: Change | None = None


class Stay(NamedTuple):
    """A file had this name from one change up to, but not including, another."""

    path: str
    start: int
    end: int
    rename: Rename | None
    """What brought it there."""


class Trail:
    """It remembers what it has read, so it serves one state of the store."""

    def __init__(self, store: Store, draft: Draft) -> None:
        self.store, self.draft = store, draft
        self._turnovers: dict[str, list[Change]] = {}
        self._in_snapshots: dict[int, dict[int, Rename]] = {}
        self._in_turns: dict[int, dict[int, Rename]] = {}
        self._routes: dict[int, Route] = {}

    def rename_of(self, change: Change) -> Rename | None:
        """The rename of which the change is one half."""
        if not _is_half(change):
            return None
        if found := self._in_snapshot(change.snapshot).get(change.id):
            return found
        claims = self.store.changes.claims([change]).get(change.id, [])
        return self._in_turn(claims[0].turn).get(change.id) if claims else None

    def route(self, change: Change) -> Route:
        """Of the file that the change was made to."""
        is_folder = Kind.FOLDER in (change.before.kind, change.after.kind)
        going = None if change.data or is_folder else self._next_going(change.path, change.id)
        if going is None:
            return Route(change.path)
        if going.id not in self._routes:
            self._routes[going.id] = self._route_from(going)
        return self._routes[going.id]

    def names(self, change: Change) -> list[str]:
        """From the one that the file had then to the one that it has now. If it is gone, only the first."""
        route = self.route(change)
        return [change.path, *(rename.came.path for rename in route.renames if not route.deletion)]

    def path_now(self, change: Change) -> str:
        return self.names(change)[-1]

    def stays(self, path: str, end: int = NEWEST) -> list[Stay]:
        """The names of the file that was at `path` just before change `end`, oldest first."""
        found = []
        while True:
            comings = (c for c in reversed(self._turnover(path)) if c.id < end and c.after.content)
            rename = next(filter(None, map(self.rename_of, comings)), None)
            found.append(Stay(path, rename.came.id if rename else 0, end, rename))
            if rename is None:
                return found[::-1]
            path, end = rename.gone.path, rename.gone.id

    def history(self, stays: Sequence[Stay]) -> list[Change]:
        """The file's changes, each under the name it had then. A rename is one of them."""
        return [
            stay.rename.as_edit if stay.rename and change.id == stay.start else change
            for stay in stays
            for change in self.store.changes.of_path(stay.path)
            if stay.start <= change.id < stay.end
        ]

    def with_its_folder(self, path: str, since: int, ignoring: Collection[int] = ()) -> str:
        """Where a path of change `since` would be now, had it gone along with each renamed folder.

        It does not follow a rename that has a change among `ignoring`, nor the folder that such a one made.
        """
        for folder in (path, *ancestors(path)):
            if self.store.present.state(folder).kind is Kind.FOLDER:
                break
            events = [c for c in self._turnover(folder) if Kind.FOLDER in (c.before.kind, c.after.kind)]
            going = next((c for c in events if c.id > since and c.after == ABSENT), None)
            if going and (rename := self.rename_of(going)):
                if any(c.id in ignoring and self.rename_of(c) for c in events):
                    break
                moved = rename.came.path + path[len(folder) :]
                return self.with_its_folder(moved, max(going.id, rename.came.id), ignoring)
        return path

    def together_with(self, change: Change) -> list[Change]:
        """The changes to files on disk that came in the same snapshot or the same turn."""
        claims = self.store.changes.claims([change]).get(change.id, [])
        found = {
            *self.store.changes.at(change.snapshot),
            *self.store.changes.of_turns(c.turn for c in claims),
        }
        return sorted(each for each in found if not each.holder and not each.data)

    def _route_from(self, first: Change) -> Route:
        path, renames = first.path, list[Rename]()
        going: Change | None = first
        while going:
            last = next((c for c in self._turnover(path) if c.id > going.id and c.after.content), None)
            # A file that is back under its name was only away, and whatever took its text is a copy.
            if not (last and not self.rename_of(last) and is_alike(self.draft, going.before, last.after)):
                rename = self.rename_of(going)
                if rename is None:
                    return Route(path, tuple(renames), going)
                renames.append(rename)
                last = rename.came
            path, going = last.path, self._next_going(last.path, last.id)
        return Route(path, tuple(renames))

    def _next_going(self, path: str, since: int) -> Change | None:
        events = self._turnover(path)
        later = events[bisect_left(events, since, key=lambda change: change.id) :]
        return next((change for change in later if change.before.content), None)

    def _turnover(self, path: str) -> list[Change]:
        if path not in self._turnovers:
            self._turnovers[path] = list(filter(_is_half, self.store.changes.turnover_at(path)))
        return self._turnovers[path]

    def _in_snapshot(self, snapshot: int) -> dict[int, Rename]:
        if snapshot not in self._in_snapshots:
            self._in_snapshots[snapshot] = _by_id(self._pair(self.store.changes.turnover_in(snapshot)))
        return self._in_snapshots[snapshot]

    def _in_turn(self, turn: int) -> dict[int, Rename]:
        """An agent often writes the new file in one call, and removes the old one in another."""
        if turn not in self._in_turns:
            changes = self.store.changes.turnover_by(turn)
            claims = self.store.changes.claims(changes)
            single = [
                change
                for change in changes
                if claims[change.id][0].turn == turn and change.id not in self._in_snapshot(change.snapshot)
            ]
            is_spread = len({change.snapshot for change in single}) > 1
            self._in_turns[turn] = _by_id(filter(self._was_no_copy, self._pair(single) if is_spread else ()))
        return self._in_turns[turn]

    def _was_no_copy(self, rename: Rename) -> bool:
        """While both were there, the old one was left alone. And the new one outlasted it."""
        gone, came = rename
        return not any(
            came.id < change.id < gone.id
            for change in (*self.store.changes.on_disk_from(gone.path, came.id), *self._turnover(came.path))
        )

    def _pair(self, changes: Iterable[Change]) -> list[Rename]:
        halves = list(filter(_is_half, changes))
        gone = {change.path: change for change in halves if change.after == ABSENT}
        came = {change.path: change for change in halves if change.before == ABSENT}
        found = pair(
            self.draft,
            {path: change.before for path, change in gone.items() if path not in came},
            {path: change.after for path, change in came.items() if path not in gone},
        )
        return [Rename(gone[old], came[new]) for new, old in found.items()]


def _is_half(change: Change) -> bool:
    """Whether it could be half of a rename."""
    comes_or_goes = (change.before == ABSENT) != (change.after == ABSENT)
    return comes_or_goes and change.before.known and change.after.known and not (change.holder or change.data)


def _by_id(renames: Iterable[Rename]) -> dict[int, Rename]:
    return {change.id: rename for rename in renames for change in rename}
