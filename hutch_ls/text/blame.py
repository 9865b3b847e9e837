"""Following each line's owner through the versions of a file."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import Generic, TypeVar

from hutch_ls.text.diff import Run, changed_runs

_Owner = TypeVar("_Owner")


class Owners(Generic[_Owner]):
    """Starts as an empty file. None owns the lines that no turn wrote."""

    def __init__(self, is_undone: Callable[[_Owner], bool]) -> None:
        self._is_undone = is_undone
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
        """New lines are `owner`'s, but for those that one of the `sources` already has in that place."""
        inherited = [owner] * len(lines)
        for source in sources:
            owners = list(source.owners)
            for run in reversed(changed_runs(source.lines, lines)):
                owners[run.start : run.end] = inherited[run.new_start : run.new_end]
            inherited = owners
        self._advance(lines, lambda run: inherited[run.new_start : run.new_end])

    def bring_back(self, lines: Sequence[str]) -> None:
        """As a restore does: lines that return belong to whoever had them when they went."""

        def former_owners(run: Run) -> list[_Owner | None]:
            added = tuple(lines[run.new_start : run.new_end])
            return self._removed_runs.get(added) or [self._removed_lines.get(line) for line in added]

        self._advance(lines, former_owners)

    def _advance(self, lines: Sequence[str], own: Callable[[Run], list[_Owner | None]]) -> None:
        runs = changed_runs(self.lines, lines)
        for run in runs:
            gone, owners = self.lines[run.start : run.end], self.owners[run.start : run.end]
            # The same lines may have gone before, from an owner that still stands.
            undone = [owner is not None and self._is_undone(owner) for owner in owners]
            if not any(undone):
                self._removed_runs[tuple(gone)] = owners
            for line, owner, is_undone in zip(gone, owners, undone, strict=True):
                if not is_undone or line not in self._removed_lines:
                    self._removed_lines[line] = owner
        for run in reversed(runs):
            self.owners[run.start : run.end] = own(run)
        self.lines = lines
