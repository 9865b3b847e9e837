"""Source text as tokens. Pygments says where strings and comments are; the rest is words and signs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

Sort = Literal["word", "sign", "literal", "comment"]
OPENERS = {"(": ")", "[": "]", "{": "}"}
CLOSERS = frozenset(OPENERS.values())

_PLAIN = re.compile(
    r"(?P<word>\.?\d[\w.]*|[\w$]+)|\\\n"
    r"|(?P<sign>\.\.[.=]?|[=!]==|<=>|[-=]>|<-|::|\?\.|\+\+|--|&\^=?"
    r"|(?:\*\*|//|<<|>>>?|&&|\|\||\?\?|[-+*/%&|^<>=!:@])=?|[^ \t\n\f])"
)
_QUOTED = re.compile(r"""([A-Za-z]*)('''|\"\"\"|'|")((?:\\.|(?!\2)[^\\])*)\2""", re.DOTALL)


class Unsure(Exception):
    """The text cannot be vouched for."""


@dataclass(eq=False, slots=True)
class Token:
    sort: Sort
    text: str
    line: int
    """Where it starts, from 0."""
    spaced: bool = False
    """White space comes before it."""
    partner: int = -1
    """For a bracket, the index of the other one."""
    before: list[str] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    """How it is spelled for comparing: one key for each of its lines, or none if it is optional."""
    after: list[str] = field(default_factory=list)
    """`before` and `after` spell out what the text leaves implied, such as a semicolon."""

    @property
    def last_line(self) -> int:
        return self.line + self.text.count("\n")


def lex(text: str, lexer: str) -> list[Token]:
    tokens = []
    line = at = 0
    for sort, start, end in _spans(text, lexer):
        line += text.count("\n", at, start)
        token = Token(sort, text[start:end], line, text[start - 1 : start].isspace())
        if sort == "comment":
            token.keys = [f"\0{part.strip()}" for part in token.text.split("\n")]
        else:
            token.keys = _literal_keys(token.text) if sort == "literal" else [token.text]
        tokens.append(token)
        at = start
    return tokens


def pair_brackets(code: list[Token]) -> None:
    opened = []
    for index, token in enumerate(code):
        if token.text in OPENERS:
            opened.append(index)
        elif token.text in CLOSERS:
            if not opened or OPENERS[code[opened[-1]].text] != token.text:
                raise Unsure
            token.partner = opened.pop()
            code[token.partner].partner = index
    if opened:
        raise Unsure


def outermost(code: list[Token], start: int, end: int) -> Iterator[int]:
    """The indexes in a range, leaping from each opening bracket to what follows its partner."""
    while start < end:
        yield start
        start = max(start, code[start].partner) + 1


def imply_last(code: list[Token], closer: int, sign: str) -> None:
    """Count a bracket's last item as ending in `sign`, whether or not that is written."""
    if code[closer].partner < closer - 1 and code[closer - 1].text != sign:
        code[closer - 1].after.append(sign)


def ignore_quote_style(token: Token) -> None:
    """What is between the quotes counts exactly, but for a backslash that only guards a quote."""
    if match := _QUOTED.fullmatch(token.text):
        prefix, body = match[1].lower(), match[3]
        if prefix in ("", "b", "u"):
            body = re.sub(r"""\\(['"])|(\\.)""", r"\1\2", body, flags=re.DOTALL)
        token.keys = _literal_keys(f"\1{prefix}'{body}'")


def _literal_keys(text: str) -> list[str]:
    first, *rest = text.split("\n")
    return [f"\1{first}", *(f"\2{part}" for part in rest)]


def _spans(text: str, lexer: str) -> Iterator[tuple[Sort, int, int]]:
    at = 0
    for sort, start, end in (*_literals_and_comments(text, lexer), (None, len(text), 0)):
        for match in _PLAIN.finditer(text, at, start):
            if match.lastgroup:
                yield "word" if match.lastgroup == "word" else "sign", match.start(), match.end()
        if sort:
            yield sort, start, start + len(text[start:end].rstrip("\n"))
        at = end


def _literals_and_comments(text: str, lexer: str) -> list[tuple[Sort, int, int]]:
    """A string is one literal with all that is interpolated in it. So is a preprocessor's line."""
    from pygments.lexers import get_lexer_by_name  # Slow to import, and of use only after a formatter.
    from pygments.token import Comment, Error, String, is_token_subtype

    found: list[tuple[Sort, int, int]] = []
    at = depth = 0
    for _, kind, value in get_lexer_by_name(lexer).get_tokens_unprocessed(text):
        if kind is Error or not text.startswith(value, at):
            raise Unsure
        start, at = at, at + len(value)
        sort: Sort
        if depth or is_token_subtype(kind, String) or kind in (Comment.Preproc, Comment.PreprocFile):
            sort = "literal"
        elif is_token_subtype(kind, Comment):
            sort = "comment"
        else:
            continue
        if kind is String.Interpol:
            depth = max(0, depth + (1 if value in ("{", "${") else -value.endswith(("}", ":"))))
        if found and found[-1][::2] == (sort, start):
            start = found.pop()[1]
        if start < at:
            found.append((sort, start, at))
    if depth or at != len(text):
        raise Unsure
    return found
