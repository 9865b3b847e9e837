"""Three-way merge by lines. Changes to different lines merge, adjacent ones too. Nothing is fuzzy."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

from hutch_ls.text.diff import Run, changed_runs
from hutch_ls.text.skeleton import looks_reformatted

_T = TypeVar("_T")
_WORD = re.compile(r"""\d[\w.]*|[\w\x80-\U0010ffff]+|[-+*/%&|^<>=!:?~]+|[^\S\n]+|.|\n""")


class LineMerge:
    def __init__(self, base: list[str], ours: list[str], theirs: list[str]) -> None:
        self._base, self._ours, self._theirs = base, ours, theirs
        our_runs, their_runs = changed_runs(base, ours), changed_runs(base, theirs)
        self.we_wrote_the_end = any(run.new_start < run.new_end == len(ours) for run in our_runs)
        self._our_runs = _slide_clear(our_runs, ours, their_runs)
        their_runs = _slide_clear(their_runs, theirs, self._our_runs)
        self._their_runs = _not_yet_made(their_runs, theirs, self._our_runs, ours)

    def results(self, *, by_words: bool = False) -> tuple[str, str]:
        """With each conflict settled our way, and theirs."""
        base = self._base
        kept: list[str] = []
        taken: list[str] = []
        at = 0
        for start, end, mine, other in clusters(self._our_runs, self._their_runs):
            ours = applied(base, start, end, mine, self._ours)
            theirs = applied(base, start, end, other, self._theirs)
            if not mine or not other:
                settled: list[str] | None = ours if mine else theirs
            elif all(run.new_start == run.new_end for run in mine + other):
                settled = []
            else:
                settled = settle(base[start:end], ours, theirs)
            if settled is None and by_words:
                settled = _merge_words(base[start:end], ours, theirs)
            kept += base[at:start] + (ours if settled is None else settled)
            taken += base[at:start] + (theirs if settled is None else settled)
            at = end
        return "".join(kept + base[at:]), "".join(taken + base[at:])

    def looks_reformatted(self) -> bool:
        return any(looks_reformatted(self._base, self._ours, run) for run in self._our_runs) or any(
            looks_reformatted(self._base, self._theirs, run) for run in self._their_runs
        )

    def sides_touch(self) -> bool:
        """Whether no unchanged line stands between some change of ours and one of theirs."""
        edges = {edge for run in self._our_runs for edge in range(run.start, run.end + 1)}
        return any(not edges.isdisjoint(range(run.start, run.end + 1)) for run in self._their_runs)


def _not_yet_made(runs: list[Run], lines: list[str], our_runs: list[Run], ours: list[str]) -> list[Run]:
    """Without the insertions that we have made too, as part of an edit to the line beside them."""
    edits = [run for run in our_runs if run.start < run.end]
    above, below = ({run[edge]: ours[run.new_start : run.new_end] for run in edits} for edge in (1, 0))

    def is_made(run: Run) -> bool:
        added = lines[run.new_start : run.new_end]
        beside = (above.get(run.start, [])[-len(added) :], below.get(run.start, [])[: len(added)])
        return added in beside and any(map(str.isalnum, "".join(added)))

    return [run for run in runs if run.start < run.end or not is_made(run)]


def _merge_words(*versions: list[str]) -> list[str] | None:
    """None unless something that neither side changed stands between their changes."""
    base, ours, theirs = (_WORD.findall("".join(lines)) for lines in versions)
    edits = sorted(
        {
            (run.start, run.end, "".join(side[run.new_start : run.new_end]))
            for side in (ours, theirs)
            for run in changed_runs(base, side)
        }
    )
    if any(later[0] <= earlier[1] for earlier, later in pairwise(edits)):
        return None
    for start, end, words in reversed(edits):
        base[start:end] = [words]
    return ["".join(base)]


def _slide_clear(runs: list[Run], lines: Sequence[str], others: list[Run]) -> list[Run]:
    """Move an insertion up out of the other side's run, where that spells the same text."""
    inside = {at: other.start for other in others for at in range(other.start + 1, other.end)}
    slid: list[Run] = []
    for run in runs:
        top = inside.get(run.start)
        if run.start == run.end and top is not None and (not slid or slid[-1].end < top):
            by = run.start - top
            if lines[run.new_start - by : run.new_start] == lines[run.new_end - by : run.new_end]:
                run = Run(top, top, run.new_start - by, run.new_end - by)
        slid.append(run)
    return slid


def clusters(ours: list[Run], theirs: list[Run]) -> Iterator[tuple[int, int, list[Run], list[Run]]]:
    """Stretches of the base, each with the runs of both sides that overlap there."""
    runs = sorted([(run, 0) for run in ours] + [(run, 1) for run in theirs])
    index = 0
    while index < len(runs):
        start, end = runs[index][0][:2]
        sides: tuple[list[Run], list[Run]] = ([], [])
        while index < len(runs):
            run, side = runs[index]
            if run.start >= end and (run.start, run.end) != (start, end):
                break
            sides[side].append(run)
            end = max(end, run.end)
            index += 1
        yield start, end, *sides


def applied(base: list[_T], start: int, end: int, runs: list[Run], new: list[_T]) -> list[_T]:
    lines: list[_T] = []
    for run in runs:
        lines += base[start : run.start] + new[run.new_start : run.new_end]
        start = run.end
    return lines + base[start:end]


def settle(base: list[str], ours: list[str], theirs: list[str]) -> list[str] | None:
    if ours == theirs or _includes(base, ours, theirs):
        return ours
    return theirs if _includes(base, theirs, ours) else None


def _includes(base: list[str], whole: list[str], part: list[str]) -> bool:
    """Whether the edit from `base` to `whole` is the edit to `part` and then some more."""
    if _distance(base, whole) != _distance(base, part) + _distance(part, whole):
        return False
    # The distances are not always the shortest, so they can add up by chance.
    added = Counter(part) - Counter(base)
    if not added <= Counter(whole) - Counter(base):
        return False
    # A bare deletion lies on the way to any rewrite of the same lines, which proves nothing.
    return any(line.strip() for line in added)


def _distance(old: list[str], new: list[str]) -> int:
    return sum(run.end - run.start + run.new_end - run.new_start for run in changed_runs(old, new))
