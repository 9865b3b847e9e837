"""Where each turn's hunks stand in a file's present text.

This runs after every pause in typing. So all that depends only on stored versions is remembered, and each
request diffs the text just once: against the newest turn's version, through which older hunks are carried.
"""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from hutch_ls.history import refs
from hutch_ls.history.context import Context
from hutch_ls.history.following.renamed import renamed_file
from hutch_ls.history.following.trail import Stay, Trail
from hutch_ls.history.following.unrecorded import recorded_name
from hutch_ls.history.memo import Memo, text_key
from hutch_ls.history.versions import standing
from hutch_ls.history.versions.draft import MAX_TEXT_BYTES, Draft
from hutch_ls.history.versions.merging import net_step
from hutch_ls.history.versions.summaries import summarise_restore, summarise_turn
from hutch_ls.model.diffs import Annotations, Hunk, PlacedHunk, Words
from hutch_ls.model.entries import Change, Entry, Step
from hutch_ls.store.store import Store
from hutch_ls.store.tables.turns import TurnRow
from hutch_ls.text.code.matching import reformatted
from hutch_ls.text.diff import Run, bare_lines, changed_runs, moved_to
from hutch_ls.text.encoding import as_decoded, decode
from hutch_ls.text.words import hunks_between

_T = TypeVar("_T")


def annotate(context: Context, path: str, text: str, only: int | None, limit: int) -> Annotations:
    path, result = context.relative(path), Annotations()
    if not context.has_store:
        return result
    with context.reading() as store:
        draft = Draft(store.contents)
        trail = Trail(store, draft)
        stays = trail.stays(recorded_name(context.root, trail, path))
        turns = [refs.find_part(store, only).turn] if only else _newest_turns(store, stays, limit)
        steps = []
        for turn in reversed(turns):
            changes = _changes_of(trail, turn.number, stays)
            if standing.not_undone(store, changes):
                result.turns.append(summarise_turn(turn))
                step = net_step(draft, changes)
                if (
                    step.before.known
                    and step.after.content
                    and max(step.before.size, step.after.size) <= MAX_TEXT_BYTES
                ):
                    steps.append((turn.number, step, standing.reverted_hunks(store, changes)))
        if steps:

            def place() -> list[PlacedHunk]:
                lines = bare_lines(text)
                lines = lines if text.isascii() else as_decoded(lines, draft.data(steps[0][1].after))
                return _place(_Versions(draft, context.memo), steps, lines, path)

            key = "placed", store.database.revision, path, only, limit, text_key(text), tuple(stays)
            placed = context.memo.recall(key, place, lambda hunks: sum(40 * len(h.old_lines) for h in hunks))
            result.hunks = [replace(hunk) for hunk in placed]
        redo = store.restores.redoable()[-1:]
        if redo and store.changes.touches(redo[0].post or 0, path):
            result.redo = summarise_restore(redo[0])
    return result


def _newest_turns(store: Store, stays: Sequence[Stay], limit: int) -> list[TurnRow]:
    """Oldest first."""
    turns: dict[int, TurnRow] = {}
    for stay in reversed(stays):
        for turn in reversed(store.turns.newest_at_path(stay.path, limit, stay.start, stay.end)):
            if len(turns) < limit:
                turns[turn.number] = turn
    return [turns[number] for number in sorted(turns)]


def _changes_of(trail: Trail, turn: int, stays: Sequence[Stay]) -> list[Change]:
    """Those that make the turn's diff of the file."""

    def changes_at(path: str) -> list[Change]:
        return [change for change in trail.store.changes.of_turn_at(turn, path) if not change.data]

    for stay in reversed(stays):
        changes = changes_at(stay.path)
        if any(stay.start <= change.id < stay.end for change in changes):
            renamed = renamed_file(trail, stay.path, changes_at) if stay.rename else None
            return renamed.changes if renamed else changes
    return []


