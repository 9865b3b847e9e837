"""A file's lines as rows, with syntax colour and the changed words picked out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import accumulate
from posixpath import basename
from typing import NamedTuple

from pygments.lexers import find_lexer_class_for_filename
from rich.style import Style
from rich.text import Span

from hutch_ls.cli.render.hunks import LONGEST_LINE, source
from hutch_ls.cli.review.looks import BAD, FAINT, GOOD, PLAIN, Tints, syntax_look
from hutch_ls.cli.review.sheet import Row
from hutch_ls.model.diffs import FileDiff, Words
from hutch_ls.text.diff import bare_lines

_MOST_COLOURED = 200_000


class Place(NamedTuple):
    """What a row is about in the present text."""

    line: int
    lines: int = 1


class Listing:
    """Both sides of one file."""

    def __init__(self, file: FileDiff, tints: Tints) -> None:
        self._old, self._new = (_side(file.path, text or "") for text in (file.old_text, file.new_text))
        self._tints = tints
        self._digits = max(3, len(str(max(len(self._old.lines), len(self._new.lines)))))
        self.length = len(self._new.lines)

    def unchanged(self, first: int, stop: int) -> Iterator[Row]:
        for number in range(first, stop):
            yield self._row(self._new, number, f"{number:>{self._digits}}   ", FAINT, PLAIN, [], number)

    def removed(self, first: int, count: int, words: Sequence[Words], before: int) -> Iterator[Row]:
        marks, gutter = _by_line(words, self._tints.removed_word), f"{'':>{self._digits}} - "
        for number in range(first, first + count):
            yield self._row(self._old, number, gutter, BAD, self._tints.removed, marks[number], before)

    def added(self, first: int, count: int, words: Sequence[Words]) -> Iterator[Row]:
        marks = _by_line(words, self._tints.added_word)
        for number in range(first, first + count):
            gutter = f"{number:>{self._digits}} + "
            yield self._row(self._new, number, gutter, GOOD, self._tints.added, marks[number], number)

    @staticmethod
    def _row(
        side: "_Side", number: int, gutter: str, look: Style, fill: Style, marks: list[Span], line: int
    ) -> Row:
        whole = side.lines[number - 1]
        text = source(whole[:LONGEST_LINE])
        if len(whole) > LONGEST_LINE:
            text += f" … and {len(whole) - LONGEST_LINE:,} more characters"
        return Row(text, partial(side.spans, number, marks), gutter, look, fill, about=Place(line))


class _Side:
    """Lexed only as far as it has been looked at."""

    def __init__(self, path: str, text: str) -> None:
        self.lines = bare_lines(text)
        self._coloured: list[list[Span]] = []
        self._lexing = _lex(path, self.lines)

    def spans(self, number: int, marks: list[Span]) -> list[Span]:
        while len(self._coloured) < number:
            self._coloured.append(next(self._lexing, []))
        line = self.lines[number - 1][:LONGEST_LINE]
        columns = [0, *accumulate(len(source(character)) for character in line)]
        return [
            Span(columns[start], columns[min(end, len(line))], look)
            for start, end, look in self._coloured[number - 1] + marks
            if start < len(line)
        ]


_side = lru_cache(maxsize=16)(_Side)


def _lex(path: str, lines: list[str]) -> Iterator[list[Span]]:
    lexer = find_lexer_class_for_filename(basename(path))
    if lexer is None:
        return
    text = "".join(f"{line[:LONGEST_LINE]}\n" for line in lines)[:_MOST_COLOURED]
    spans: list[Span] = []
    column = 0
    for _, token, value in lexer().get_tokens_unprocessed(text):
        for index, part in enumerate(value.split("\n")):
            if index:
                yield spans
                spans, column = [], 0
            if look := syntax_look(token):
                spans.append(Span(column, column + len(part), look))
            column += len(part)


def _by_line(words: Sequence[Words], look: Style) -> dict[int, list[Span]]:
    marks = defaultdict(list)
    for run in words:
        marks[run.line].append(Span(run.start, run.end, look))
    return marks
