"""`cat`."""

import sys

import click

from hutch_ls.cli.opening import PATH, current_workspace
from hutch_ls.cli.render.output import json_option, paged, paint, report, wants_json
from hutch_ls.cli.render.phrases import size
from hutch_ls.text.diff import bare_lines


@click.command()
@click.argument("checkpoint")
@click.argument("file", type=PATH)
@json_option
def cat(checkpoint: str, file: str) -> None:
    """Print a file as it was at a checkpoint.

    CHECKPOINT is 7 (the start of turn 7), 7.2, 7.end, r3, a saved name, or an id from `hutch log`.
    Piped, the output is the file's exact bytes.
    """
    with current_workspace() as workspace:
        found = workspace.cat(checkpoint, file)
    if not (wants_json() or sys.stdout.isatty()):
        click.echo(found.data, nl=False)
    elif found.text is None:
        report(found, [f"A binary file of {size(found.size)}. To save it, add `> FILE` to the command."])
    else:
        report(found, paged("\t".join(map(paint, line.split("\t"))) for line in bare_lines(found.text)))


COMMANDS = [cat]
SECTION = "Look at history"