class _Shift(NamedTuple):
    """How the lines of one version became those of a later one."""

    runs: list[Run]
    rewrapped: dict[int, range]
    """Where each line that a formatter changed is now."""

    @staticmethod
    def between(old: list[str], new: list[str], path: str) -> "_Shift":
        runs = changed_runs(old, new)
        rewrapped = {
            line: range(new_start, new_end)
            for start, end, new_start, new_end in reformatted(old, new, runs, path)
            for line in range(start, end)
            if new[new_start].strip()
        }
        return _Shift(runs, rewrapped)

    def gap(self, line: int) -> int:
        return self.rewrapped[line][0] if line in self.rewrapped else moved_to(self.runs, line)

    def lines(self, line: int) -> range:
        """What a line has become; nothing if it was edited."""
        if line in self.rewrapped:
            return self.rewrapped[line]
        index = bisect_left(self.runs, (line + 1,)) - 1
        if index >= 0 and line < self.runs[index].end:
            return range(0)
        below = moved_to(self.runs, line + 1)
        return range(below - 1, below)


class _Versions:
    """Facts about stored versions."""

    def __init__(self, draft: Draft, memo: Memo) -> None:
        self._draft = draft
        self._memo = memo

    def lines(self, entry: Entry) -> list[str]:
        return self._recall(entry.content, entry.size, lambda: self._read_lines(entry))

    def hunks(self, step: Step) -> list[Hunk]:
        def work_out() -> list[Hunk]:
            return hunks_between(self._draft.data(step.before), self._draft.data(step.after))

        return self._recall((step.before.content, step.after.content), step.after.size, work_out)

    def shift(self, old: Entry, new: Entry, path: str) -> _Shift:
        if old == new:
            return _Shift([], {})
        return self._recall(
            (old, new, path), 0, lambda: _Shift.between(self._read_lines(old), self.lines(new), path)
        )

    def _read_lines(self, entry: Entry) -> list[str]:
        return bare_lines(decode(self._draft.data(entry)) or "")

    def _recall(self, key: Hashable, weight: int, work_out: Callable[[], _T]) -> _T:
        return self._memo.recall(key, work_out, lambda _: weight)


def _place(
    versions: _Versions, steps: Sequence[tuple[int, Step, set[int]]], lines: list[str], path: str
) -> list[PlacedHunk]:
    """`steps` come newest first, each with its turn and the hunks that were reverted."""
    newest = steps[0][1].after
    since = _Shift.between(versions.lines(newest), lines, path)
    placed = []
    for turn, step, gone in steps:
        shifts = (versions.shift(step.after, newest, path), since)
        placed += [
            _place_hunk(turn, hunk, shifts, lines) for hunk in versions.hunks(step) if hunk.hunk not in gone
        ]
    return sorted(filter(None, placed), key=lambda hunk: hunk.line)


def _place_hunk(turn: int, hunk: Hunk, shifts: tuple[_Shift, _Shift], lines: list[str]) -> PlacedHunk | None:
    """None if nothing of the hunk is left in the text."""

    def moved(gap: int) -> int:
        return moved_to(shifts[1].runs, moved_to(shifts[0].runs, gap))

    first = hunk.new_start - 1
    if not hunk.new_lines:
        at = shifts[1].gap(shifts[0].gap(first))
        is_back = lines[at : at + len(hunk.old_lines)] == hunk.old_lines
        return None if is_back else PlacedHunk(turn, hunk.hunk, at + 1, 0, hunk.old_lines, [])
    # The gap below a line stays with that line, whatever is typed above it.
    below = {first + n + 1: (moved(first + n + 1), line) for n, line in enumerate(hunk.new_lines)}
    now = {old: new for old, (new, line) in below.items() if 0 < new <= len(lines) and lines[new - 1] == line}
    left = set(now.values())
    if shifts[0].rewrapped or shifts[1].rewrapped:
        own = range(first, first + len(hunk.new_lines))
        left.update(new + 1 for old in own for then in shifts[0].lines(old) for new in shifts[1].lines(then))
    if not left:
        return None
    words = [Words(now[word.line], word.start, word.end) for word in hunk.new_words if word.line in now]
    top, bottom = min(left), max(left)
    others = [line for line in range(top, bottom) if line not in left]
    return PlacedHunk(turn, hunk.hunk, top, bottom - top + 1, hunk.old_lines, words, others)
