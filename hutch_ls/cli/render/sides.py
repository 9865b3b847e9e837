"""The sides of a conflict, for a terminal."""

from collections.abc import Iterator

from hutch_ls.cli.render.hunks import source
from hutch_ls.cli.render.output import paint
from hutch_ls.model.plans import Conflict

_LONGEST_LINE = 300
_MAX_SIDES = 5
_MAX_SIDE_LINES = 6


def sides_lines(conflict: Conflict) -> Iterator[str]:
    """Both sides of a file's first conflicts, and what merging their words would give."""
    shown = []
    for sides in conflict.sides[:_MAX_SIDES]:
        shown += [(f"now, line {sides.line}", "bad", sides.now), ("restored", "good", sides.restored)]
    if conflict.word_merge:
        shown.append(("by words", "name", conflict.word_merge))
    for label, look, lines in shown:
        texts = [
            source(line[:_LONGEST_LINE] + "…" * (len(line) > _LONGEST_LINE), look)
            for line in lines[:_MAX_SIDE_LINES]
        ] or [paint("(nothing)", "faint")]
        if len(lines) > _MAX_SIDE_LINES:
            texts.append(paint(f"and {len(lines) - _MAX_SIDE_LINES:,} more", "faint"))
        for index, text in enumerate(texts):
            yield paint(f"    {'' if index else label:<14} │ ", "faint") + text
