"""The numbered hunks of a change to one file, as diffs show them and `revert` takes them."""

from collections.abc import Collection

from hutch_ls.results import Hunk
from hutch_ls.text.diff import Run, bare_lines, changed_runs, split_lines
from hutch_ls.text.encoding import decode, lossless_codec


def line_runs(old: bytes, new: bytes) -> list[Run]:
    """Hunk 1 first. Binary data has none."""
    codec = lossless_codec(old, new)
    return changed_runs(split_lines(old.decode(codec)), split_lines(new.decode(codec))) if codec else []


def hunks_between(old: bytes, new: bytes) -> list[Hunk]:
    from hutch_ls.text.words import WordDiffer  # Only a diff that is shown needs the import.

    old_lines, new_lines = bare_lines(decode(old) or ""), bare_lines(decode(new) or "")
    differ = WordDiffer()
    hunks = []
    for number, run in enumerate(line_runs(old, new), 1):
        removed, added = old_lines[run.start : run.end], new_lines[run.new_start : run.new_end]
        words = differ.changed_words(removed, run.start + 1, added, run.new_start + 1)
        hunks.append(Hunk(number, run.start + 1, removed, run.new_start + 1, added, *words))
    return hunks


def without_hunks(old: bytes, new: bytes, numbers: Collection[int]) -> bytes:
    """`new`, with those hunks taken back."""
    codec = lossless_codec(old, new) or "latin-1"
    old_lines, lines = split_lines(old.decode(codec)), split_lines(new.decode(codec))
    for number, run in reversed(list(enumerate(line_runs(old, new), 1))):
        if number in numbers:
            lines[run.new_start : run.new_end] = old_lines[run.start : run.end]
    return "".join(lines).encode(codec)
