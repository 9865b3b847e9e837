"""Commands that take a checkpoint: turn and action boundaries, and named checkpoints."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from hutch_ls.cli.conversation import conversation_option
from hutch_ls.cli.opening import PATH, current_workspace, end_progress
from hutch_ls.cli.render.output import json_option, paint, report, warn
from hutch_ls.model.checkpoints import Recorded
from hutch_ls.model.errors import HutchError
from hutch_ls.present.paths import shown
from hutch_ls.present.words import count
from hutch_ls.workspace import Workspace

session_option = click.option(
    "--session", metavar="ID", default="cli", show_default=True, help="The session that the turn belongs to."
)
agent_option = click.option("--agent", metavar="NAME", help="The agent's name, for the history.")
_id_option = click.option("--id", metavar="ID", help="Your name for the action, to tell parallel ones apart.")


@click.group()
def turn() -> None:
    """Mark where a turn begins and ends."""


@turn.command("begin")
@session_option
@click.option("--prompt", default="", help="What the agent was asked.")
@agent_option
@conversation_option
@click.option("--reports-actions", is_flag=True, help="Every tool call will be reported with `hutch action`.")
@json_option
def begin_turn(
    session: str, prompt: str, agent: str | None, conversation: list[Any] | None, reports_actions: bool
) -> None:
    """Take the checkpoint before a turn."""
    with current_workspace() as workspace, noting_failure(workspace, session, "begin_turn", prompt, agent):
        recorded = workspace.begin_turn(
            session, prompt=prompt, agent=agent, conversation=conversation, reports_actions=reports_actions
        )
    _report(recorded, f"Turn {recorded.turn} began." if recorded.turn else "Turn checkpoints are off here.")


@turn.command("end")
@session_option
@conversation_option
@click.option("--interrupted", is_flag=True, help="The agent was stopped early.")
@click.option("--reply", metavar="TEXT", help="The agent's last message.")
@json_option
def end_turn(session: str, conversation: list[Any] | None, interrupted: bool, reply: str | None) -> None:
    """Take the checkpoint after a turn."""
    with current_workspace() as workspace:
        with noting_failure(workspace, session, "end_turn"):
            recorded = workspace.end_turn(
                session, conversation=conversation, interrupted=interrupted, reply=reply
            )
        tidy(workspace)
    _report(
        recorded, f"Turn {recorded.turn} ended." if recorded.turn else f"Session {session} has no open turn."
    )


@click.group()
def action() -> None:
    """Mark where a tool call begins and ends."""


@action.command("begin")
@session_option
@click.option("--tool", metavar="NAME", required=True, help="The tool that is about to run.")
@click.option("--path", "paths", type=PATH, multiple=True, help="A path it will write; with none, any path.")
@_id_option
@click.option(
    "--message-count", type=click.IntRange(0), metavar="N", help="The conversation's length so far."
)
@click.option("--command", metavar="TEXT", help="The command line that it will run.")
@click.option("--may-be-denied", is_flag=True, help="Nothing is surely its work until its end is reported.")
@json_option
def begin_action(session: str, **call: Any) -> None:
    """Take the checkpoint before a tool call."""
    with current_workspace() as workspace, noting_failure(workspace, session, "begin_action"):
        recorded = workspace.begin_action(session, **call)
    began = f"Action {recorded.turn}.{recorded.action} began."
    _report(recorded, began if recorded.action else "No action was recorded here.")


@action.command("end")
@session_option
@_id_option
@click.option("--failed", is_flag=True, help="The tool reported a failure.")
@json_option
def end_action(session: str, id: str | None, failed: bool) -> None:
    """Take the checkpoint after a tool call."""
    with current_workspace() as workspace, noting_failure(workspace, session, "end_action"):
        recorded = workspace.end_action(session, id=id, failed=failed)
    ended = f"Action {recorded.turn}.{recorded.action} ended."
    _report(recorded, ended if recorded.action else f"Session {session} has no open action.")


@click.command()
@click.argument("name")
@json_option
def save(name: str) -> None:
    """Save the present as a named checkpoint."""
    with current_workspace() as workspace:
        checkpoint = workspace.save(name)
    report(checkpoint, [f"Saved {paint(checkpoint.name, 'name')}."])


@click.command()
@click.argument("name")
@json_option
def forget(name: str) -> None:
    """Drop a named checkpoint; no file changes."""
    with current_workspace() as workspace:
        checkpoint = workspace.forget(name)
    report(checkpoint, [f"Forgot {paint(checkpoint.name, 'name')}."])


@contextmanager
def noting_failure(
    workspace: Workspace, session: str, event: str, prompt: str = "", agent: str | None = None
) -> Iterator[None]:
    """The agent may well go on after a failed checkpoint, so the failure has to outlast this process."""
    try:
        yield
    except Exception as error:
        if not (isinstance(error, HutchError) and error.kind == "usage"):
            workspace.record_failure(session, event, str(error), prompt=prompt, agent=agent)
        raise
    finally:
        end_progress()


def tidy(workspace: Workspace) -> None:
    """Upkeep after work that is already durable, and that its failure must not seem to undo."""
    try:
        workspace.tidy()
    except Exception as error:
        warn(f"Hutch could not prune old history: {error}")


def warn_of_skipped(recorded: Recorded) -> None:
    if recorded.skipped:
        first = recorded.skipped[0]
        paths = count(len(recorded.skipped), "path")
        example = f"{shown(first.path)} ({first.reason})"
        warn(f"Hutch did not capture {paths}, such as {example}. See `hutch status`.")


def _report(recorded: Recorded, line: str) -> None:
    warn_of_skipped(recorded)
    report(recorded, [paint(line)])


COMMANDS = [turn, action, save, forget]
