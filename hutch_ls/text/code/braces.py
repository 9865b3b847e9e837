"""What is layout in the languages that need only a rule or two."""

from itertools import pairwise

from hutch_ls.text.code.lexing import CLOSERS, Token, ignore_quote_style, imply_last, outermost

_GO_ENDS = {*CLOSERS, "++", "--"}


def spell_plainly(_code: list[Token], _comments: list[Token], _lines: list[str]) -> None:
    """Only the white space between tokens is layout."""


def spell_css(code: list[Token], _comments: list[Token], _lines: list[str]) -> None:
    """A space can be a combinator, as in `a :hover`, so it counts wherever it could be one."""
    for left, right in pairwise(code):
        if right.sort == "literal":
            ignore_quote_style(right)
        if right.spaced and left.text not in "{};,:(>" and right.text not in "{};,)>!":
            right.before.append(" ")
        if right.text == "}" and left.text not in "{};":
            left.after.append(";")


def spell_go(code: list[Token], _comments: list[Token], _lines: list[str]) -> None:
    """A line break after a value ends the statement. Before a closing bracket, no ending is needed."""
    for left, right in pairwise(code):
        if right.text in CLOSERS:
            if left.text in (",", ";"):
                left.keys = []
        elif right.line > left.last_line and (left.sort != "sign" or left.text in _GO_ENDS):
            left.after.append(";")
    if code and code[-1].text != ";":
        code[-1].after.append(";")


def spell_rust(code: list[Token], _comments: list[Token], _lines: list[str]) -> None:
    """A last comma is optional, but for the one that makes a tuple of `(1,)`."""
    for index, token in enumerate(code):
        if token.text in CLOSERS and code[index - 1].text != ";":
            items = [code[at].text for at in outermost(code, token.partner + 1, index - 1)]
            is_list = "," in items and {"<", "|"}.isdisjoint(items)
            if token.text != ")" or is_list or _is_call(code, token.partner):
                imply_last(code, index, ",")


def _is_call(code: list[Token], opener: int) -> bool:
    """Of a method, or in a function's heading. Any other name might be a keyword."""
    return opener > 1 and code[opener - 1].sort == "word" and code[opener - 2].text in (".", "::", "fn")
