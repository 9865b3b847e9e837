"""Line diffs: anchor on lines that are unique to both sides, and align the gaps between them exactly."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import compress
from typing import NamedTuple

# Exact alignment takes a bit of memory for each pair of lines; this is about 32 MiB.
_MAX_PAIRS = 1 << 28
_LEAP = 64  # Lines compared at once.
_Match = tuple[int, int, int]  # Old start, new start, length.


class Run(NamedTuple):
    """Old lines `start` up to `end` became new lines `new_start` up to `new_end`, counting from 0."""

    start: int
    end: int
    new_start: int
    new_end: int


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Only LF ends a line, as in git."""
    *lines, last = text.split("\n")
    lines = [line + "\n" for line in lines]
    if last:
        lines.append(last)
    return lines


def bare_lines(text: str) -> list[str]:
    """The lines of `split_lines`, without their ends."""
    lines = (text.replace("\r\n", "\n") if "\r" in text else text).split("\n")
    return lines if lines[-1] else lines[:-1]


def changed_runs(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Run]:
    matches: list[_Match] = []
    gaps = [(Run(0, len(old), 0, len(new)), 0)]
    while gaps:
        gap, depth = gaps.pop()
        gap = _trim(old, new, gap, matches)
        if gap.start < gap.end and gap.new_start < gap.new_end:
            if depth == 0 and (sides := _around_long_match(old, new, gap, matches)):
                gaps += [(side, 0) for side in sides]
            else:
                gaps += [(smaller, depth + 1) for smaller in _align(old, new, gap, depth, matches)]
    return _slide_down(old, new, _between(sorted(matches), Run(0, len(old), 0, len(new))))


def moved_to(runs: Sequence[Run], line: int) -> int:
    """Where the gap just before old line `line` is in the new text."""
    index = bisect_left(runs, (line,)) - 1
    if index < 0:
        return line
    run = runs[index]
    return run.new_end + line - run.end if line >= run.end else run.new_start


def _trim(old: Sequence[Hashable], new: Sequence[Hashable], gap: Run, matches: list[_Match]) -> Run:
    start, end, new_start, new_end = gap
    while min(end - start, new_end - new_start) >= _LEAP and _is_same(old, new, start, new_start):
        start, new_start = start + _LEAP, new_start + _LEAP
    while start < end and new_start < new_end and old[start] == new[new_start]:
        start, new_start = start + 1, new_start + 1
    while min(end - start, new_end - new_start) >= _LEAP and _is_same(old, new, end - _LEAP, new_end - _LEAP):
        end, new_end = end - _LEAP, new_end - _LEAP
    while start < end and new_start < new_end and old[end - 1] == new[new_end - 1]:
        end, new_end = end - 1, new_end - 1
    if start > gap.start:
        matches.append((gap.start, gap.new_start, start - gap.start))
    if end < gap.end:
        matches.append((end, new_end, gap.end - end))
    return Run(start, end, new_start, new_end)


def _is_same(old: Sequence[Hashable], new: Sequence[Hashable], start: int, new_start: int) -> bool:
    return old[start : start + _LEAP] == new[new_start : new_start + _LEAP]


def _around_long_match(
    old: Sequence[Hashable], new: Sequence[Hashable], gap: Run, matches: list[_Match]
) -> list[Run]:
    """What lies before and after, if most of both sides is one match. Finding that out hashes no line."""
    start, end, new_start, new_end = gap
    if end - start < 2 * _LEAP:
        return []
    olds, news = old[start:end], new[new_start:new_end]
    middle = (start + end) // 2
    for at in range(middle, middle + 4):
        if olds.count(old[at]) == news.count(old[at]) == 1:
            new_at = new_start + news.index(old[at])
            found: list[_Match] = []
            before = _trim(old, new, Run(start, at, new_start, new_at), found)
            after = _trim(old, new, Run(at, end, new_at, new_end), found)
            if 2 * (after.start - before.end) > max(len(olds), len(news)):
                matches += found
                return [before, after]
            break
    return []


