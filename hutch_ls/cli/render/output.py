"""What a command prints: lines for people, or exactly one JSON value.

Text from outside (prompts, names, paths) goes through `paint` or `table`, which make it safe to show.
"""

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeVar

import click

from hutch_ls.model.as_json import to_json
from hutch_ls.text.printable import printable

_Command = TypeVar("_Command", bound=Callable[..., Any])
Cell = str | tuple[str, str]
"""Text, or text and its look."""

_LOOKS: dict[str, dict[str, Any]] = {
    "strong": {"bold": True},
    "faint": {"dim": True},
    "good": {"fg": "green"},
    "bad": {"fg": "red"},
    "alarm": {"fg": "red", "bold": True},
    "warning": {"fg": "yellow"},
    "name": {"fg": "cyan"},
    "good word": {"fg": "green", "reverse": True},
    "bad word": {"fg": "red", "reverse": True},
}
_NARROWEST_COLUMN = 16


class Exit(IntEnum):
    DONE = 0
    ERROR = 1
    USAGE = 2
    CONFLICT = 3
    LEFT_OUT = 4


@dataclass
class Mode:
    """How one invocation answers; the object of its click context."""

    json: bool = False
    reported: bool = False


def json_option(command: _Command) -> _Command:
    """Adds `--json`. The command's function gets no argument for it: `report` looks it up."""

    def note(context: click.Context, _: click.Parameter, given: bool) -> None:
        context.ensure_object(Mode).json |= given

    # Eager, so that an error in an earlier option is JSON too.
    flag = click.option(
        "--json", is_flag=True, is_eager=True, expose_value=False, callback=note, help="Print one JSON value."
    )
    return flag(command)


def wants_json() -> bool:
    return _mode().json


def can_ask() -> bool:
    return not wants_json() and sys.stdin is not None and sys.stdin.isatty()


def report(value: object, lines: Iterable[str], status: Exit = Exit.DONE) -> None:
    """Give the command's one answer: `value` with `--json`, else `lines`. Any status but 0 ends it."""
    if wants_json():
        click.echo(json.dumps(to_json(value)))
        _mode().reported = True
    else:
        say(*lines)
    if status:
        raise click.exceptions.Exit(status)


def say(*lines: str, err: bool = False) -> None:
    if lines:
        click.echo("\n".join(lines), err=err, color=colour())


def warn(message: str) -> None:
    say(paint("warning: ", "warning") + paint(message), err=True)


def complain(message: str, hint: str = "") -> None:
    say(paint("error: ", "alarm") + paint(message), *([paint(hint)] if hint else []), err=True)


def paged(lines: Iterable[str]) -> Iterator[str]:
    """For `report`: the lines, unless they overflow the terminal, in which case the pager shows them."""
    lines = list(lines)
    if can_ask() and sys.stdout.isatty() and len(lines) >= shutil.get_terminal_size().lines:
        click.echo_via_pager("\n".join(lines), color=colour())
    else:
        yield from lines


def paint(text: object, look: str = "") -> str:
    """One safe line. The looks are strong, faint, good, bad, alarm, warning and name."""
    return styled(printable(str(text)), look)


def styled(safe: str, look: str) -> str:
    return click.style(safe, **_LOOKS[look]) if look and safe else safe


def table(headings: Sequence[str], rows: Iterable[Sequence[Cell]], indent: str = "") -> list[str]:
    """Aligned columns. At a terminal a table with headings has its last column cut to fit.

    rich's tables would take most of a second over a thousand rows.
    """
    given = [[(heading.upper(), "faint") for heading in headings], *rows] if headings else list(rows)
    cells = [
        [(printable(c), "") if isinstance(c, str) else (printable(c[0]), c[1]) for c in r] for r in given
    ]
    widths = [max(_width(text) for text, _ in column) for column in zip(*cells, strict=True)][:-1]
    room = sys.maxsize
    if headings and sys.stdout.isatty():
        used = len(indent) + sum(widths) + 2 * len(widths)
        room = max(_NARROWEST_COLUMN, shutil.get_terminal_size().columns - used)
    lines = []
    for *first, (last, last_look) in cells:
        padded = [
            styled(text, look) + " " * (width - _width(text))
            for (text, look), width in zip(first, widths, strict=True)
        ]
        lines.append((indent + "  ".join([*padded, styled(clip(last, room), last_look)])).rstrip())
    return lines


def clip(safe: str, width: int) -> str:
    if _width(safe) <= width:
        return safe
    from rich.cells import set_cell_size

    return set_cell_size(safe, width - 1) + "…"


def colour() -> bool | None:
    """None leaves it to click, which colours terminals only."""
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    return None


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _mode() -> Mode:
    return click.get_current_context().ensure_object(Mode)
