"""A text as rows: lines, each with its tokens."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from hutch_ls.text.code import braces, javascript, python
from hutch_ls.text.code.lexing import Token, Unsure, lex, pair_brackets
from hutch_ls.text.diff import split_lines

MAX_CHARACTERS = 512 << 10
"""Lexing takes about two seconds for this many."""

_Spelling = Callable[[list[Token], list[Token], list[str]], None]
_LANGUAGES: dict[str, tuple[str, _Spelling]] = {
    # A lexer of Pygments (before any `+`), the endings of its files, and its rules.
    "python": ("py pyi", python.spell),
    "javascript": ("js mjs cjs jsx", javascript.spell_unless_jsx),
    "typescript": ("ts mts cts", javascript.spell),
    "typescript+jsx": ("tsx", javascript.spell_unless_jsx),
    "json": ("json jsonc", braces.spell_plainly),
    "css": ("css", braces.spell_css),
    "go": ("go", braces.spell_go),
    "rust": ("rs", braces.spell_rust),
    "java": ("java", braces.spell_plainly),
    "c": ("c", braces.spell_plainly),
    "cpp": ("h cc cpp cxx hh hpp", braces.spell_plainly),
}
_BY_ENDING = {ending: name for name, (endings, _) in _LANGUAGES.items() for ending in endings.split()}


class Row(NamedTuple):
    """A line with tokens. The lines around it that have none go with it."""

    keys: tuple[str, ...]
    blank: str
    """The blank lines above it."""
    text: str
    start: int
    end: int
    """The lines of `text`, from 0."""


def language_of(path: str) -> str | None:
    _, dot, ending = path.rpartition(".")
    return _BY_ENDING.get(ending) if dot else None


@lru_cache(maxsize=8)
def read_rows(text: str, language: str) -> list[Row] | None:
    """None if the text cannot be vouched for. Its lines end in LF. The last row has only blank lines."""
    # To some languages these end a line, and so a comment.
    if len(text) > MAX_CHARACTERS or any(end in text for end in "\r\f\u2028\u2029"):
        return None
    lines = split_lines(text)
    try:
        tokens = lex(text, language.partition("+")[0])
        code = [token for token in tokens if token.sort != "comment"]
        pair_brackets(code)
        _LANGUAGES[language][1](code, [token for token in tokens if token.sort == "comment"], lines)
    except Unsure:
        return None
    keys: list[list[str]] = [[] for _ in lines]
    for token in tokens:
        keys[token.line] += token.before
        for line, key in enumerate(token.keys, token.line):
            keys[line].append(key)
        keys[token.last_line] += token.after
    return _rows(lines, keys)


def keys_of(rows: list[Row]) -> list[str]:
    return [key for row in rows for key in row.keys]


def _rows(lines: list[str], keys: list[list[str]]) -> list[Row]:
    rows: list[Row] = []
    blank = ""
    for number, line in enumerate(lines):
        if keys[number] or (line.strip() and not rows):
            rows.append(Row(tuple(keys[number]), blank, line, number, number + 1))
        elif line.strip():
            rows[-1] = rows[-1]._replace(text=rows[-1].text + blank + line, end=number + 1)
        else:
            blank += line
            continue
        blank = ""
    return [*rows, Row(("",), blank, "", len(lines), len(lines))]
