"""`grep`."""

import os
import shlex
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import click

from hutch_ls.cli.here import here
from hutch_ls.cli.opening import PATH, current_workspace
from hutch_ls.cli.render.output import Cell, Exit, json_option, paged, paint, report, table
from hutch_ls.cli.render.phrases import section, skipped_lines
from hutch_ls.model.past import Found, Match
from hutch_ls.present.words import brief, count

_WIDTH = 400


@click.command()
@click.argument("pattern")
@click.argument("files", metavar="[FILE]...", type=PATH, nargs=-1)
@click.option("--ignore-case", "-i", is_flag=True, help="Match upper and lower case alike.")
@click.option("--fixed", "-F", is_flag=True, help="PATTERN is plain text, not a regular expression.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the first N matches.")
@json_option
def grep(pattern: str, files: tuple[str, ...], ignore_case: bool, fixed: bool, limit: int | None) -> None:
    """Search every version of every file, and the prompts.

    Deleted files are searched too, and so are the agents' commands and replies. With FILE, only that file
    or folder is. Each line is listed with the turns that added and removed it.
    """
    with current_workspace() as workspace:
        workspace.require_known(files)
        found = workspace.grep(pattern, paths=files, ignore_case=ignore_case, fixed=fixed, limit=limit)
    report(found, paged(_lines(found, workspace.root)), Exit.LEFT_OUT if found.skipped else Exit.DONE)


def _lines(found: Found, root: Path) -> Iterator[str]:
    for path, group in groupby(found.matches, key=lambda match: match.path):
        matches, shown = list(group), os.path.relpath(root / path, here())
        yield paint(shown, "strong")
        yield from table((), map(_row, matches), "  ")
        for way in dict.fromkeys(_way_back(match, shown) for match in matches if not match.present):
            yield paint(f"  {way}", "faint")
    said: list[list[Cell]] = [
        [
            (f"{each.turn}.{each.action}" if each.action else str(each.turn), "name"),
            (each.field, "faint"),
            brief(each.text, _WIDTH),
        ]
        for each in found.turns
    ]
    yield from section("In turns", table((), said, "  "))[not found.matches :]
    if not (found.matches or found.turns):
        yield "Nothing in history matches."
    if found.more:
        yield paint(f"--limit left out {count(found.more, 'more line')}.", "faint")
    yield from section("Not searched", skipped_lines(found.skipped), "warning")


def _row(match: Match) -> list[Cell]:
    text = match.text.expandtabs(4).strip()
    return [
        (match.story, "good" if match.present else "bad"),
        (f"{match.line}:", "faint"),
        text if len(text) <= _WIDTH else text[:_WIDTH] + "…",
    ]


def _way_back(match: Match, path: str) -> str:
    checkpoint, file = shlex.quote(match.checkpoint), shlex.quote(f"./{path}" if path[0] == "-" else path)
    back = f"revert {match.removed}" if match.removed else f"restore {checkpoint}"
    return f"See it: `hutch cat {checkpoint} {file}`. Get it back: `hutch {back} --path {file}`."


COMMANDS = [grep]
SECTION = "Look at history"
