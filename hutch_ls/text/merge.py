"""Three-way merge by lines. `ours` is the present text and `theirs` what a restore wants of `base`.

Changes to different lines merge, adjacent ones too. Nothing is matched fuzzily.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hutch_ls.text.diff import Run, changed_runs, split_lines
from hutch_ls.text.encoding import line_end, lossless_codec


class Merged(NamedTuple):
    """The result with each conflict settled one way and the other. They are equal if there is none."""

    ours: bytes
    theirs: bytes


def merge(base: bytes, ours: bytes, theirs: bytes) -> Merged:
    if ours in (base, theirs):
        return Merged(theirs, theirs)
    if base == theirs:
        return Merged(ours, ours)
    codec = lossless_codec(base, ours, theirs)
    if codec is None:
        return Merged(ours, theirs)
    # A BOM is merged apart, or it would make a change of whichever line comes first.
    boms, texts = zip(*(split_bom(data.decode(codec)) for data in (base, ours, theirs)), strict=True)
    bom = boms[2] if boms[1] == boms[0] else boms[1]
    return Merged(*((bom + text).encode(codec) for text in _merge_texts(*texts)))


def split_bom(text: str) -> tuple[str, str]:
    """For text in a `lossless_codec`."""
    bom = next((bom for bom in ("\ufeff", "\xef\xbb\xbf") if text.startswith(bom)), "")
    return bom, text[len(bom) :]


def merge_text(base: str, ours: str, theirs: str) -> str | None:
    """None on a conflict."""
    if ours in (base, theirs):
        return theirs
    kept, taken = _merge_texts(base, ours, theirs)
    return kept if kept == taken else None


def _merge_texts(base_text: str, our_text: str, their_text: str) -> tuple[str, str]:
    # A missing final newline is merged apart, or appending to such a file would change its last line.
    newline = line_end(our_text if "\n" in our_text else base_text + their_text)
    texts = (base_text, our_text, their_text)
    base_open, our_open, their_open = (bool(text) and not text.endswith("\n") for text in texts)
    base, ours, theirs = (
        split_lines(text if text.endswith("\n") or not text else text + newline) for text in texts
    )
    our_runs, their_runs = changed_runs(base, ours), changed_runs(base, theirs)
    we_wrote_the_end = our_open != base_open or any(
        run.new_start < run.new_end == len(ours) for run in our_runs
    )
    ends_open = our_open if we_wrote_the_end or (their_open == base_open and theirs) else their_open
    our_runs = _slide_clear(our_runs, ours, their_runs)
    their_runs = _slide_clear(their_runs, theirs, our_runs)

    kept: list[str] = []
    taken: list[str] = []
    at = 0
    for start, end, mine, other in _clusters(our_runs, their_runs):
        our_lines, their_lines = _apply(base, start, end, mine, ours), _apply(base, start, end, other, theirs)
        if not mine or not other:
            settled: list[str] | None = our_lines if mine else their_lines
        elif all(run.new_start == run.new_end for run in mine + other):
            settled = []
        else:
            settled = _settle(base[start:end], our_lines, their_lines)
        kept += base[at:start] + (our_lines if settled is None else settled)
        taken += base[at:start] + (their_lines if settled is None else settled)
        at = end
    return _join(kept + base[at:], ends_open, newline), _join(taken + base[at:], ends_open, newline)


def _join(lines: list[str], ends_open: bool, newline: str) -> str:
    text = "".join(lines)
    if not ends_open or not lines or lines[-1] == newline:
        return text
    return text.removesuffix(newline if text.endswith(newline) else "\n")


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


def _clusters(ours: list[Run], theirs: list[Run]) -> Iterator[tuple[int, int, list[Run], list[Run]]]:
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


def _apply(base: list[str], start: int, end: int, runs: list[Run], new: list[str]) -> list[str]:
    lines: list[str] = []
    for run in runs:
        lines += base[start : run.start] + new[run.new_start : run.new_end]
        start = run.end
    return lines + base[start:end]


def _settle(base: list[str], ours: list[str], theirs: list[str]) -> list[str] | None:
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
