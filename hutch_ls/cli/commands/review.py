"""`review`, and the three answers to it: `keep`, `reject` and `comment`."""

import os
import re
import shlex
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from hutch_ls.cli.commands.undo import perform, restore_options
from hutch_ls.cli.completing import turns
from hutch_ls.cli.opening import PATH, check_paths, current_workspace
from hutch_ls.cli.render.output import Exit, can_ask, json_option, paged, paint, report, say, wants_json
from hutch_ls.cli.render.pending import hunk_table, review_lines
from hutch_ls.present.paths import shown
from hutch_ls.present.words import count
from hutch_ls.text.patch import git_patch
from hutch_ls.workspace import Workspace

_PLACE = re.compile(r"(?s)(.+):([0-9]{1,9})(?:-([0-9]{1,9}))?")
_ID, _PART_OF_AN_ID = re.compile(r"(?i)[0-9a-f]{8}"), re.compile(r"(?i)[0-9a-f]{1,7}")
_path_option = click.option("--path", "paths", type=PATH, multiple=True, help="Only this file or folder.")


def _choice_options(command: Callable[..., None]) -> Callable[..., None]:
    ids = click.argument("ids", metavar="[ID]...", nargs=-1, callback=_check_ids)
    turn = click.option("--turn", metavar="N", shell_complete=turns, help="Only what this turn did.")
    everything = click.option("--all", is_flag=True, help="Everything that is pending.")
    return ids(turn(everything(command)))


def _check_ids(context: click.Context, _: click.Parameter, ids: tuple[str, ...]) -> tuple[str, ...]:
    """What was never an id must not be called one that has changed."""
    for word in ids:
        if not _ID.fullmatch(word.strip()) and os.path.lexists(word):
            raise click.UsageError(f"To {context.info_name} a whole file, give `--path {shlex.quote(word)}`.")
        if word.isdecimal() and len(word) < 4:
            raise click.UsageError(f"To {context.info_name} a whole turn, give `--turn {word}`.")
        if _PART_OF_AN_ID.fullmatch(word):
            raise click.UsageError(f"{word} is only part of an id. `hutch review --list` gives them whole.")
    return ids


@click.command()
@click.argument("files", metavar="[FILE]...", type=PATH, nargs=-1)
@_path_option
@click.option("--list", "listed", is_flag=True, help="Print the hunks with their ids, and open no screen.")
@json_option
def review(files: tuple[str, ...], paths: tuple[str, ...], listed: bool) -> None:
    """Go through what the agents changed, and keep or reject each hunk.

    Your own edits are left out. At a terminal it fills the screen, and ? lists the keys.
    Piped, the output is a patch from the text last kept to the text now.
    """
    paths += files
    with current_workspace() as workspace:
        check_paths(workspace, paths)
        if can_ask() and sys.stdout.isatty() and not listed and os.environ.get("TERM") != "dumb":
            from hutch_ls.cli.review.app import run  # noqa: PLC0415

            say(*map(paint, run(workspace.root, paths)))
            return
        found = workspace.review(paths=paths)
    if wants_json() or listed or sys.stdout.isatty():
        report(found, () if wants_json() else paged(review_lines(found)))
        return
    for file in found.files:
        click.echo(git_patch(file.diff), nl=False)
    if found.hidden:
        say(*review_lines(found), err=True)


@click.command()
@_choice_options
@_path_option
@click.option("--undo", is_flag=True, help="Take the last keep back.")
@json_option
def keep(**choice: Any) -> None:
    """Mark hunks as seen and wanted. It writes no file."""
    with current_workspace() as workspace:
        check_paths(workspace, choice["paths"])
        kept = workspace.keep(**choice)
    lines = [paint(f"{kept.summary}.")]
    if kept.outcome == "kept":
        lines.append(paint("`hutch keep --undo` takes that back.", "faint"))
    lines += hunk_table(kept.review) if kept.review else ()
    report(kept, lines, Exit.CONFLICT if kept.outcome == "stale" else Exit.DONE)


@click.command()
@_choice_options
@restore_options
def reject(ids: tuple[str, ...], turn: str | None, all: bool, **given: Any) -> None:
    """Take hunks back, keeping your own edits. `hutch redo` reverses it."""
    perform(partial(Workspace.reject, ids=ids, turn=turn, all=all), **given)


@click.group()
def comment() -> None:
    """Leave remarks that reach the agent with your next prompt."""


@comment.command()
@click.argument("place", metavar="PATH:LINE[-LINE]")
@click.argument("text")
@json_option
def add(place: str, text: str) -> None:
    """Comment on a line or on a range of lines."""
    found = _PLACE.fullmatch(place)
    if found is None or int(found[3] or found[2]) < int(found[2]):
        raise click.UsageError("Write the place as PATH:LINE or PATH:FIRST-LAST, such as app.py:12-14.")
    path, first, last = PATH.convert(found[1], None, None), int(found[2]), int(found[3] or found[2])
    with current_workspace() as workspace:
        check_paths(workspace, [path])
        added = workspace.comment_add(path, first, text, lines=last - first + 1)
    place = f"{shown(added.path)}:{first}" + f"-{last}" * (last > first)
    told = f"Comment {added.id} on {place} goes to the agent with your next prompt."
    report(added, [paint(told)])


@comment.command("list")
@json_option
def list_comments() -> None:
    """Print the comments that wait, as Markdown to paste to an agent."""
    with current_workspace() as workspace:
        found = workspace.comment_list()
    if not found.comments and not wants_json():
        say("No comment is waiting.", err=True)
    report(found, ("\t".join(map(paint, line.split("\t"))) for line in found.markdown.split("\n")[:-1]))


@comment.command()
@click.argument("ids", metavar="[ID]...", type=click.IntRange(1), nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every comment that waits.")
@json_option
def remove(ids: tuple[int, ...], everything: bool) -> None:
    """Remove comments before the agent sees them."""
    with current_workspace() as workspace:
        removed = workspace.comment_remove(ids=ids, all=everything)
    report(removed, [f"Removed {count(len(removed.comments), 'comment')}."])


COMMANDS = [review, keep, reject, comment]