def _align(
    old: Sequence[Hashable], new: Sequence[Hashable], gap: Run, depth: int, matches: list[_Match]
) -> list[Run]:
    """Match what can be matched in a gap, and return the smaller gaps that need more work."""
    olds, news = old[gap.start : gap.end], new[gap.new_start : gap.new_end]
    shared = set(olds).intersection(news)
    if not shared:
        return []
    if depth == 0 and (plain := _without_reordering(olds, news, shared, gap)):
        matches += plain
        return []
    too_large = len(olds) * len(news) > _MAX_PAIRS
    if (depth == 0 or (too_large and depth < 8)) and (anchors := _anchors(olds, news, gap)):
        matches += anchors
        return _between(anchors, gap)
    if too_large:
        middle, new_middle = (gap.start + gap.end) // 2, (gap.new_start + gap.new_end) // 2
        return [
            Run(gap.start, middle, gap.new_start, new_middle),
            Run(middle, gap.end, new_middle, gap.new_end),
        ]
    from rapidfuzz.distance import Indel  # Slow to import, and most diffs never get here.

    ids: dict[Hashable, int] = {}
    numbered = [[ids.setdefault(line, len(ids)) for line in side] for side in (olds, news)]
    for tag, start, end, new_start, _ in Indel.opcodes(numbered[0], numbered[1]).as_list():
        if tag == "equal":
            matches.append((gap.start + start, gap.new_start + new_start, end - start))
    return []


def _without_reordering(
    olds: Sequence[Hashable], news: Sequence[Hashable], shared: set[Hashable], gap: Run
) -> list[_Match]:
    """The matches, if the two sides differ only in lines that the other lacks. That is quick to find out."""
    old_flags, new_flags = (bytes(map(shared.__contains__, side)) for side in (olds, news))
    if list(compress(olds, old_flags)) != list(compress(news, new_flags)):
        return []
    matches = []
    at, new_at = old_flags.find(1), new_flags.find(1)
    old_flags, new_flags = old_flags + b"\0", new_flags + b"\0"
    while at >= 0:
        length = min(old_flags.find(0, at) - at, new_flags.find(0, new_at) - new_at)
        matches.append((gap.start + at, gap.new_start + new_at, length))
        at, new_at = old_flags.find(1, at + length), new_flags.find(1, new_at + length)
    return matches


def _anchors(olds: Sequence[Hashable], news: Sequence[Hashable], gap: Run) -> list[_Match]:
    """The longest in-order series of lines that each side has exactly once."""
    old_counts, new_counts = Counter(olds), Counter(news)
    places = {line: at for at, line in enumerate(news, gap.new_start) if new_counts[line] == 1}
    pairs = [
        (at, places[line])
        for at, line in enumerate(olds, gap.start)
        if line in places and old_counts[line] == 1
    ]
    tops: list[int] = []
    heights = []
    for _, new_at in pairs:
        height = len(tops) if not tops or new_at > tops[-1] else bisect_left(tops, new_at)
        tops[height : height + 1] = (new_at,)
        heights.append(height)
    series: list[_Match] = []
    wanted = len(tops) - 1
    for (at, new_at), height in zip(reversed(pairs), reversed(heights), strict=True):
        if height == wanted:
            wanted -= 1
            joins = series and series[-1][0] == at + 1 and series[-1][1] == new_at + 1
            series.append((at, new_at, series.pop()[2] + 1 if joins else 1))
    return series[::-1]


def _between(matches: Sequence[_Match], whole: Run) -> list[Run]:
    runs = []
    at, new_at = whole.start, whole.new_start
    for start, new_start, length in (*matches, (whole.end, whole.new_end, 0)):
        if start > at or new_start > new_at:
            runs.append(Run(at, start, new_at, new_start))
        at, new_at = start + length, new_start + length
    return runs


def _slide_down(old: Sequence[Hashable], new: Sequence[Hashable], runs: list[Run]) -> list[Run]:
    """Among repeated lines an insertion or deletion has several places; two diffs must pick the same."""
    slid: list[Run] = []
    for index, (start, end, new_start, new_end) in enumerate(runs):
        if slid and slid[-1].end == start:
            start, _, new_start, _ = slid.pop()
        limit = runs[index + 1].start if index + 1 < len(runs) else len(old)
        while end < limit and (
            (start == end and new[new_start] == new[new_end])
            or (new_start == new_end and old[start] == old[end])
        ):
            start, end, new_start, new_end = start + 1, end + 1, new_start + 1, new_end + 1
        slid.append(Run(start, end, new_start, new_end))
    return slid
