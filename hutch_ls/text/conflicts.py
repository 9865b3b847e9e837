"""Describing a conflict, given the text with all of it settled one way and the other."""

from hutch_ls.text.diff import changed_runs, moved_to, split_lines
from hutch_ls.text.encoding import line_end, lossless_codec
from hutch_ls.text.merge import Merged, split_bom


def conflict_lines(present: bytes, merged: Merged) -> list[tuple[int, int]]:
    """The first and last line, from 1, of each conflict in the present text. Empty for binary data."""
    codec = lossless_codec(present, *merged)
    if codec is None:
        return []
    now, ours, theirs = (split_lines(split_bom(data.decode(codec))[1]) for data in (present, *merged))
    shifts = changed_runs(ours, now)
    places = []
    for run in changed_runs(ours, theirs):
        last = max(1, min(moved_to(shifts, run.end), len(now)))
        places.append((max(1, last - max(0, run.end - run.start - 1)), last))
    return places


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
