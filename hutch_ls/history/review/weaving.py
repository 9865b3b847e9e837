"""Works one edit into a weave. For each stretch of changed lines, the first rule that fits decides:

1. The person made it just what it once was (a stash, an editor's undo): all is as it was then.
2. A line comes back that an agent had removed: it is the same line, so the two changes cancel.
3. A line takes another's place. If the person wrote it, the agent's work on that place is no longer pending.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from hutch_ls.history.review.weave import Cell, Event, Verdicts
from hutch_ls.text.code.matching import gaps
from hutch_ls.text.diff import Run, changed_runs

_EDITS_TRIED = 8
_LINES_IN_AN_EDIT = 1 << 32


@dataclass
class Edit:
    verdicts: Verdicts
    number: int
    offset: int = 0
    """Added to its line numbers, to tell a file's name and mode from its text."""
    takes_over: bool = False
    """The person replaced the file as a whole, so nothing of it stays pending."""
    credits: Mapping[Run, Event] = field(default_factory=dict)
    """Runs that only carry an earlier event's work."""

    def apply(self, cells: Sequence[Cell], lines: Sequence[bytes], runs: Sequence[Run]) -> list[Cell]:
        """`runs` lead from the lines that are there to `lines`."""
        there = [-1, *(at for at, cell in enumerate(cells) if self.verdicts.is_there(cell)), len(cells)]
        woven: list[Cell] = []
        done = 0
        for number, run in enumerate(runs, 1):
            start, end = max(done, there[run.start] + 1), there[run.end + 1]
            woven += cells[done:start]
            beside = (
                cells[there[run.start]] if run.start else None,
                cells[end] if end < len(cells) else None,
            )
            stretch = _Stretch(self, number, run, list(cells[start:end]), lines[run.new_start : run.new_end])
            woven += stretch.woven(*(bool(cell and self.verdicts.pending(cell)) for cell in beside))
            done = end
        woven += cells[done:]
        return list(map(self._given_up, woven)) if self.takes_over else woven

    def back_to(self, cells: Sequence[Cell], lines: Sequence[bytes], edit: int) -> list[Cell] | None:
        """The cells as they were before an earlier edit, if that gives `lines`."""
        then = [self.verdicts.is_there(cell, edit) for cell in cells]
        if [cell.text for cell, was_there in zip(cells, then, strict=True) if was_there] != list(lines):
            return None
        if self.number not in self.verdicts.turns:
            event = Event(self.number, 0, 0, self.number, edit)
            return [_with(c, event) if c.events and c.events[-1].edit >= edit else c for c in cells]
        # An agent that puts old text back has made a change like any other.
        woven, old, new = [], 0, 0
        for cell, will_be in zip(cells, then, strict=True):
            is_there = self.verdicts.is_there(cell)
            old, new = old + is_there, new + will_be
            woven.append(cell if is_there == will_be else _with(cell, self.event(new if will_be else -old)))
        return woven

    def event(self, line: int, run: int = 0) -> Event:
        return Event(self.number, line + self.offset * (1 if line > 0 else -1), run, self.number)

    def _given_up(self, cell: Cell) -> Cell:
        is_missed = self.verdicts.is_in_kept_text(cell) and not self.verdicts.is_there(cell)
        return _with(cell, self.event(-_LINES_IN_AN_EDIT)) if is_missed else cell


