"""A database and its journals are planned as one thing: never merged, and never written while in use."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from hutch_ls.history.restore.data.choice import is_data
from hutch_ls.history.restore.plan import Plan
from hutch_ls.model.checkpoints import Skipped
from hutch_ls.model.entries import ABSENT, DISK, Change, Entry, Kind, Step
from hutch_ls.present.questions import clash
from hutch_ls.present.reasons import in_use, why
from hutch_ls.store.replay import replayed_digest
from hutch_ls.worktree.sqlite.files import MAGIC, PAGE_BYTES, SHARED_MEMORY, database_of, journals_of
from hutch_ls.worktree.sqlite.users import users_of

State = tuple[Entry, ...]
"""Of the database, its write-ahead log and its rollback journal."""


def find_databases(plan: Plan, changes: Iterable[Change]) -> dict[str, "Database"]:
    """By each path among the changes that belongs to one."""
    paths = {
        change.path
        for change in changes
        if database_of(change.path) != change.path or _is_paged(change.before) or _is_paged(change.after)
    }
    candidates = {path: Database(plan, path) for path in map(database_of, paths)}
    return {
        member: database
        for path, database in candidates.items()
        if database.is_one
        for member in (*database.members, path + SHARED_MEMORY)
    }


def by_unit(changes: Iterable[Change], databases: Mapping[str, "Database"]) -> dict[str, list[Change]]:
    """By path, with the changes to a database's journals among its own."""
    grouped: dict[str, list[Change]] = {}
    for change in changes:
        grouped.setdefault(
            databases[change.path].path if change.path in databases else change.path, []
        ).append(change)
    return dict(sorted(grouped.items()))


class Database:
    def __init__(self, plan: Plan, path: str) -> None:
        self.path = path
        self.members = (path, *journals_of(path))
        self._plan = plan
        self._store = store = plan.view.store
        self._logs = [store.changes.on_disk_from(member, 0) for member in self.members]
        self._replayed: dict[State, bytes | None] = {}

    @cached_property
    def is_one(self) -> bool:
        """An encrypted one shows only by its journals."""
        sides = (side for change in reversed(self._logs[0]) for side in (change.after, change.before))
        newest = next(filter(_is_paged, (self.present[0], *sides)), None)
        if newest is None:
            return False
        if any(self._logs[1:]) or any(journal.content for journal in self.present[1:]):
            return True
        return newest.content is not None and next(self._store.contents.pieces(newest.content)).startswith(
            MAGIC
        )

    @property
    def is_chosen(self) -> bool:
        return any(map(self._plan.options.covers, self.members))

    @cached_property
    def present(self) -> State:
        return tuple(map(self._store.present.state, self.members))

    def at(self, snapshot: int) -> State:
        state = tuple(
            next((change.before for change in log if change.snapshot > snapshot), now)
            for log, now in zip(self._logs, self.present, strict=True)
        )
        return tuple(side if side.known else ABSENT for side in state) if state[0] == ABSENT else state

    def is_same(self, one: State, other: State) -> bool:
        """Closing a database copies its log in, which changes its files and none of its rows."""
        if one == other or one[0] == other[0] == ABSENT:
            return True
        (first, first_log, first_journal), (second, second_log, second_journal) = map(_bare, (one, other))
        if not all(side.known for side in one + other) or first_journal != second_journal:
            return False
        if first == second:
            return first_log == second_log
        if not first.kind == second.kind == Kind.FILE or first.mode != second.mode:
            return False
        digest = self._digest(one) if first_log.content or second_log.content else None
        return digest is not None and digest == self._digest(other)

    def has_effect(self, changes: Sequence[Change]) -> bool:
        return not self.is_same(self.at(changes[0].snapshot - 1), self.at(changes[-1].snapshot))

    def was_changed_by_others(self, changes: Sequence[Change]) -> bool:
        """Since the first of these changes."""
        state = self.present
        for snapshot in sorted({change.snapshot for change in changes}, reverse=True):
            before = self.at(snapshot - 1)
            if not (self.is_same(state, self.at(snapshot)) or self.is_same(state, before)):
                return True
            state = before
        return False

    def plan_reversal(self, changes: Sequence[Change]) -> None:
        wanted = self.at(changes[0].snapshot - 1)
        if (wanted[0].known and not self.has_effect(changes)) or not self._is_within_reach(wanted):
            return
        if self.was_changed_by_others(changes):
            overwrites = self._plan.options.policy(self.path) == "overwrite"
            code = "deleted" if self.present[0] == ABSENT else "edited" if wanted[0] == ABSENT else "database"
            self._plan.conflict(*clash(self.path, code), settled=overwrites)
            if not overwrites:
                return
        self._add_steps(wanted, is_data(changes))

    def plan_state(self, wanted: State, data: bool) -> None:
        if self._is_within_reach(wanted):
            self._add_steps(wanted, data)

    def share_its_fate(self) -> None:
        """What is filed under its journals stays undecided while the database does."""
        if self.path in self._plan.unfinished:
            for journal in journals_of(self.path):
                self._plan.marks.pop(journal, None)

    def _is_within_reach(self, wanted: State) -> bool:
        """If it is not, or there is nothing to do, the plan says what is left out."""
        if lost := next((side for side in wanted if not side.known), None):
            what = "it" if lost is wanted[0] else "its journal"
            self._plan.result.skipped.append(Skipped(self.path, f"{what} was not captured: {why(lost.note)}"))
            return False
        if self.is_same(wanted, self.present):
            return False
        if unsaved := next((side for side in self.present if not side.known), None):
            self._plan.leave(self.path, f"it cannot be saved first: {why(unsaved.note)}")
        elif users := users_of(os.path.join(self._plan.view.root, self.path)):
            self._plan.leave(self.path, in_use(users))
        else:
            return True
        return False

    def _add_steps(self, wanted: State, data: bool) -> None:
        """Also for the journals that do not change, so that the writer checks them."""
        for member, before, after in zip(self.members, self.present, wanted, strict=True):
            self._plan.steps[member] = [Step(member, DISK, before, after, data)]

    def _digest(self, state: State) -> bytes | None:
        database, log, _ = _bare(state)
        if not (database.content and log.content):
            return database.content
        if state not in self._replayed:
            pieces = self._store.contents.pieces
            self._replayed[state] = replayed_digest(pieces(database.content), pieces(log.content))
        return self._replayed[state]


def _bare(state: State) -> State:
    """An empty journal is as good as none."""
    return (state[0], *(journal if journal.size else ABSENT for journal in state[1:]))


def _is_paged(entry: Entry) -> bool:
    return entry.kind in (Kind.FILE, Kind.UNCAPTURED) and entry.size > 0 and not entry.size % PAGE_BYTES
