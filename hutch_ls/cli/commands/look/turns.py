"""`list` and `show`."""

import shlex
import sys
from collections.abc import Iterator
from dataclasses import replace

import click

from hutch_ls.cli.completing import sessions, turns
from hutch_ls.cli.first_steps import no_turns
from hutch_ls.cli.opening import PATH, current_workspace
from hutch_ls.cli.render.listing import files_worth_reading, turn_table
from hutch_ls.cli.render.output import Cell, json_option, paged, paint, report, table, wants_json
from hutch_ls.cli.render.phrases import (
    ago,
    change_lines,
    clock,
    section,
    skipped_lines,
    without_old_names,
)
from hutch_ls.model.turns import Action, History, Turn
from hutch_ls.present.paths import shown
from hutch_ls.present.words import brief, count

_PAGE = 20
_EVIDENCE = {
    "structured": "the agent's reports of what it edited",
    "shell-diff": "comparing the files before and after",
}


@click.command("list")
@click.argument("files", nargs=-1, type=PATH, metavar="[FILE]...")
@click.option("--all", "everything", is_flag=True, help="Also draw restores, and turns that were taken back.")
@click.option("--session", metavar="ID", shell_complete=sessions, help="Only this session's turns.")
@click.option("--since", metavar="WHEN", help="Only turns since then: 30m, 1h, 2d, or 2026-01-31.")
@click.option("--everywhere", is_flag=True, help="Add the turns of the repository's other worktrees.")
@click.option(
    "--limit",
    "-n",
    type=click.IntRange(0, 2**31),
    metavar="N",
    help=f"Only the newest N turns; 0 for all.  [default: {_PAGE} at a terminal, else all]",
)
@click.option("--stats", is_flag=True, help="Count each turn's added and removed lines.")
@json_option
def list_turns(
    files: tuple[str, ...],
    everything: bool,
    session: str | None,
    since: str | None,
    everywhere: bool,
    limit: int | None,
    stats: bool,
) -> None:
    """List the turns, or those that changed a file."""
    if limit is None and sys.stdout.isatty() and not wants_json():
        limit = _PAGE
    with current_workspace() as workspace:
        history = workspace.list(
            all=everything,
            session=session,
            limit=limit or None,
            stats=stats,
            paths=files,
            since=since,
            everywhere=everywhere,
            max_files=files_worth_reading(),
        )
        if not (everywhere and history.turns):
            workspace.require_known(files)
    is_filtered = bool(files or session or since)
    report(history, paged(_history_lines(history, str(workspace.root), everything, is_filtered)))


@click.command()
@click.argument("turn", metavar="[N]", required=False, shell_complete=turns)
@json_option
def show(turn: str | None) -> None:
    """Show a turn's prompt, files and actions.

    With no number, the newest turn's.
    """
    with current_workspace() as workspace:
        found = workspace.show(turn, scan=True)
    report(found, paged(_turn_lines(found)))


def _history_lines(history: History, root: str, everything: bool, is_filtered: bool) -> Iterator[str]:
    if history.earlier:
        yield paint(
            f"{count(history.earlier, 'earlier turn')} not shown; `--limit 0` lists them all.", "faint"
        )
    own = replace(history, turns=[turn for turn in history.turns if turn.root in (None, root)])
    yield from turn_table(own, drawn=everything)
    if not (own.turns or own.restores):
        yield "No turns here." if history.turns else _why_none(everything, is_filtered)
    for other in sorted({turn.root for turn in history.turns if turn.root} - {root}):
        there = History([turn for turn in history.turns if turn.root == other])
        title = f"In another worktree; reach these with `hutch -C {shlex.quote(other)}`"
        yield from section(title, list(turn_table(there, drawn=everything)))
    if everything and (history.turns or history.restores):
        yield paint("● active  ○ taken back  ↶ restore", "faint")
    saved: list[list[Cell]] = [
        [(item.name, "name"), (ago(item.created_at), "faint")] for item in history.checkpoints
    ]
    yield from section("Named checkpoints", table((), saved, "  "))


def _why_none(everything: bool, is_filtered: bool) -> str:
    if is_filtered:
        return "No turn matches." if everything else "No active turn matches. `--all` adds those taken back."
    with current_workspace() as workspace:
        return no_turns(workspace)


def _turn_lines(turn: Turn) -> Iterator[str]:
    yield paint(f"Turn {turn.turn}", "strong") + f" ({turn.state}{'' if turn.active else ', taken back'})"
    files = count(len(without_old_names(turn.files)), "file")
    facts = {
        "Session": turn.session,
        "Agent": turn.agent,
        "Started": f"{clock(turn.started_at)} ({ago(turn.started_at)})",
        "Finished": clock(turn.finished_at) if turn.finished_at else "",
        "Changes": f"{files}, +{turn.added_lines or 0} -{turn.removed_lines or 0}",
        "Known from": _EVIDENCE[turn.touched_via] if turn.files else "",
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
            ", ".join(shown(file.path) for file in action.files) or ("no changes", "faint"),
        ]
        for action in turn.actions or ()
    ]
    yield from section("Actions", table((), actions, "  "))
    yield from section("A rewind would leave out", skipped_lines(turn.skipped or ()), "warning")


def _call(action: Action) -> str:
    command = f" {brief(action.command)}" if action.command else ""
    return action.tool + command + (" (open)" if action.open else " (failed)" if action.failed else "")


COMMANDS = [list_turns, show]