class _Stretch:
    """The cells between two lines that stay: those that the edit removes, and those gone already."""

    def __init__(self, edit: Edit, number: int, run: Run, cells: list[Cell], lines: Sequence[bytes]) -> None:
        self._edit, self._verdicts, self._number, self._run = edit, edit.verdicts, number, run
        self._cells, self._lines = cells, lines
        self._source = edit.credits.get(run)
        self._is_by_hand = edit.number not in edit.verdicts.turns and self._source is None
        self._going = [at for at, cell in enumerate(cells) if edit.verdicts.is_there(cell)]
        self._missed = [
            at
            for at, cell in enumerate(cells)
            if cell.events and edit.verdicts.is_in_kept_text(cell) and not edit.verdicts.is_there(cell)
        ]

    def woven(self, follows_a_hunk: bool, leads_to_a_hunk: bool) -> list[Cell]:
        if self._is_by_hand and (earlier := self._as_it_once_was()) is not None:
            return earlier
        cells, returning = self._cells, self._returning()
        if self._is_by_hand:
            self._take_over(set(returning.values()), is_whole=not (follows_a_hunk or leads_to_a_hunk))
        for old, at in enumerate(self._going, self._run.start + 1):
            cells[at] = _with(cells[at], self._event(-old))
        places = dict(sorted({**self._replacing(returning), **returning}.items()))
        going, woven = set(self._going), list[Cell]()
        at = line = 0
        for next_line, place in (*places.items(), (len(self._lines), len(cells))):
            # New lines stand where lines went. Where none did, they must not part a hunk's two sides.
            is_in_hunk = self._is_rewritten(place) if place < len(cells) else leads_to_a_hunk
            last = max(going.intersection(range(at, place)), default=at - 1 if is_in_hunk else place - 1)
            woven += [
                *cells[at : last + 1],
                *map(self._added, range(line, next_line)),
                *cells[last + 1 : place],
            ]
            if next_line in returning:
                woven.append(_with(cells[place], self._event(self._run.new_start + next_line + 1)))
            elif next_line in places:
                slot = (
                    cells[place].slot
                    or self._edit.number * _LINES_IN_AN_EDIT + self._run.new_start + next_line
                )
                woven += [cell._replace(slot=slot) for cell in (cells[place], self._added(next_line))]
            at, line = place + 1, next_line + 1
        return woven

    def _as_it_once_was(self) -> list[Cell] | None:
        edits = sorted({event.edit for cell in self._cells for event in cell.events}, reverse=True)
        tried = (self._edit.back_to(self._cells, self._lines, edit) for edit in edits[:_EDITS_TRIED])
        is_telling = not self._lines or any(map(_has_words, self._lines))
        return next((cells for cells in tried if cells is not None), None) if is_telling else None

    def _returning(self) -> dict[int, int]:
        """For new lines, the cells that they bring back. A blank line or a brace alone proves nothing."""
        if self._source or not self._missed:
            return {}
        missed = [self._cells[at].text for at in self._missed]
        same = {
            run.new_start + step: self._missed[run.start + step]
            for run in gaps(changed_runs(missed, self._lines), len(missed), len(self._lines))
            for step in range(run.end - run.start)
        }
        if len(same) == len(self._lines):
            return same
        return {line: at for line, at in same.items() if _has_words(self._lines[line])}

    def _replacing(self, returning: dict[int, int]) -> dict[int, int]:
        """For new lines, the cells whose place they take."""
        found = {}
        at = line = 0
        for next_line, place in (*returning.items(), (len(self._lines), len(self._cells))):
            going = [each for each in self._going if at <= each < place]
            for old, new in _pairs([self._cells[each].text for each in going], self._lines[line:next_line]):
                found[line + new] = going[old]
            at, line = place + 1, next_line + 1
        return found

    def _take_over(self, returning: set[int], is_whole: bool) -> None:
        rewritten = [self._cells[at] for at in self._going if self._verdicts.pending(self._cells[at])]
        slots = {cell.slot for cell in rewritten if cell.slot}
        takes_all = is_whole and rewritten and len(self._lines) > len(returning)
        for at in self._missed:
            if at not in returning and (takes_all or self._cells[at].slot in slots):
                self._cells[at] = _with(self._cells[at], self._event(-_LINES_IN_AN_EDIT))

    def _is_rewritten(self, at: int) -> bool:
        return any(event.edit < self._edit.number for event in self._cells[at].events)

    def _added(self, line: int) -> Cell:
        return Cell(self._lines[line], (self._event(self._run.new_start + line + 1),))

    def _event(self, line: int) -> Event:
        event = self._edit.event(line, self._number)
        if self._source is None:
            return event
        if keep := self._verdicts.kept.get(self._source.key):
            self._verdicts.kept[event.key] = keep
        return event._replace(run=self._source.run, credit=self._source.credit)


def _pairs(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[tuple[int, int]]:
    """Line by line if there are as many. Otherwise those that begin alike, and what is left between them."""
    runs = (
        changed_runs(*(list(map(_first_word, side)) for side in (old, new))) if len(old) != len(new) else []
    )
    even = [run for run in runs if run.end - run.start == run.new_end - run.new_start]
    for run in (*even, *gaps(runs, len(old), len(new))):
        yield from zip(range(run.start, run.end), range(run.new_start, run.new_end), strict=True)


def _first_word(line: bytes) -> bytes:
    return b"".join(line.split(None, 1)[:1])


def _has_words(line: bytes) -> bool:
    return any(map(str.isalnum, line.decode("latin-1")))


def _with(cell: Cell, event: Event) -> Cell:
    return cell._replace(events=(*cell.events, event))
