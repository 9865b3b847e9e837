"""Every line that a file has had under review, in one order, each with the events that added and removed it.

A line is there now if its last event added it. It is in the kept text if that holds once the agents' unkept
events are left off the end. So after `a b c` became `a B c`, and you added `d`:

    line   events            kept text   now
    a                        yes         yes
    b      turn 1 removed    yes         no     the old side of a hunk
    B      turn 1 added      no          yes    its new side
    c                        yes         yes
    d      you added         yes         yes

To keep, reject or undo is to pass a verdict on events. No line moves, so taking a verdict back is exact.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

Key = tuple[int, int]
"""An event's `edit` and `line`."""
COMMITTED = -1
"""In place of a keep's number."""
_LATEST = 2**62


class Event(NamedTuple):
    edit: int
    """A ledger numbers its edits from 1."""
    line: int
    """The line's number after the edit if it was added; if it was removed, minus its number before."""
    run: int
    """Its hunk in the edit's own diff."""
    credit: int
    """The edit whose work it is. That is an earlier one where lines were only reformatted or moved."""
    back_to: int = 0
    """If set, it only puts the line as it was before that edit."""

    @property
    def key(self) -> Key:
        return self.edit, self.line


class Cell(NamedTuple):
    text: bytes
    events: tuple[Event, ...] = ()
    is_original: bool = False
    """It was there before any event."""
    slot: int = 0
    """Shared by a line and those that took its place."""


@dataclass
class Verdicts:
    turns: dict[int, int] = field(default_factory=dict)
    """The agents' edits, each with its turn; 0 if retention had dropped that."""
    undone: set[int] = field(default_factory=set)
    reverted_runs: set[tuple[int, int]] = field(default_factory=set)
    rejected: set[Key] = field(default_factory=set)
    kept: dict[Key, int] = field(default_factory=dict)
    """With the keep's number."""

    def copy(self) -> "Verdicts":
        return replace(self, **{name: value.copy() for name, value in vars(self).items()})

    def is_pending(self, event: Event) -> bool:
        return event.credit in self.turns and event[:2] not in self.kept

    def standing(self, cell: Cell, before: int = _LATEST) -> Iterator[Event]:
        """Newest first."""
        for event in reversed(cell.events):
            edit, line, run, credit, back_to = event
            if edit >= before or edit in self.undone or credit in self.undone:
                continue
            if back_to:
                before = back_to
            elif (edit, line) not in self.rejected and (credit, run) not in self.reverted_runs:
                yield event

    def pending(self, cell: Cell) -> list[Event]:
        """The agents' unkept events that nothing else has followed, newest first."""
        found = []
        for event in self.standing(cell):
            if not self.is_pending(event):
                break
            found.append(event)
        return found

    def is_there(self, cell: Cell, before: int = _LATEST) -> bool:
        if cell.events:
            for event in self.standing(cell, before):
                return event.line > 0
        return cell.is_original

    def is_in_kept_text(self, cell: Cell) -> bool:
        if cell.events:
            for event in self.standing(cell):
                if not self.is_pending(event):
                    return event.line > 0
        return cell.is_original


class Region(NamedTuple):
    """What lies between two lines that are both kept and there. Starts count from 0."""

    old_start: int
    old: list[bytes]
    new_start: int
    new: list[bytes]
    events: list[list[Event]]
    """The pending ones, cell by cell."""


def present_lines(cells: Sequence[Cell], verdicts: Verdicts) -> list[bytes]:
    return [cell.text for cell in cells if verdicts.is_there(cell)]


def kept_lines(cells: Sequence[Cell], verdicts: Verdicts) -> list[bytes]:
    return [cell.text for cell in cells if verdicts.is_in_kept_text(cell)]


def regions(cells: Sequence[Cell], verdicts: Verdicts) -> list[Region]:
    """Those in which the two texts differ."""
    found: list[Region] = []
    region: Region | None = None
    old_at = new_at = 0
    for cell in cells:
        is_old, is_new = verdicts.is_in_kept_text(cell), verdicts.is_there(cell)
        if is_old and is_new:
            region = None
        elif events := verdicts.pending(cell):
            if region is None:
                found.append(region := Region(old_at, [], new_at, [], []))
            region.events.append(events)
            if is_old or is_new:
                (region.old if is_old else region.new).append(cell.text)
        old_at, new_at = old_at + is_old, new_at + is_new
    return [region for region in found if region.old != region.new]
