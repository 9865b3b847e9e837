"""Which turn wrote each line of a file, under whatever name and in whatever file it did so."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from hutch_ls.history.following.trail import NEWEST, Trail
from hutch_ls.history.versions import standing
from hutch_ls.model.entries import Author, Change, Entry, Kind
from hutch_ls.model.git import STASH
from hutch_ls.text.blame import Donor, Owners
from hutch_ls.text.diff import bare_lines
from hutch_ls.text.moves import Edit

_MAX_MOVES = 24
"""Through how many files a block is traced."""


class Owner(NamedTuple):
    turn: int
    uncertain: bool
    undone: bool


class Replayed(NamedTuple):
    """The owners of a file's lines as last recorded, on disk and in each buffer."""

    disk: Owners[Owner]
    buffers: list[Owners[Owner]]

    def owners_of(self, lines: list[str]) -> list[Owner | None]:
        present = self.disk.copy()
        present.edit(lines, None, self.buffers, may_return=True)
        return present.owners


class Ownership:
    def __init__(self, trail: Trail) -> None:
        self._trail, self._store = trail, trail.store
        self._open_turns = [turn.number for turn in trail.store.turns.open()]
        self._before = cache(self._owners_before)
        self._depth = 0

    def of(self, path: str, lines: list[str], end: int = NEWEST) -> list[Owner | None]:
        """Of `lines`, which are the text that the file at `path` has just before change `end`."""
        return self.replay(path, end).owners_of(lines)

    def replay(self, path: str, end: int = NEWEST) -> Replayed:
        store = self._store
        changes = [c for c in self._trail.history(self._trail.stays(path, end)) if not c.data]
        claims = store.changes.claims(changes)
        stands = {change.id for change in standing.not_undone(store, changes)}
        # The disk and each buffer have their own line of versions. Text that crosses keeps its owners.
        disk = Owners[Owner](lambda owner: owner.undone, path)
        buffers: dict[str, Owners[Owner]] = {}
        at: dict[str, Entry] = {}
        replaced: set[tuple[int, Entry]] = set()
        for change in changes:
            if not change.after.known:
                continue
            if change.holder and change.holder not in buffers:
                buffers[change.holder] = disk.fork()
            owners = buffers[change.holder] if change.holder else disk
            if at.get(change.holder) != change.before:
                owners.bring_back(self._lines(change.before))
            others = [other for other in (disk, *buffers.values()) if other is not owners]
            new, donors = self._lines(change.after), partial(self._donors, change)
            if claimed := claims.get(change.id):
                turn = claimed[-1].turn
                owner = Owner(turn, standing.is_doubtful(claimed, self._open_turns), change.id not in stands)
                # An agent that writes an old line again has written it, unless it only put it aside.
                may_return = (turn, change.after) in replaced or self._took_a_stash(change)
                owners.edit(new, owner, others, donors, may_return=may_return)
                replaced.add((turn, change.before))
            elif change.author is Author.RESTORE:
                owners.bring_back(new, donors)
            else:
                owners.edit(new, None, others, donors, may_return=True)
            at[change.holder] = change.after
            if change.after.kind is Kind.CLEAN:
                del buffers[change.holder], at[change.holder]
        return Replayed(disk, list(buffers.values()))

    def _donors(self, change: Change, added: set[str]) -> Iterator[Donor[Owner]]:
        """The files that lost some of the lines which a change added, at the same time."""
        if change.holder or self._depth >= _MAX_MOVES:
            return
        for other in self._store.changes.shrunk_with(change):
            if self._trail.rename_of(other):
                continue
            old = self._lines(other.before)
            if len(added.intersection(old)) > 1:
                yield Donor(Edit(old, self._lines(other.after)), partial(self._before, other))

    def _owners_before(self, change: Change) -> Sequence[Owner | None]:
        self._depth += 1
        owners = self.of(change.path, self._lines(change.before), change.id)
        self._depth -= 1
        return owners

    def _took_a_stash(self, change: Change) -> bool:
        moves = self._store.git_refs.between(change.snapshot - 1, change.snapshot)
        return any(move.name.startswith(STASH) and not move.new for move in moves)

    def _lines(self, entry: Entry) -> list[str]:
        return bare_lines(self._trail.draft.text(entry) or "")
