"""`workspaces`."""

import os
import shlex
from collections.abc import Iterator

import click

from hutch_ls.cli.here import absolute
from hutch_ls.cli.opening import current_workspace
from hutch_ls.cli.render.output import Cell, json_option, paint, report, table
from hutch_ls.cli.render.phrases import ago, size
from hutch_ls.model.stores import KeptHistory
from hutch_ls.workspace import Workspace
from hutch_ls.worktree.homes import all_stores


@click.command()
@click.option("--attach", metavar="PATH|ID", help="Give this folder the history of a workspace that is gone.")
@click.option(
    "--remove", metavar="PATH|ID", help="Delete, for good, the history of a workspace that is gone."
)
@json_option
def workspaces(attach: str | None, remove: str | None) -> None:
    """List every history, also of projects that are gone."""
    with current_workspace() if attach else Workspace(os.path.abspath(os.sep)) as workspace:
        found = workspace.workspaces(attach=_history(attach), remove=_history(remove))
    done = [paint(f"Deleted the history of {remove}."), ""] if remove else []
    done += [paint(f"{workspace.root} now has that history."), ""] if attach else []
    report(found, [*done, *_lines(found.workspaces)])


def _history(name: str | None) -> str | None:
    if name == "":
        raise click.UsageError("Give the path or the id of a history.")
    return name if name is None or name in map(os.path.basename, all_stores()) else absolute(name)


def _lines(histories: list[KeptHistory]) -> Iterator[str]:
    if not histories:
        yield "No histories yet. The first turn in a project, or `hutch init`, begins one."
        return
    rows: list[list[Cell]] = [
        [
            (kept.id, "faint"),
            ago(kept.last_used_at) if kept.last_used_at else ("unreadable", "alarm"),
            size(kept.bytes),
            "exists" if kept.exists else ("gone", "warning"),
            kept.root or kept.store,
        ]
        for kept in histories
    ]
    yield from table(("id", "last used", "size", "folder", "root"), rows)
    gone = [kept for kept in histories if not kept.exists]
    if gone:
        yield ""
        if root := next((kept.root for kept in gone if kept.root and not os.path.lexists(kept.root)), None):
            yield paint(f"If it was deleted, `hutch -C {shlex.quote(root)} undo` brings it back.")
        yield f"If it is elsewhere now, run `hutch workspaces --attach {gone[0].id}` there."
        yield f"`hutch workspaces --remove {gone[0].id}` deletes that history for good."


COMMANDS = [workspaces]
SECTION = "Set up and keep up"
