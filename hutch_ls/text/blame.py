"""Following each line's owner through the versions of a file."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from typing import Generic, NamedTuple, TypeVar

from hutch_ls.text.code.matching import reformatted
from hutch_ls.text.diff import Run, changed_runs
from hutch_ls.text.moves import Arrivals, Edit, has_words, is_telling

_Owner = TypeVar("_Owner")


class Donor(NamedTuple, Generic[_Owner]):
    """Another file, from which blocks may have been moved."""

    edit: Edit
    owners: Callable[[], Sequence[_Owner | None]]
    """Of its old lines."""


Donors = Callable[[set[str]], Iterable[Donor[_Owner]]]
"""Is given the lines that were added."""


class _Removal(NamedTuple):
    lines: tuple[str, ...]
    above: Sequence[str]
    below: Sequence[str]


class Owners(Generic[_Owner]):
    """Starts as an empty file. None owns the lines that no turn wrote."""

    def __init__(self, is_undone: Callable[[_Owner], bool], path: str = "") -> None:
        self._is_undone = is_undone
        self._path = path
        self.lines: Sequence[str] = []
        self.owners: list[_Owner | None] = []
        self._removed_runs: dict[tuple[str, ...], list[_Owner | None]] = {}
        self._removed_lines: dict[str, _Owner | None] = {}
        self._removals: dict[str, _Removal] = {}
        """The newest that began with each line."""

    def fork(self) -> "Owners[_Owner]":
        """Another line of versions from here, as a buffer is. The two share what they have removed."""
        fork = copy(self)
        fork.owners = list(self.owners)
        return fork

    def copy(self) -> "Owners[_Owner]":
        """One that shares nothing that an edit changes."""
        other = self.fork()
        other._removed_runs, other._removals = dict(self._removed_runs), dict(self._removals)
        other._removed_lines = dict(self._removed_lines)
        return other

    @property
    def size(self) -> int:
        """Of the text that it holds."""
        return sum(map(len, self.lines)) + sum(len(line) for run in self._removed_runs for line in run)

    def edit(
        self,
        lines: Sequence[str],
        owner: _Owner | None,
        sources: "Sequence[Owners[_Owner]]" = (),
        donors: Donors[_Owner] | None = None,
        *,
        may_return: bool = False,
    ) -> None:
        """New lines are `owner`'s, unless they are only moved or reformatted, or a source has them there.

        If they `may_return`, as after a visit to another branch, lines that come back are as they were.
        """
        runs, inherited = changed_runs(self.lines, lines), [owner] * len(lines)
        if may_return:
            self._note_returns(lines, runs, inherited)
        self._note_moves(Edit(self.lines, lines, runs), donors, inherited)
        for source in sources:
            inherited = source._carried(lines, changed_runs(source.lines, lines), inherited)
        owners = self._carried(lines, runs, inherited)
        self._remember_removed(runs)
        self.lines, self.owners = lines, owners

    def bring_back(self, lines: Sequence[str], donors: Donors[_Owner] | None = None) -> None:
        """As a restore does: lines that return belong to whoever had them when they went."""

        def former_owners(run: Run) -> list[_Owner | None]:
            added = tuple(lines[run.new_start : run.new_end])
            return self._removed_runs.get(added) or [self._removed_lines.get(line) for line in added]

        runs = changed_runs(self.lines, lines)
        self._remember_removed(runs)
        owners = list(self.owners)
        for run in reversed(runs):
            owners[run.start : run.end] = former_owners(run)
        self._note_moves(Edit(self.lines, lines, runs), donors, owners)
        self.lines, self.owners = lines, owners

    def _note_returns(self, lines: Sequence[str], runs: list[Run], owners: list[_Owner | None]) -> None:
        for run in runs:
            at = run.new_start
            while at < run.new_end:
                removal = self._removals.get(lines[at])
                end = at + len(removal.lines) if removal else at
                if removal and end <= run.new_end and tuple(lines[at:end]) == removal.lines:
                    is_in_place = lines[at - 1 : at] == removal.above or lines[end : end + 1] == removal.below
                    if is_in_place or is_telling(removal.lines):
                        owners[at:end] = self._removed_runs[removal.lines]
                        at = end - 1
                at += 1

    def _note_moves(self, edit: Edit, donors: Donors[_Owner] | None, owners: list[_Owner | None]) -> None:
        added = {
            line for run in edit.runs for line in edit.new[run.new_start : run.new_end] if has_words(line)
        }
        arrivals, own = Arrivals([edit]), Donor(edit, lambda: self.owners)
        for donor in (*(donors(added) if donors and len(added) > 1 else ()), own):
            for start, end, _, shift in arrivals.blocks_from(donor.edit):
                owners[start + shift : end + shift] = donor.owners()[start:end]

    def _carried(
        self, lines: Sequence[str], runs: list[Run], otherwise: list[_Owner | None]
    ) -> list[_Owner | None]:
        """The owners of `lines`: as here for what is here already, in whatever layout."""
        owners = list(self.owners)
        for run in reversed(runs):
            owners[run.start : run.end] = otherwise[run.new_start : run.new_end]
        changing_hands = [
            run
            for run in runs
            if len({*self.owners[run.start : run.end], *owners[run.new_start : run.new_end]}) > 1
        ]
        for start, end, new_start, new_end in reformatted(self.lines, lines, changing_hands, self._path):
            # A line that joins a turn's words and the person's is the turn's, as if it had edited that line.
            owner = next((each for each in reversed(self.owners[start:end]) if each is not None), None)
            owners[new_start:new_end] = [owner] * (new_end - new_start)
        return owners

    def _remember_removed(self, runs: list[Run]) -> None:
        for run in runs:
            gone, owners = self.lines[run.start : run.end], self.owners[run.start : run.end]
            # The same lines may have gone before, from an owner that still stands.
            undone = [owner is not None and self._is_undone(owner) for owner in owners]
            if not any(undone):
                self._removed_runs[tuple(gone)] = owners
                if gone:
                    around = self.lines[run.start - 1 : run.start], self.lines[run.end : run.end + 1]
                    self._removals[gone[0]] = _Removal(tuple(gone), *around)
            for line, owner, is_undone in zip(gone, owners, undone, strict=True):
                if not is_undone or line not in self._removed_lines:
                    self._removed_lines[line] = owner
