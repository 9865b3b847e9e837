"""`cat`."""

import sys

import click

from hutch_ls.cli.completing import checkpoints
from hutch_ls.cli.opening import PATH, check_paths, current_workspace
from hutch_ls.cli.render.output import json_option, paged, paint, report, wants_json
from hutch_ls.cli.render.phrases import size
from hutch_ls.text.diff import bare_lines


@click.command()
@click.argument("checkpoint", shell_complete=checkpoints)
@click.argument("file", type=click.Path(), metavar="FILE", required=False)
@json_option
def cat(checkpoint: str, file: str | None) -> None:
    """Print a file as it was at a checkpoint.

    CHECKPOINT is 7 (the start of turn 7), 7.2, 7.end, r3, a saved name, or an id from `hutch log`.
    Piped, the output is the file's exact bytes.
    """
    if file is None:
        checkpoint, _, file = checkpoint.partition(":")
    if not file:
        raise click.UsageError("Give a checkpoint and a file, as in `hutch cat 7 app.py`.")
    path = PATH.convert(file, None, None)
    with current_workspace() as workspace:
        check_paths(workspace, [path])
        found = workspace.cat(checkpoint, path)
    if not (wants_json() or sys.stdout.isatty()):
        click.echo(found.data, nl=False)
    elif found.text is None:
        report(found, [f"A binary file of {size(found.size)}. To save it, add `> FILE` to the command."])
    else:
        report(found, paged("\t".join(map(paint, line.split("\t"))) for line in bare_lines(found.text)))


COMMANDS = [cat]
SECTION = "Look at history"
