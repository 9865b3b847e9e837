"""The numbered hunks of a change to one file, as diffs show them and `revert` takes them."""

from collections.abc import Collection

from hutch_ls.text.diff import Run, changed_runs, split_lines
from hutch_ls.text.encoding import lossless_codec


def line_runs(old: bytes, new: bytes) -> list[Run]:
    """Hunk 1 first. Binary data has none."""
    codec = lossless_codec(old, new)
    return changed_runs(split_lines(old.decode(codec)), split_lines(new.decode(codec))) if codec else []


def without_hunks(old: bytes, new: bytes, numbers: Collection[int]) -> bytes:
    """`new`, with those hunks taken back."""
    codec = lossless_codec(old, new) or "latin-1"
    old_lines, lines = split_lines(old.decode(codec)), split_lines(new.decode(codec))
    for number, run in reversed(list(enumerate(line_runs(old, new), 1))):
        if number in numbers:
            lines[run.new_start : run.new_end] = old_lines[run.start : run.end]
    return "".join(lines).encode(codec)
