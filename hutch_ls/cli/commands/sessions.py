"""`session` and `export`."""

import json

import click

from hutch_ls.agents.fork import fork
from hutch_ls.cli.commands.record import noting_failure, tidy
from hutch_ls.cli.completing import sessions, turns
from hutch_ls.cli.opening import current_workspace
from hutch_ls.cli.render.outcome import fork_lines
from hutch_ls.cli.render.output import Cell, json_option, paged, paint, report, table
from hutch_ls.cli.render.phrases import ago
from hutch_ls.history.refs import whole_generated_id
from hutch_ls.model.as_json import to_json
from hutch_ls.model.turns import Session


@click.group()
def session() -> None:
    """List sessions, end one, or fork its conversation."""


@session.command("list")
@json_option
def list_sessions() -> None:
    """List the sessions in this workspace."""
    with current_workspace() as workspace:
        found = workspace.sessions()
    lines = table(("session", "agent", "turns", "last seen", "state"), map(_row, found))
    report({"sessions": to_json(found)}, paged(lines if found else ["No sessions yet."]))


@session.command("end")
@click.argument("name", metavar="ID", shell_complete=sessions)
@json_option
def end_session(name: str) -> None:
    """End a session, so that its older turns can be pruned."""
    with current_workspace() as workspace:
        ids = [found.session for found in workspace.sessions()]
        name = whole_generated_id(name, ids)
        with noting_failure(workspace, name, "end_session"):
            recorded = workspace.end_session(name)
        tidy(workspace)
    unknown = f"There is no session {name}. `hutch session list` shows them."
    report(recorded, [paint(f"Session {name} ended." if name in ids else unknown)])


@session.command("fork")
@click.argument("checkpoint", metavar="N[.end]", shell_complete=turns)
@json_option
def fork_session(checkpoint: str) -> None:
    """Copy an agent's conversation up to a turn, and say how to resume the copy.

    The copy ends just before turn N's prompt, or with N.end just after that turn. No file changes.
    """
    with current_workspace() as workspace:
        forked = fork(workspace, checkpoint=checkpoint)
    report(forked, fork_lines(forked))


@click.command()
@click.option("--session", metavar="ID", required=True, help="The session whose active turns to print.")
@json_option
def export(session: str) -> None:
    """Print a session's turn log as JSON Lines."""
    with current_workspace() as workspace:
        turns = workspace.export(session)
    report(turns, map(json.dumps, turns))


def _row(found: Session) -> list[Cell]:
    state = f"in turn {found.open_turn}" if found.open_turn else "live" if found.live else "ended"
    fork = f", continues {found.continues}" if found.continues else ""
    seen = ago(found.last_seen_at)
    return [(found.session, "name"), found.agent or "", str(found.turns), (seen, "faint"), state + fork]


COMMANDS = [session, export]
