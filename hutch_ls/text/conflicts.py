"""Describing a conflict, given the text with all of it settled one way and the other."""

from hutch_ls.model.plans import Sides
from hutch_ls.text.diff import bare_lines, changed_runs, moved_to, split_lines
from hutch_ls.text.encoding import decode, line_end, lossless_codec
from hutch_ls.text.merge import Merged, split_bom


def conflict_lines(present: bytes, merged: Merged) -> list[tuple[int, int]]:
    """The first and last line, from 1, of each conflict in the present text. Empty for binary data."""
    return [(side.line, side.line + max(0, len(side.now) - 1)) for side in conflict_sides(present, merged)]


def conflict_sides(present: bytes, merged: Merged) -> list[Sides]:
    now, ours, theirs = map(decode, (present, *merged))
    if now is None or ours is None or theirs is None or lossless_codec(*merged) is None:
        return []
    lines, our_lines, their_lines = map(bare_lines, (now, ours, theirs))
    shifts = changed_runs(our_lines, lines)
    sides = []
    for start, end, new_start, new_end in changed_runs(split_lines(ours), split_lines(theirs)):
        last = min(moved_to(shifts, end), len(lines))
        first = max(1, last - max(0, end - start - 1))
        sides.append(Sides(first, our_lines[start:end], their_lines[new_start:new_end]))
    return sides


def new_lines(old: bytes, new: bytes) -> list[str]:
    olds, news = (bare_lines(decode(data) or "") for data in (old, new))
    return [line for run in changed_runs(olds, news) for line in news[run.new_start : run.new_end]]


def same_but_for_whitespace(one: bytes, other: bytes) -> bool:
    return lossless_codec(one, other) is not None and b"".join(one.split()) == b"".join(other.split())


def with_markers(merged: Merged, names: tuple[str, str] = ("now", "restored")) -> bytes | None:
    """None for binary data."""
    codec = lossless_codec(*merged)
    if codec is None:
        return None
    (bom, our_text), (_, their_text) = (split_bom(data.decode(codec)) for data in merged)
    ours, theirs = split_lines(our_text), split_lines(their_text)
    newline = line_end(our_text if "\n" in our_text else their_text)

    def ended(lines: list[str]) -> list[str]:
        return [line if line.endswith("\n") else line + newline for line in lines]

    marked = [bom]
    at = 0
    for run in changed_runs(ours, theirs):
        marked += ours[at : run.start]
        marked += ended([f"<<<<<<< {names[0]}", *ours[run.start : run.end], "======="])
        marked += ended([*theirs[run.new_start : run.new_end], f">>>>>>> {names[1]}"])
        at = run.end
    return "".join(marked + ours[at:]).encode(codec)
