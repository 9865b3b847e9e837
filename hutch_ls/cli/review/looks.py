"""Colours. Text has the terminal's own, and only the tints behind lines depend on its background."""

from dataclasses import dataclass
from functools import cache
from typing import Self

from blessed import Terminal
from pygments.token import Token, _TokenType
from rich.color import Color, blend_rgb
from rich.color_triplet import ColorTriplet
from rich.console import Console
from rich.style import Style

PLAIN = Style()
STRONG = Style(bold=True)
FAINT = Style(dim=True)
ACCENT = Style(color="blue", bold=True)
GOOD = Style(color="green")
BAD = Style(color="red")
WARNING = Style(color="yellow", bold=True)
REMARK = Style(color="magenta")
CURSOR = Style(reverse=True, dim=False)

_SYNTAX = {
    Token.Comment: Style(dim=True, italic=True),
    Token.Comment.Preproc: Style(color="magenta"),
    Token.Keyword: Style(color="magenta"),
    Token.Keyword.Type: Style(color="cyan"),
    Token.Operator.Word: Style(color="magenta"),
    Token.Name.Builtin: Style(color="cyan"),
    Token.Name.Class: Style(color="blue", bold=True),
    Token.Name.Function: Style(color="blue", bold=True),
    Token.Name.Decorator: Style(color="blue"),
    Token.Name.Tag: Style(color="blue"),
    Token.Name.Attribute: Style(color="cyan"),
    Token.Literal.Number: Style(color="cyan"),
    Token.Literal.String: Style(color="yellow"),
    Token.Generic.Heading: STRONG,
    Token.Generic.Subheading: STRONG,
}
_GREEN, _RED, _GREY = ColorTriplet(46, 160, 67), ColorTriplet(248, 81, 73), ColorTriplet(128, 138, 160)
_MIXED = ((_GREEN, 0.16), (_GREEN, 0.42), (_RED, 0.15), (_RED, 0.38), (_GREY, 0.25))
# Among 256 colours, the nearest to a faint tint is a grey.
_DARK_256, _LIGHT_256 = (22, 28, 52, 88, 238), (194, 157, 224, 217, 253)


@dataclass(frozen=True)
class Tints:
    """The defaults suit any background, and so serve where it is unknown."""

    added: Style = GOOD
    added_word: Style = GOOD + CURSOR
    removed: Style = BAD
    removed_word: Style = BAD + CURSOR
    chosen: Style = CURSOR

    @classmethod
    def of_terminal(cls) -> Self:
        console = Console()
        if console.no_color or console.color_system not in ("256", "truecolor"):
            return cls()
        background = ColorTriplet(*Terminal().get_bgcolor(timeout=1, bits=8))
        if background.red < 0:
            return cls()
        return cls.mixed_into(background) if console.color_system == "truecolor" else cls.beside(background)

    @classmethod
    def mixed_into(cls, background: ColorTriplet) -> Self:
        colours = (Color.from_triplet(blend_rgb(background, tint, share)) for tint, share in _MIXED)
        return cls(*(Style(bgcolor=colour) for colour in colours))

    @classmethod
    def beside(cls, background: ColorTriplet) -> Self:
        numbers = _LIGHT_256 if sum(background) > 3 * 127 else _DARK_256
        return cls(*(Style(bgcolor=Color.from_ansi(number)) for number in numbers))


@cache
def syntax_look(token: _TokenType) -> Style:
    return _SYNTAX.get(token) or (syntax_look(token.parent) if token.parent else PLAIN)
