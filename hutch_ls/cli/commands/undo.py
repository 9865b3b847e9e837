"""The commands that write history back."""

import os
from collections.abc import Callable
from typing import Any

import click

from hutch_ls.agents import fork
from hutch_ls.cli.completing import checkpoints, sessions, turns
from hutch_ls.cli.conversation import conversation_option
from hutch_ls.cli.dialogue import Dialogue, offer_fork
from hutch_ls.cli.opening import PATH, check_paths, current_workspace, end_progress
from hutch_ls.cli.render.outcome import exit_status, result_lines
from hutch_ls.cli.render.output import can_ask, json_option, paged, report
from hutch_ls.model.plans import Restored, RestoreOptions
from hutch_ls.workspace import Workspace

_POLICY = click.Choice(["abort", "skip", "markers", "words", "overwrite"], case_sensitive=False)


def _parse_resolutions(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    resolutions = {}
    for text in given:
        path, _, policy = text.rpartition("=")
        if not path:
            raise click.BadParameter("Write it as PATH=CHOICE, such as app.py=skip.")
        resolutions[os.path.abspath(path)] = _POLICY.convert(policy, option, context)
    return resolutions


def restore_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option("--dry-run", is_flag=True, help="Show the plan and write nothing."),
        click.option("--diff", "diffs", is_flag=True, help="Also show how each file changes."),
        click.option("--expect", metavar="ID", help="Write nothing unless the plan is the one with this id."),
        click.option("--yes", "-y", is_flag=True, help="Ask nothing, even at a terminal."),
        click.option("--on-conflict", type=_POLICY, help="What to do where others' edits overlap."),
        click.option("--force", is_flag=True, help="The same as --on-conflict overwrite."),
        click.option(
            "--resolve",
            "resolutions",
            metavar="PATH=CHOICE",
            multiple=True,
            callback=_parse_resolutions,
            help="--on-conflict for one file.",
        ),
        click.option(
            "--uncertain",
            type=click.Choice(["undo", "keep"], case_sensitive=False),
            help="What to do with changes that may not be the agent's.",
        ),
        click.option(
            "--data",
            type=click.Choice(["restore", "keep"], case_sensitive=False),
            help="What to do with ignored data, such as a database, that has changed.",
        ),
        click.option("--scope", metavar="code|conversation|both", help="What to restore.  [default: both]"),
        click.option("--path", "paths", type=PATH, multiple=True, help="Only this file or folder."),
        click.option("--exclude", type=PATH, multiple=True, help="Leave this file or folder as it is."),
        click.option(
            "--session",
            metavar="ID",
            shell_complete=sessions,
            help="The session meant, where several were at work.",
        ),
        click.option("--all-sessions", is_flag=True, help="Also rewind other sessions' later turns."),
        conversation_option,
        json_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@restore_options
def undo(**given: Any) -> None:
    """Take back the newest turn that changed something."""
    perform(Workspace.undo, **given)


@click.command()
@restore_options
def redo(**given: Any) -> None:
    """Reverse the last undo, rewind, revert or restore."""
    perform(Workspace.redo, **given)


@click.command()
@click.argument("turn", metavar="N[.A]", shell_complete=turns)
@restore_options
def rewind(turn: str, **given: Any) -> None:
    """Go back to just before a turn, keeping your own edits."""
    perform(Workspace.rewind, turn, **given)


@click.command()
@click.argument("turn", metavar="N[.A]|rK", shell_complete=turns)
@click.argument("files", metavar="[FILE]...", type=PATH, nargs=-1)
@click.option(
    "--hunk",
    "hunks",
    type=click.IntRange(1),
    metavar="H",
    multiple=True,
    help="Only this hunk of `hutch diff`.",
)
@restore_options
def revert(turn: str, **given: Any) -> None:
    """Take back one turn, action, file or hunk alone."""
    perform(Workspace.revert, turn, **given)


@click.command()
@click.argument("turn", metavar="N[.A]", shell_complete=turns)
@restore_options
def reapply(turn: str, **given: Any) -> None:
    """Merge a turn's changes into the present again.

    For a turn that was undone, or whose work was overwritten, as by saving a stale buffer.
    """
    perform(Workspace.reapply, turn, **given)


@click.command()
@click.argument("checkpoint", shell_complete=checkpoints)
@click.argument("files", metavar="[FILE]...", type=PATH, nargs=-1)
@restore_options
def restore(checkpoint: str, **given: Any) -> None:
    """Make the files exactly what they were at a checkpoint.

    Unlike a rewind, this takes back everyone's changes. CHECKPOINT is 7 (the start of turn 7), 7.2, 7.end,
    r3 (just before restore 3), a saved name, or an id from `hutch log`.
    """
    perform(Workspace.restore, checkpoint, **given)


@click.command()
@json_option
def recover() -> None:
    """Finish a restore that was interrupted."""
    with current_workspace() as workspace:
        _finish(workspace, workspace.recover(), previewed=False)


def perform(operation: Callable[..., Restored], *target: str, yes: bool, force: bool, **given: Any) -> None:
    given["paths"] += given.pop("files", ())
    if force:
        if given["on_conflict"] not in (None, "overwrite"):
            raise click.UsageError(f"--force contradicts --on-conflict {given['on_conflict']}.")
        given["on_conflict"] = "overwrite"
    chosen: Any = {name: value for name, value in given.items() if value is not None}
    with current_workspace() as workspace:
        check_paths(workspace, [*given["paths"], *given["exclude"], *given["resolutions"]])

        def attempt(options: RestoreOptions) -> Restored:
            return operation(workspace, *target, **options)

        previewed = can_ask() and not yes and not given["dry_run"]
        result = Dialogue(workspace, attempt, chosen).run() if previewed else attempt(chosen)
        _finish(workspace, result, previewed=previewed)


def _finish(workspace: Workspace, result: Restored, *, previewed: bool) -> None:
    end_progress()
    (fork.offer if previewed else fork.resume)(workspace, result)
    lines = result_lines(result, previewed=previewed)
    report(result, paged(lines) if result.outcome == "planned" else lines)
    if result.fork_offer:
        offer_fork(workspace, result.fork_offer)
    click.get_current_context().exit(exit_status(result))


COMMANDS = [undo, redo, rewind, revert, reapply, restore, recover]
