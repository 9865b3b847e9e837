"""Carries changes along with the blocks of lines that someone has since moved.

A block has moved if it left its place and turned up in one other, in the same snapshot or the same turn.
The hunks inside it then become a change to its new place, as if they had been made there.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hutch_ls.history.following.trail import Trail
from hutch_ls.history.versions.draft import MAX_TEXT_BYTES, Draft
from hutch_ls.history.versions.merging import joined, take_back
from hutch_ls.model.entries import ABSENT, Change, Entry, Kind
from hutch_ls.text.diff import Run, bare_lines, split_lines
from hutch_ls.text.encoding import line_end
from hutch_ls.text.moves import Arrivals, Block, Edit, has_words


@dataclass
class Carried:
    staying: list[Change]
    """What is left to take back in the file itself."""
    moved: list[Change] = field(default_factory=list)
    """What is to be taken back where the blocks went, which may be the same file."""
    altered: list[str] = field(default_factory=list)
    """Where lines went that cannot be taken back, since their block did not stay whole."""


class _Splice(NamedTuple):
    start: int
    end: int
    lines: Sequence[str]


class Blocks:
    def __init__(self, trail: Trail, chosen: Collection[int]) -> None:
        """`chosen` are all the changes that are being taken back. Their own moves are not followed."""
        self._trail, self._draft, self._chosen = trail, trail.draft, chosen
        self._edits: dict[tuple[Entry, Entry], Edit] = {}
        self._arrivals: dict[int, tuple[list[Change], Arrivals]] = {}

    def carry(self, changes: Sequence[Change]) -> Carried | None:
        """Over the first move that took any of them. `changes` are of one file, under its present name."""
        if any(change.holder or not (change.before.known and change.after.known) for change in changes):
            return None
        path, wanted = changes[0].path, self._displaced_lines(changes)
        for move in self._trail.history(self._trail.stays(path)) if wanted else ():
            earlier = [change for change in changes if change.id < move.id]
            if not earlier or move.holder or move.data or move.id in self._chosen:
                continue
            edit = self._edit(move.before, move.after)
            if any(edit.old[at] in wanted for at in edit.removed) and (carried := self._over(move, earlier)):
                carried.staying += changes[len(earlier) :]
                if carried.moved or carried.altered:
                    return carried
        return None

    def receivers(self, change: Change) -> list[Change]:
        """The chosen changes that brought to other files what this one removed from its own."""
        if change.holder or change.data or not change.before.content:
            return []
        if rename := self._trail.rename_of(change):
            found = [rename.came]
        else:
            targets, arrivals = self._arrivals_with(change)
            found = [targets[b.target] for b in arrivals.blocks_from(self._edit(change.before, change.after))]
        return [each for each in found if each.id in self._chosen]

    def _displaced_lines(self, changes: Sequence[Change]) -> set[str]:
        """The lines of their hunks, and beside their deletions, that are no longer in place."""
        present = self._trail.store.present.state(changes[0].path)
        pairs = joined([(change.before, change.after) for change in changes])
        if len(pairs) == 1 and pairs[0][1] == present:
            return set()
        lines: set[str] = set()
        for before, after in pairs:
            own, gone = self._edit(before, after), self._edit(after, present).removed
            for run in own.runs:
                reach = run.new_start == run.new_end
                lines.update(
                    own.new[at] for at in range(run.new_start - reach, run.new_end + reach) if at in gone
                )
        return set(filter(has_words, lines))

    def _over(self, move: Change, changes: Sequence[Change]) -> Carried | None:
        targets, arrivals = self._arrivals_with(move)
        source = self._edit(move.before, move.after)
        blocks = [b for b in arrivals.blocks_from(source) if self._can_take(targets[b.target])]
        if not blocks:
            return None
        old, taken = take_back(
            self._draft, [(change.before, change.after) for change in changes], move.before, move.path
        )
        if old != taken:
            return None
        own, carried = self._edit(old, move.before), Carried([])
        here: list[_Splice] = []
        there: dict[int, list[_Splice]] = {}
        for hunk in own.runs:
            for splice in _parts(hunk, own, source):
                touched = [b for b in blocks if b.start <= splice.end and splice.start <= b.end]
                pieces = _within(splice, touched, own.new)
                if pieces is None:
                    carried.altered += [
                        self._trail.path_now(targets[b.target])
                        for b in touched
                        if max(b.start, splice.start) < min(b.end, splice.end)
                    ]
                    continue
                here.append(splice)
                for block, (start, end, lines) in pieces:
                    moved = _Splice(start + block.shift, end + block.shift, lines)
                    there.setdefault(block.target, []).append(moved)
        rest = changes[-1]._replace(before=old, after=self._spliced(move.before, here))
        # Nothing is left of a new file whose every line has moved on.
        is_spent = old == ABSENT == move.after and not rest.after.size
        carried.staying = [] if is_spent else [rest] if here else list(changes)
        for index, splices in there.items():
            target = targets[index]
            before = self._spliced(target.after, splices)
            carried.moved.append(target._replace(path=self._trail.path_now(target), before=before))
        return carried

    def _can_take(self, target: Change) -> bool:
        return target.id not in self._chosen and self._trail.route(target).deletion is None

    def _arrivals_with(self, move: Change) -> tuple[list[Change], Arrivals]:
        if move.snapshot not in self._arrivals:
            targets = [
                rename.as_edit if (rename := self._trail.rename_of(change)) else change
                for change in self._trail.together_with(move)
                if change.after.kind is Kind.FILE
            ]
            edits = [self._edit(target.before, target.after) for target in targets]
            self._arrivals[move.snapshot] = targets, Arrivals(edits)
        return self._arrivals[move.snapshot]

    def _edit(self, before: Entry, after: Entry) -> Edit:
        if (before, after) not in self._edits:
            sides = (bare_lines(_text(self._draft, side)) for side in (before, after))
            self._edits[before, after] = Edit(next(sides), next(sides))
        return self._edits[before, after]

    def _spliced(self, entry: Entry, splices: Sequence[_Splice]) -> Entry:
        text = _text(self._draft, entry)
        newline, is_open = line_end(text), not text.endswith("\n")
        lines = split_lines(text + newline * is_open)
        for start, end, old in sorted(splices, reverse=True):
            lines[start:end] = [line + newline for line in old]
        data = "".join(lines).removesuffix(newline * is_open).encode("latin-1")
        return self._draft.make(entry.kind, entry.mode, data)


def _text(draft: Draft, entry: Entry) -> str:
    """Byte for byte. What is no small text file has no lines."""
    data = draft.data(entry) if entry.kind is Kind.FILE and entry.size <= MAX_TEXT_BYTES else b""
    return "" if b"\0" in data else data.decode("latin-1")


def _parts(hunk: Run, own: Edit, source: Edit) -> list[_Splice]:
    """What takes a hunk back. Of one that only added lines, any stretch that left can go by itself."""
    whole = _Splice(hunk.new_start, hunk.new_end, own.old[hunk.start : hunk.end])
    if whole.lines or source.removed.issuperset(range(whole.start, whole.end)):
        return [whole]
    parts = (_Splice(max(run.start, whole.start), min(run.end, whole.end), ()) for run in source.runs)
    return [part for part in parts if part.start < part.end]


def _within(
    splice: _Splice, blocks: Sequence[Block], lines: Sequence[str]
) -> list[tuple[Block, _Splice]] | None:
    """The splice, shared out among the blocks. None if they do not hold all of it."""
    start, end, old = splice
    if not old:
        pieces = [(block, _Splice(max(start, block.start), min(end, block.end), ())) for block in blocks]
        held = {at for _, piece in pieces for at in range(piece.start, piece.end)}
        is_whole = held and all(at in held or not lines[at].strip() for at in range(start, end))
        return [each for each in pieces if each[1].start < each[1].end] if is_whole else None
    for block in blocks:
        if block.start <= start and end <= block.end and (start < end or _holds_gap(block, splice, lines)):
            return [(block, splice)]
    return None


def _holds_gap(block: Block, splice: _Splice, lines: Sequence[str]) -> bool:
    """Whether lines that were deleted belong to the block. At its edge, blank lines must say so."""
    above, below = (
        any(map(str.strip, lines[max(at, 0) : at + 1])) for at in (splice.start - 1, splice.start)
    )
    if splice.start == block.start:
        return below and not above and bool(splice.lines[-1].strip())
    if splice.start == block.end:
        return above and not below and bool(splice.lines[0].strip())
    return True
