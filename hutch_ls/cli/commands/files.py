"""`diff`, `blame` and `log`."""

import os
import shlex
import sys
from collections.abc import Iterator

import click

from hutch_ls.cli.opening import PATH, current_workspace
from hutch_ls.cli.render.hunks import diff_lines, source
from hutch_ls.cli.render.output import Cell, Exit, json_option, paged, paint, report, say, table, wants_json
from hutch_ls.cli.render.phrases import CHANGE_LOOKS, ago, gist, section, size, skipped_lines
from hutch_ls.model.diffs import Blame, FileLog, Version
from hutch_ls.text.patch import git_patch

_AUTHORS = {"first": "first seen", "person": "you"}


@click.command()
@click.argument("turn", metavar="N[.A]|rK")
@click.option("--to", metavar="now|CHECKPOINT", help="Compare the start of N, or any checkpoint, with this.")
@click.option("--path", "paths", type=PATH, multiple=True, help="Only this file or folder.")
@click.option("--numbered", is_flag=True, help="Show numbered hunks even when piped.")
@json_option
def diff(turn: str, to: str | None, paths: tuple[str, ...], numbered: bool) -> None:
    """Show what a turn, action or restore changed.

    Piped, the output is a patch for `git apply`.
    """
    with current_workspace() as workspace:
        found = workspace.diff(turn, to=to, paths=paths)
    status = Exit.LEFT_OUT if found.skipped else Exit.DONE
    left_out = section("Left out", skipped_lines(found.skipped), "warning")
    if wants_json():
        report(found, (), status)
    elif numbered or sys.stdout.isatty():
        report(
            found, paged([*(diff_lines(found.files) if found.files else ["No changes."]), *left_out]), status
        )
    else:
        for file in found.files:
            click.echo(git_patch(file), nl=False)
        say(*left_out, err=True)
        report(found, (), status)


@click.command()
@click.argument("file", type=PATH)
@json_option
def blame(file: str) -> None:
    """Show the turn behind each line of a file."""
    with current_workspace() as workspace:
        found = workspace.blame(file)
    report(found, paged(_blame_lines(found)))


@click.command()
@click.argument("file", type=PATH)
@json_option
def log(file: str) -> None:
    """List every recorded version of a file."""
    with current_workspace() as workspace:
        found = workspace.log(file)
    report(found, paged(_log_lines(found, file)))


def _blame_lines(found: Blame) -> Iterator[str]:
    labels = [f"{line.turn or ''}{'?' if line.uncertain else ''}" or "·" for line in found.lines]
    label_width, number_width = max(map(len, labels), default=0), len(str(len(labels)))
    for line, label in zip(found.lines, labels, strict=True):
        who = paint(label.rjust(label_width), "name" if line.turn else "faint")
        yield who + paint(f"  {line.line:>{number_width}} │ ", "faint") + source(line.text.rstrip("\r\n"))
    if found.turns:
        yield ""
        yield from table(
            ("turn", "when", "by", "prompt"),
            [
                [
                    (str(turn.turn), "name"),
                    (ago(turn.started_at), "faint"),
                    turn.agent or turn.session,
                    gist(turn.prompt),
                ]
                for turn in found.turns
            ],
        )


def _log_lines(found: FileLog, file: str) -> Iterator[str]:
    if not found.versions:
        yield paint(f"No version of {found.path} is recorded.")
        return
    yield from table(("checkpoint", "when", "change", "size", "by"), map(_version_row, found.versions))
    yield paint(
        f"`hutch restore CHECKPOINT --path {shlex.quote(os.path.relpath(file))}` brings one back.", "faint"
    )


def _version_row(version: Version) -> list[Cell]:
    author = _AUTHORS.get(version.author, version.author) + (f", turn {version.turn}" if version.turn else "")
    change: Cell = (version.change + (" (unsaved)" if version.unsaved else ""), CHANGE_LOOKS[version.change])
    if version.renamed_from:
        change = (f"renamed from {version.renamed_from}", CHANGE_LOOKS["modified"])
    return [
        (version.checkpoint, "name"),
        (ago(version.at), "faint"),
        change,
        "" if version.size is None else size(version.size),
        author,
    ]


COMMANDS = [diff, blame, log]
