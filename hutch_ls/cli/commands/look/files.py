"""`diff`, `blame` and `log`."""

import os
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence

import click

from hutch_ls.cli.completing import checkpoints, turn_then_files
from hutch_ls.cli.here import absolute, here
from hutch_ls.cli.opening import PATH, check_paths, current_workspace
from hutch_ls.cli.render.hunks import diff_lines, source, stat_lines
from hutch_ls.cli.render.output import Cell, Exit, json_option, paged, paint, report, say, table, wants_json
from hutch_ls.cli.render.phrases import CHANGE_LOOKS, ago, gist, section, size, skipped_lines
from hutch_ls.history.refs import is_numbered
from hutch_ls.model.diffs import Blame, FileLog, Version
from hutch_ls.present.paths import as_argument, shown
from hutch_ls.text.patch import git_patch
from hutch_ls.workspace import Workspace

_AUTHORS = {"person": "you", "restore": "a restore"}


@click.command()
@click.argument("words", nargs=-1, metavar="[N[.A]|N..M|rK] [FILE]...", shell_complete=turn_then_files)
@click.option(
    "--to",
    metavar="now|CHECKPOINT",
    shell_complete=checkpoints,
    help="Compare the start of N, or any checkpoint, with this.",
)
@click.option("--path", "paths", type=PATH, multiple=True, help="The same as FILE.")
@click.option("--stat", is_flag=True, help="Only count each file's added and removed lines.")
@click.option("--numbered", is_flag=True, help="Show numbered hunks even when piped.")
@json_option
def diff(words: tuple[str, ...], to: str | None, paths: tuple[str, ...], stat: bool, numbered: bool) -> None:
    """Show what a turn changed.

    With no number, the newest turn. 2..8 is turns 2 to 8 together, without your own edits; 7.2 is one
    action, and r3 a restore. Piped, the output is a patch for `git apply`.
    """
    with current_workspace() as workspace:
        turn = words[0] if words and _names_a_point(workspace, words[0], to) else None
        if turn and words[1:] and is_numbered(words[1]) and not os.path.lexists(absolute(words[1])):
            ways = f"`hutch diff {turn}..{words[1]}`, or `hutch diff {turn} --to {words[1]}` with your edits"
            raise click.UsageError(f"For more than one turn, give {ways}.")
        files = [PATH.convert(word, None, None) for word in words[turn is not None :]]
        workspace.require_known(files)
        check_paths(workspace, paths)
        found = workspace.diff(turn, to=to, paths=[*files, *paths], stat=stat)
    status = Exit.LEFT_OUT if found.skipped else Exit.DONE
    left_out = section("Left out", skipped_lines(found.skipped), "warning")
    if wants_json():
        report(found, (), status)
    elif stat or numbered or sys.stdout.isatty():
        lines = stat_lines(found) if stat else diff_lines(found.files)
        report(
            found, paged([*(lines if found.files else [_no_changes([*files, *paths])]), *left_out]), status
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
        check_paths(workspace, [file])
        found = workspace.blame(file)
    report(found, paged(_blame_lines(found)))


@click.command()
@click.argument("file", type=PATH)
@json_option
def log(file: str) -> None:
    """List every recorded version of a file."""
    with current_workspace() as workspace:
        check_paths(workspace, [file])
        found = workspace.log(file)
        turns = [] if wants_json() else workspace.list(all=True, paths=[file]).turns
    report(found, paged(_log_lines(found, {turn.turn: turn.prompt for turn in turns})))


def _names_a_point(workspace: Workspace, word: str, to: str | None) -> bool:
    """A file that is called 7 can be named as ./7."""
    if is_numbered(word) or to is None:
        return is_numbered(word)
    is_saved = any(saved.name == word for saved in workspace.list(limit=0).checkpoints)
    return is_saved or not os.path.lexists(absolute(word))


def _no_changes(paths: Sequence[str]) -> str:
    if not paths:
        return "No changes."
    names = " ".join(shlex.quote(os.path.relpath(path, here())) for path in paths)
    return paint(f"No changes there. `hutch list {names}` lists the turns that made some.")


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
                    turn.agent or "an agent",
                    gist(turn.prompt),
                ]
                for turn in found.turns
            ],
        )


def _log_lines(found: FileLog, prompts: Mapping[int, str]) -> Iterator[str]:
    if not found.versions:
        yield paint(f"No version of {shown(found.path)} is recorded. `hutch status` lists what is left out.")
        return
    rows = [_version_row(version, _author(version, prompts)) for version in found.versions]
    yield from table(("checkpoint", "when", "change", "size", "by"), rows)
    yield paint(f"`hutch restore CHECKPOINT --path {as_argument(found.path)}` brings one back.", "faint")


def _author(version: Version, prompts: Mapping[int, str]) -> str:
    """A checkpoint may be named after a turn that had no part in the version, which then has to be said."""
    if version.author == "first":
        return "as Hutch first saw it"
    if version.turn:
        prompt = gist(prompts.get(version.turn, ""))
        doubt = "perhaps " * (version.author == "uncertain")
        return f"{doubt}turn {version.turn}" + (f", '{prompt}'" if prompt else "")
    who = _AUTHORS.get(version.author, version.author)
    number, _, part = version.checkpoint.partition(".")
    if not (number.isdecimal() and is_numbered(version.checkpoint)):
        return who
    if part == "end":
        return f"{who}, before turn {number} ended"
    return f"{who}, before {'action' if part else 'turn'} {version.checkpoint}"


def _version_row(version: Version, author: str) -> list[Cell]:
    change: Cell = (version.change + (" (unsaved)" if version.unsaved else ""), CHANGE_LOOKS[version.change])
    if version.renamed_from:
        change = (f"renamed from {shown(version.renamed_from)}", CHANGE_LOOKS["modified"])
    return [
        (version.checkpoint, "name"),
        (ago(version.at), "faint"),
        change,
        "" if version.size is None else size(version.size),
        author,
    ]


COMMANDS = [diff, blame, log]
