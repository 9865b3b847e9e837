"""Finds the lines of two versions that hold the same tokens, however they are wrapped."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

from hutch_ls.text.code.lexing import CLOSERS, OPENERS
from hutch_ls.text.code.python import STATEMENT
from hutch_ls.text.code.reading import Row, keys_of, language_of, read_rows
from hutch_ls.text.diff import Run, changed_runs
from hutch_ls.text.skeleton import looks_reformatted, skeleton


def same_code(one: str, other: str, language: str | None) -> bool:
    """Whether the texts, whose lines end in LF, differ in layout at most."""
    if not language or skeleton(one) != skeleton(other):
        return False
    rows, other_rows = (read_rows(text.removesuffix("\n") + "\n", language) for text in (one, other))
    return rows is not None and other_rows is not None and keys_of(rows) == keys_of(other_rows)


def reformatted(old: Sequence[str], new: Sequence[str], runs: Sequence[Run], path: str) -> list[Run]:
    """The stretches of lines that differ only in layout. New blank lines come from the line below them.

    Nothing is lexed unless one of `runs`, which are the changed lines, looks like a formatter's work.
    """
    language = language_of(path)
    if not language or not any(looks_reformatted(old, new, run) for run in runs):
        return []
    olds, news = (read_rows("\n".join(lines) + "\n", language) for lines in (old, new))
    if olds is None or news is None:
        return []
    found = []
    for start, end, new_start, new_end in matching_rows(olds, news):
        row, new_row = olds[start], news[new_start]
        run = Run(row.start, olds[end - 1].end, new_row.start, news[new_end - 1].end)
        if row.text and new_row.blank and row.blank != new_row.blank:
            blank = row.start - row.blank.count("\n")
            found.append(
                Run(
                    blank, max(row.start, blank + 1), new_row.start - new_row.blank.count("\n"), new_row.start
                )
            )
        if old[run.start : run.end] != new[run.new_start : run.new_end]:
            found.append(run)
    return found


def matching_rows(old: list[Row], new: list[Row]) -> list[Run]:
    """The shortest stretches of rows with the same tokens, in order. Statements are matched first."""
    found: list[Run] = []
    for cut in (_statements, _phrases, _lines):
        for gap in gaps(found, len(old), len(new)):
            if gap.start < gap.end and gap.new_start < gap.new_end:
                found += _match(old, new, gap, cut)
        found.sort()
    return found


def gaps(runs: Sequence[Run], length: int, new_length: int) -> list[Run]:
    edges = [Run(0, 0, 0, 0), *runs, Run(length, length, new_length, new_length)]
    between = (Run(a.end, b.start, a.new_end, b.new_start) for a, b in pairwise(edges))
    return [gap for gap in between if gap.start < gap.end or gap.new_start < gap.new_end]


def ends_statement(key: str, following: str) -> bool:
    return (
        key in (";", "{", "}") or following == "}" or following.startswith((STATEMENT, "\0")) or not following
    )


def _match(
    old: list[Row], new: list[Row], gap: Run, cut: Callable[[list[Row]], list[tuple[str, ...]]]
) -> Iterator[Run]:
    sides = old[gap.start : gap.end], new[gap.new_start : gap.new_end]
    units, new_units = map(cut, sides)
    offsets, new_offsets = ([0, *accumulate(map(len, side))] for side in (units, new_units))
    rows, new_rows = (
        {offset: row for row, offset in enumerate(accumulate((len(r.keys) for r in side), initial=0), first)}
        for side, first in zip(sides, (gap.start, gap.new_start), strict=True)
    )
    for same in gaps(changed_runs(units, new_units), len(units), len(new_units)):
        shift = new_offsets[same.new_start] - offsets[same.start]
        shared = [
            (rows[offset], new_rows[offset + shift])
            for offset in range(offsets[same.start], offsets[same.end] + 1)
            if offset in rows and offset + shift in new_rows
        ]
        for (start, new_start), (end, new_end) in pairwise(shared):
            yield Run(start, end, new_start, new_end)


def _statements(rows: list[Row]) -> list[tuple[str, ...]]:
    return _cut(rows, lambda key, following: ends_statement(key, following) or key.startswith("\0"))


def _phrases(rows: list[Row]) -> list[tuple[str, ...]]:
    def is_edge(key: str, following: str) -> bool:
        return key == "," or key in OPENERS or following in CLOSERS or ends_statement(key, following)

    return _cut(rows, is_edge)


def _lines(rows: list[Row]) -> list[tuple[str, ...]]:
    return [row.keys for row in rows]


def _cut(rows: list[Row], is_edge: Callable[[str, str], bool]) -> list[tuple[str, ...]]:
    keys = keys_of(rows)
    edges = [0, *(at for at in range(1, len(keys)) if is_edge(keys[at - 1], keys[at])), len(keys)]
    return [tuple(keys[start:end]) for start, end in pairwise(edges)]
