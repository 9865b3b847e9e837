"""Three-way merge in which a change of layout gives way to a real change of the same lines.

It still goes by whole lines: two real changes to one line conflict. The result is read again, and is used
only if it has exactly the tokens of the rows that it was put together from.
"""

from bisect import bisect_left
from collections import defaultdict
from itertools import accumulate

from hutch_ls.text.code.lexing import CLOSERS, OPENERS
from hutch_ls.text.code.matching import ends_statement, gaps, matching_rows
from hutch_ls.text.code.reading import Row, keys_of, read_rows
from hutch_ls.text.diff import Run, split_lines
from hutch_ls.text.line_merge import applied, clusters, settle


def merge_code(base_text: str, our_text: str, their_text: str, language: str) -> tuple[str, str] | None:
    """With each conflict settled one way and the other; None if that cannot be vouched for."""
    base, our_rows, their_rows = (read_rows(text, language) for text in (base_text, our_text, their_text))
    if base is None or our_rows is None or their_rows is None:
        return None
    ours, theirs = _Side(base, our_rows), _Side(base, their_rows)
    kept: list[Row] = []
    taken: list[Row] = []
    at, removed_to = 0, -1
    for start, end, mine, other in clusters(ours.runs, theirs.runs):
        old = base[start:end]
        we_have, they_have = (
            applied(base, start, end, mine, our_rows),
            applied(base, start, end, other, their_rows),
        )
        we_edit, they_edit = not ours.edits.isdisjoint(mine), not theirs.edits.isdisjoint(other)
        if we_edit:
            we_have = theirs.indented(we_have, start)
        if they_edit:
            they_have = _spaced(ours.indented(they_have, start), old, we_have)
        if we_edit and they_edit:
            settled = _settle(old, we_have, they_have)
        else:
            settled = they_have if they_edit or not mine else we_have
        if start == removed_to and settled and they_have and not we_edit:
            # The blank lines here set off what has just gone.
            settled = [settled[0]._replace(blank=they_have[0].blank), *settled[1:]]
        kept += base[at:start] + (we_have if settled is None else settled)
        taken += base[at:start] + (they_have if settled is None else settled)
        at, removed_to = end, end if they_edit and not they_have else -1
    kept_text, taken_text = (_proved(rows + base[at:], language) for rows in (kept, taken))
    return None if kept_text is None or taken_text is None else (kept_text, taken_text)


class _Side:
    """How one version differs from the base."""

    def __init__(self, base: list[Row], rows: list[Row]) -> None:
        was, now = _depths(base), _depths(rows)
        # A row that went into or out of brackets has had more than its layout changed.
        matches = [run for run in matching_rows(base, rows) if was[run.start] == now[run.new_start]]
        self.edits = set(gaps(matches, len(base), len(rows)))
        self.runs = sorted([*self.edits, *(run for run in matches if not _is_untouched(base, rows, run))])
        self._indents: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for start, _, new_start, _ in matches:
            row, above = base[start], base[start - 1]
            if row.keys and above.keys and _is_code(row) and ends_statement(above.keys[-1], row.keys[0]):
                self._indents[_indent(row.text)].append((start, _indent(rows[new_start].text)))

    def indented(self, rows: list[Row], at: int) -> list[Row]:
        """The other side's rows, indented as this side has indented the statements nearest to `at`."""
        return [
            row._replace(text="".join(self._indented(line, at) for line in split_lines(row.text)))
            if row.keys and not row.keys[0].startswith("\2")
            else row
            for row in rows
        ]

    def _indented(self, line: str, at: int) -> str:
        for width in range(len(_indent(line)), -1, -1):
            if places := self._indents.get(line[:width]):
                index = bisect_left(places, (at, ""))
                _, indent = min(places[max(0, index - 1) : index + 1], key=lambda place: abs(place[0] - at))
                return indent + line[width:]
        return line


def _depths(rows: list[Row]) -> list[int]:
    """How many brackets are open at the start of each row."""
    opened = (sum((key in OPENERS) - (key in CLOSERS) for key in row.keys) for row in rows)
    return list(accumulate(opened, initial=0))


def _is_code(row: Row) -> bool:
    return bool(row.text) and not row.keys[0].startswith(("\0", "\2"))


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _is_untouched(base: list[Row], rows: list[Row], run: Run) -> bool:
    return _text(base[run.start : run.end]) == _text(rows[run.new_start : run.new_end])


def _spaced(theirs: list[Row], base: list[Row], ours: list[Row]) -> list[Row]:
    """The blank lines above are ours, unless they changed them."""
    if theirs and base and ours and theirs[0].blank == base[0].blank:
        return [theirs[0]._replace(blank=ours[0].blank), *theirs[1:]]
    return theirs


def _settle(base: list[Row], ours: list[Row], theirs: list[Row]) -> list[Row] | None:
    if keys_of(ours) == keys_of(theirs):
        return ours
    old, mine, other = ([" ".join(row.keys) for row in rows] for rows in (base, ours, theirs))
    settled = settle(old, mine, other)
    return None if settled is None else ours if settled is mine else theirs


def _proved(rows: list[Row], language: str) -> str | None:
    text = _text(rows)
    again = read_rows(text, language)
    return text if again is not None and keys_of(again) == keys_of(rows) else None


def _text(rows: list[Row]) -> str:
    return "".join(row.blank + row.text for row in rows)
