"""`bisect`."""

import os
import shlex
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from hutch_ls.cli.completing import checkpoints
from hutch_ls.cli.here import here
from hutch_ls.cli.opening import current_workspace, end_progress
from hutch_ls.cli.render.output import Exit, json_option, paint, report, say
from hutch_ls.cli.render.phrases import change_lines, section, skipped_lines
from hutch_ls.model.deeds import Bisected, Trial
from hutch_ls.present.paths import shown
from hutch_ls.present.words import brief, count, some

_LOOKS = {"passes": "good", "fails": "bad", "skipped": "warning"}
_MAX_WAYS = 5


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", metavar="-- CMD...", nargs=-1, required=True)
@click.option(
    "--good",
    metavar="CHECKPOINT",
    shell_complete=checkpoints,
    help="Where it passes.  [default: the oldest active turn]",
)
@click.option(
    "--bad", metavar="CHECKPOINT", shell_complete=checkpoints, help="Where it fails.  [default: now]"
)
@click.option("--in-place", is_flag=True, help="Run in the workspace, and come back afterwards.")
@json_option
def bisect(command: tuple[str, ...], good: str | None, bad: str | None, in_place: bool) -> None:
    """Find the turn that made a command fail.

    It runs CMD on old states in a scratch copy. Status 0 passes, 125 skips the state, and any other fails.
    """
    with current_workspace() as workspace, _ended_as_by_interrupt():
        found = workspace.bisect(
            command, good=good, bad=bad, in_place=in_place, folder=here(), on_trial=_tell
        )
        end_progress()
        status = Exit.LEFT_OUT if found.skipped or not found.author else Exit.DONE
        report(found, list(_lines(found, workspace.root)), status)


@contextmanager
def _ended_as_by_interrupt() -> Iterator[None]:
    """So that a closed terminal, too, leaves no old files and no scratch copy."""
    numbers = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
    caught = [number for number in numbers if signal.getsignal(number) is signal.SIG_DFL]
    for number in caught:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in caught:
            signal.signal(number, signal.SIG_DFL)


def _tell(trial: Trial) -> None:
    end_progress()
    lead = paint(f"hutch: run {trial.run}, {trial.state}", "strong")
    if trial.verdict:
        say(f"{lead}: {paint(trial.verdict, _LOOKS[trial.verdict])}", err=True)
    else:
        say(lead + (f" ({count(trial.left, 'state')} in doubt)" if trial.left else ""), err=True)


def _lines(found: Bisected, root: Path) -> Iterator[str]:
    if not found.author:
        yield paint(f"States were skipped, so it can be any of: {some(found.suspects, 20)}.", "strong")
    elif found.turn:
        action = f", in action {found.turn}.{found.action}" if found.action else ""
        yield paint(f"Turn {found.turn} made it fail{action}: '{brief(found.prompt or '', 200)}'", "strong")
    else:
        yield paint(f"No turn made it fail. It was {found.suspects[0]}:", "strong")
    yield from change_lines(found.files)
    if found.uncertain:
        yield paint("Some of these changes may be someone else's.", "warning")
    if found.leaks:
        doubt = (
            f"Through {some(map(shown, found.leaks))}, the command may have read today's files, not the old."
        )
        yield paint(f"{doubt} --in-place makes sure.", "warning")
    if found.revert:
        yield f"`hutch diff {found.revert}` shows it, and `hutch revert {found.revert}` takes it back."
    else:
        for path, version in sorted(found.before.items())[:_MAX_WAYS]:
            file = shlex.quote(os.path.relpath(root / path, here()))
            yield paint(f"`hutch restore {version} --path {file}` puts that file back as it was before.")
    yield from section("Left out", skipped_lines(found.skipped), "warning")


COMMANDS = [bisect]
SECTION = "Look at history"
