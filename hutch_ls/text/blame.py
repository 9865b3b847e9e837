"""Following each line's owner through the versions of a file."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import Generic, TypeVar

from hutch_ls.text.code.matching import reformatted
from hutch_ls.text.diff import Run, changed_runs

_Owner = TypeVar("_Owner")


class Owners(Generic[_Owner]):
    """Starts as an empty file. None owns the lines that no turn wrote."""

    def __init__(self, is_undone: Callable[[_Owner], bool], path: str = "") -> None:
        self._is_undone = is_undone
        self._path = path
        self.lines: Sequence[str] = []
        self.owners: list[_Owner | None] = []
        self._removed_runs: dict[tuple[str, ...], list[_Owner | None]] = {}
        self._removed_lines: dict[str, _Owner | None] = {}

    def fork(self) -> "Owners[_Owner]":
        """Another line of versions from here, as a buffer is. The two share what they have removed."""
        fork = copy(self)
        fork.owners = list(self.owners)
        return fork

    def edit(
        self, lines: Sequence[str], owner: _Owner | None, sources: "Sequence[Owners[_Owner]]" = ()
    ) -> None:
        """New lines are `owner`'s, unless they are only reformatted, or a source has them in that place."""
        inherited = [owner] * len(lines)
        for source in sources:
            inherited = source._carried(lines, changed_runs(source.lines, lines), inherited)
        runs = changed_runs(self.lines, lines)
        owners = self._carried(lines, runs, inherited)
        self._remember_removed(runs)
        self.lines, self.owners = lines, owners

    def bring_back(self, lines: Sequence[str]) -> None:
        """As a restore does: lines that return belong to whoever had them when they went."""

        def former_owners(run: Run) -> list[_Owner | None]:
            added = tuple(lines[run.new_start : run.new_end])
            return self._removed_runs.get(added) or [self._removed_lines.get(line) for line in added]

        runs = changed_runs(self.lines, lines)
        self._remember_removed(runs)
        for run in reversed(runs):
            self.owners[run.start : run.end] = former_owners(run)
        self.lines = lines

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
            for line, owner, is_undone in zip(gone, owners, undone, strict=True):
                if not is_undone or line not in self._removed_lines:
                    self._removed_lines[line] = owner
