"""What is layout in Python. Each statement starts with its depth, so indentation counts by its meaning."""

import keyword
import re
from collections.abc import Iterator
from itertools import pairwise

from hutch_ls.text.code.lexing import CLOSERS, Token, Unsure, ignore_quote_style, imply_last, outermost

STATEMENT = "\3"
_COMPOUND = {
    "if",
    "elif",
    "else",
    "for",
    "while",
    "try",
    "except",
    "finally",
    "with",
    "def",
    "class",
    "async",
}
_ASSIGNS = {"=", "+=", "-=", "*=", "/=", "//=", "%=", "**=", "|=", "&=", "^=", "<<=", ">>=", "@="}
_WHOLE_STRING = re.compile(r"""[A-Za-z]*['"].*['"]""", re.DOTALL)


def spell(code: list[Token], comments: list[Token], lines: list[str]) -> None:
    for comment in comments:
        comment.keys = [re.sub(r"^(\0#+) (?=[^!:])", r"\1", key) for key in comment.keys]
    for token in code:
        if token.sort == "literal":
            if not _WHOLE_STRING.fullmatch(token.text):
                raise Unsure
            ignore_quote_style(token)
    for start, end, depth in _statements(code, lines, {comment.line for comment in comments}):
        code[start].before.append(f"{STATEMENT}{depth}")
        bare = _drop_wrapping(code, start, end)
        for index in range(start, end):
            if code[index].text in CLOSERS and index not in bare and _may_end_in_comma(code, index, start):
                imply_last(code, index, ",")


def _statements(code: list[Token], lines: list[str], commented: set[int]) -> Iterator[tuple[int, int, int]]:
    """Start, end and depth. `if a: b; c` is three, as it is when it is written on three lines."""
    indents = [""]
    for start, end in _logical_lines(code, lines, commented):
        line = lines[code[start].line]
        indent = line[: len(line) - len(line.lstrip(" \t"))]
        if indent != indents[-1] and indent.startswith(indents[-1]):
            indents.append(indent)
        if indent not in indents:
            raise Unsure
        depth = indents.index(indent)
        del indents[depth + 1 :]
        in_header = code[start].text in _COMPOUND
        for index in _outside_lambdas(code, start, end):
            if code[index].text == ";":
                code[index].keys = []
                if start < index:
                    yield start, index, depth
                start = index + 1
            elif code[index].text == ":" and in_header:
                yield start, index + 1, depth
                start, depth, in_header = index + 1, depth + 1, False
        if start < end:
            yield start, end, depth


def _logical_lines(code: list[Token], lines: list[str], commented: set[int]) -> Iterator[tuple[int, int]]:
    start = 0
    for index in outermost(code, 0, len(code)):
        above = code[index - 1].last_line
        is_continued = lines[above].endswith("\\\n") and above not in commented
        if index and code[index].line > above and not is_continued:
            yield start, index
            start = index
    if code:
        yield start, len(code)


def _outside_lambdas(code: list[Token], start: int, end: int) -> Iterator[int]:
    """The outermost tokens, without the parameters of lambdas, whose commas and colons are their own."""
    lambdas = 0
    for index in outermost(code, start, end):
        if code[index].text == "lambda":
            lambdas += 1
        elif lambdas:
            lambdas -= code[index].text == ":"
        else:
            yield index


def _items(code: list[Token], closer: int) -> list[str]:
    return [code[index].text for index in _outside_lambdas(code, code[closer].partner + 1, closer)]


def _may_end_in_comma(code: list[Token], closer: int, statement: int) -> bool:
    """Not where a comma makes a tuple: `(1,)` and `table[1,]`."""
    opener = code[closer].partner
    if code[closer].text == "}" or "," in _items(code, closer)[:-1]:
        return True
    left = code[opener - 1]
    is_keyword = keyword.iskeyword(left.text) or (
        opener - 1 == statement and keyword.issoftkeyword(left.text)
    )
    follows_value = opener > statement and (left.text in CLOSERS or (left.sort != "sign" and not is_keyword))
    if code[closer].text == ")":
        return follows_value
    return not follows_value and left.text not in ("None", "True", "False", "...")


def _drop_wrapping(code: list[Token], start: int, end: int) -> set[int]:
    """Parentheses around a whole part of a statement only let it span lines. Returns their closers."""
    first = code[start + (code[start].text == "async" and start + 1 < end)].text
    if first == "for":
        edges, takes_tuples = {"for", "in", ":"}, True
    elif first in ("if", "elif", "while", "with", "def"):
        edges, takes_tuples = {first, "->", ":"}, first == "with"
    elif first == "assert":
        edges, takes_tuples = {"assert", ","}, False
    else:
        edges, takes_tuples = {"return", "import", "del", *_ASSIGNS}, True
    outer = list(_outside_lambdas(code, start, end))
    if first == "for" and sum(code[index].text == "in" for index in outer) > 1:
        return set()
    bounds = [start - 1, *(index for index in outer if code[index].text in edges), end]
    dropped = set()
    for left, right in pairwise(bounds):
        opener, closer = left + 1, right - 1
        if opener + 1 >= closer or code[opener].text != "(" or code[opener].partner != closer:
            continue
        items = _items(code, closer)
        if {"for", "yield", ":="}.isdisjoint(items) and (takes_tuples or "," not in items):
            code[opener].keys = code[closer].keys = []
            dropped.add(closer)
            if first == "from":
                imply_last(code, closer, ",")
            elif items[-1:] == [","] and ("," in items[:-1] or first == "with"):
                code[closer - 1].keys = []
    if first == "from" and not dropped:
        code[end - 1].after.append(",")
    return dropped
