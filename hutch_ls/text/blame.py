"""Following each line's owner through the versions of a file."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from hutch_ls.text.diff import changed_runs

_Owner = TypeVar("_Owner")


class Owners(Generic[_Owner]):
    """Starts as an empty file. None owns the lines that no turn wrote."""

    def __init__(self) -> None:
        self.lines: Sequence[str] = []
        self.owners: list[_Owner | None] = []
        self._removed_runs: dict[tuple[str, ...], list[_Owner | None]] = {}
        self._removed_lines: dict[str, _Owner | None] = {}

    def edit(self, lines: Sequence[str], owner: _Owner | None) -> None:
        self._advance(lines, lambda added: [owner] * len(added))

    def bring_back(self, lines: Sequence[str]) -> None:
        """As a restore does: lines that return belong to whoever had them when they went."""
        self._advance(
            lines,
            lambda added: self._removed_runs.get(tuple(added)) or [self._removed_lines.get(x) for x in added],
        )

    def _advance(self, lines: Sequence[str], own: Callable[[Sequence[str]], list[_Owner | None]]) -> None:
        if lines == self.lines:
            return
        runs = changed_runs(self.lines, lines)
        for run in runs:
            gone, owners = self.lines[run.start : run.end], self.owners[run.start : run.end]
            self._removed_runs[tuple(gone)] = owners
            self._removed_lines.update(zip(gone, owners, strict=True))
        for run in reversed(runs):
            self.owners[run.start : run.end] = own(lines[run.new_start : run.new_end])
        self.lines = lines
