"""`copy`."""

import click

from hutch_ls.cli.opening import PATH, current_workspace
from hutch_ls.cli.render.output import Exit, json_option, paint, report
from hutch_ls.cli.render.phrases import section, skipped_lines
from hutch_ls.present.words import count


@click.command()
@click.argument("checkpoint")
@click.argument("folder", metavar="DIR", type=PATH)
@json_option
def copy(checkpoint: str, folder: str) -> None:
    """Copy the project as it was at a checkpoint.

    DIR is a new or empty folder. CHECKPOINT is 7 (the start of turn 7), 7.2, 7.end, r3, a saved name or now.
    """
    with current_workspace() as workspace:
        done = workspace.copy(checkpoint, folder)
    lines = [
        paint(f"Copied {count(done.files, 'file')}, as at checkpoint {checkpoint}, to {done.folder}."),
        *section("Left out", skipped_lines(done.skipped), "warning"),
    ]
    report(done, lines, Exit.LEFT_OUT if done.skipped else Exit.DONE)


COMMANDS = [copy]
SECTION = "Look at history"
