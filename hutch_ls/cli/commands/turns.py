"""`list` and `show`."""

import sys
from collections.abc import Iterator

import click

from hutch_ls.cli.opening import current_workspace
from hutch_ls.cli.render import branches
from hutch_ls.cli.render.output import Cell, clip, json_option, paged, paint, report, table, wants_json
from hutch_ls.cli.render.phrases import (
    ago,
    change_lines,
    clock,
    gist,
    section,
    skipped_lines,
    without_old_names,
)
from hutch_ls.model.turns import Action, History, PastRestore, Turn
from hutch_ls.present.words import brief, count

_PAGE = 20
_SESSION_WIDTH = 14


@click.command("list")
@click.option("--all", "everything", is_flag=True, help="Draw abandoned turns and restores too.")
@click.option("--session", metavar="ID", help="Only this session's turns.")
@click.option(
    "--limit",
    "-n",
    type=click.IntRange(0, 2**31),
    metavar="N",
    help=f"Only the newest N turns; 0 for all.  [default: {_PAGE} at a terminal, else all]",
)
@click.option("--stats", is_flag=True, help="Count each turn's added and removed lines.")
@json_option
def list_turns(everything: bool, session: str | None, limit: int | None, stats: bool) -> None:
    """List the turns and named checkpoints."""
    if limit is None and sys.stdout.isatty() and not wants_json():
        limit = _PAGE
    with current_workspace() as workspace:
        history = workspace.list(all=everything, session=session, limit=limit or None, stats=stats)
    report(history, paged(_history_lines(history, everything)))


@click.command()
@click.argument("turn", metavar="N")
@json_option
def show(turn: str) -> None:
    """Show one turn: its prompt, files and actions."""
    with current_workspace() as workspace:
        found = workspace.show(turn)
    report(found, paged(_turn_lines(found)))


def _history_lines(history: History, everything: bool) -> Iterator[str]:
    if history.earlier:
        yield paint(
            f"{count(history.earlier, 'earlier turn')} not shown; `--limit 0` lists them all.", "faint"
        )
    drawn = branches.draw(history) if everything else (("", turn) for turn in history.turns)
    rows = [
        _turn_row(lead, item) if isinstance(item, Turn) else _restore_row(lead, item) for lead, item in drawn
    ]
    if rows:
        columns = [name for name in _COLUMNS if any(name in row for row in rows)]
        yield from table(columns, [[row.get(name, "") for name in columns] for row in rows])
    elif everything:
        yield "No turns yet. Connect an agent with `hutch install`, or use `hutch run -- CMD`."
    else:
        yield "No active turns. `hutch list --all` shows abandoned ones; `hutch install` connects an agent."
    if rows and everything:
        yield paint("● active  ○ taken back  ↶ restore", "faint")
    saved: list[list[Cell]] = [
        [(item.name, "name"), (ago(item.created_at), "faint")] for item in history.checkpoints
    ]
    yield from section("Named checkpoints", table((), saved, "  "))


_COLUMNS = ("", "turn", "when", "session", "agent", "files", "lines", "state", "prompt")


def _turn_row(lead: str, turn: Turn) -> dict[str, Cell]:
    look = "" if turn.active else "faint"
    row: dict[str, Cell] = {
        "turn": (str(turn.turn), look or "name"),
        "when": (ago(turn.started_at), "faint"),
        "session": (_short(turn.session), look),
        "files": (str(len(without_old_names(turn.files))), look),
        "prompt": (gist(turn.prompt), look),
    }
    if lead:
        row[""] = lead
    if turn.agent:
        row["agent"] = (clip(turn.agent, _SESSION_WIDTH), look)
    if turn.added_lines is not None:
        row["lines"] = (f"+{turn.added_lines} -{turn.removed_lines}", look)
    if turn.failure:
        row["state"] = ("not rewindable", "bad")
    elif turn.state != "done":
        row["state"] = (turn.state, "warning")
    return row


def _restore_row(lead: str, restore: PastRestore) -> dict[str, Cell]:
    what = f"{restore.operation} {restore.target}".strip() + (" (can be redone)" if restore.redoable else "")
    return {
        "": lead,
        "turn": (restore.checkpoint, "warning"),
        "when": (ago(restore.created_at), "faint"),
        "session": (_short(restore.session or ""), "faint"),
        "prompt": (what, "warning"),
    }


def _short(session: str) -> str:
    return clip(session, _SESSION_WIDTH) if sys.stdout.isatty() else session


def _turn_lines(turn: Turn) -> Iterator[str]:
    yield paint(f"Turn {turn.turn}", "strong") + f" ({turn.state}{'' if turn.active else ', taken back'})"
    files = count(len(without_old_names(turn.files)), "file")
    facts = {
        "Session": turn.session,
        "Agent": turn.agent,
        "Started": f"{clock(turn.started_at)} ({ago(turn.started_at)})",
        "Finished": clock(turn.finished_at) if turn.finished_at else "",
        "Changes": f"{files}, +{turn.added_lines or 0} -{turn.removed_lines or 0}",
        "Found by": turn.touched_via,
    }
    yield from table((), [[(name, "faint"), text] for name, text in facts.items() if text], "  ")
    yield from section("Cannot be rewound", [f"  {paint(turn.failure)}"] if turn.failure else [], "alarm")
    yield from section("Prompt", [f"  {paint(line.expandtabs(4))}" for line in turn.prompt.splitlines()])
    reply = (turn.reply or "").splitlines()
    yield from section("Reply", [f"  {paint(line.expandtabs(4))}" for line in reply])
    yield from section("Files", change_lines(turn.files))
    yield from section("Ignored data", change_lines(turn.data or []))
    actions: list[list[Cell]] = [
        [
            (f"{turn.turn}.{action.action}", "name"),
            (_call(action), "bad" if action.failed else ""),
            ", ".join(file.path for file in action.files) or ("no changes", "faint"),
        ]
        for action in turn.actions or ()
    ]
    yield from section("Actions", table((), actions, "  "))
    yield from section("A rewind would leave out", skipped_lines(turn.skipped or ()), "warning")


def _call(action: Action) -> str:
    command = f" {brief(action.command)}" if action.command else ""
    return action.tool + command + (" (open)" if action.open else " (failed)" if action.failed else "")


COMMANDS = [list_turns, show]
