"""`status`."""

from collections.abc import Iterator
from typing import Any

import click

from hutch_ls.cli.opening import current_workspace
from hutch_ls.cli.render.output import Cell, json_option, paint, report, table
from hutch_ls.cli.render.phrases import ago, change_lines, numbered, section, size, skipped_lines
from hutch_ls.link.client import residents
from hutch_ls.model.as_json import to_json
from hutch_ls.model.turns import Status
from hutch_ls.present.paths import shown
from hutch_ls.present.words import count

_LONGEST_LIST = 20


@click.command()
@json_option
def status() -> None:
    """Show the present, and what is not protected."""
    with current_workspace() as workspace:
        found = workspace.status()
    listening = residents(found.root)
    report({**to_json(found), "residents": listening}, _lines(found, listening))


def _lines(found: Status, listening: list[dict[str, Any]]) -> Iterator[str]:
    yield from table((), [[(name, "faint"), text] for name, text in _facts(found, listening)])
    yield from section("Warnings", [f"  {paint(warning)}" for warning in found.warnings], "warning")
    failures: list[list[Cell]] = [
        [(ago(failure.at), "faint"), failure.session, failure.event.replace("_", " "), failure.message]
        for failure in found.failures
    ]
    yield from section("Failed checkpoints", _shortened(table((), failures, "  ")), "alarm")
    yield from section("Changed since the last checkpoint", _shortened(change_lines(found.changes)))
    yield from section(
        "Unsaved in an editor", _shortened([f"  {paint(shown(path))}" for path in found.unsaved])
    )
    yield from section(
        "Ignored data that is not guarded", _shortened(skipped_lines(found.unguarded)), "warning"
    )
    patterns = table((), [[each.path, (each.reason, "faint")] for each in found.dead_includes], "  ")
    yield from section("In `include`, but can never match", patterns, "warning")
    named = {each.path for each in found.unguarded}
    others = [each for each in found.unprotected if each.path not in named]
    yield from section("Not protected", _shortened(skipped_lines(others)), "warning")


def _facts(found: Status, listening: list[dict[str, Any]]) -> Iterator[tuple[str, Cell]]:
    yield "Workspace", (found.root, "strong")
    if not found.enabled:
        yield "Recording", ("off: the setting `enabled` is false", "warning")
    if found.store:
        yield "Store", found.store
        yield "Holds", f"{count(found.captured_files, 'file')}, {size(found.store_bytes)} with their history"
        if found.guarded_files:
            yield (
                "Guards",
                f"{count(found.guarded_files, 'file')} of ignored data, {size(found.guarded_bytes)}",
            )
        yield "Newest turn", str(found.turn or "none")
    else:
        yield "Store", "none yet; the first turn or `hutch init` makes it"
    if found.open_turns:
        yield "At work", (numbered("turn", found.open_turns), "warning")
    if found.redo:
        first = found.redo[0]
        more = f", then {len(found.redo) - 1} more" if found.redo[1:] else ""
        yield "Redo", f"reverses {first.operation} {first.target} ({first.checkpoint}){more}"
    if found.pending_restore:
        yield "Interrupted", (f"restore {found.pending_restore}; `hutch recover` finishes it", "alarm")
    for one in listening:
        what = one["editor"] or "Hutch, to keep checkpoints quick"
        who = f"{what} (process {one['pid']}, version {one['version']})"
        state: Cell = who if one["answering"] else (f"{who}: not answering; see `hutch doctor`", "warning")
        yield "Editor" if one["editor"] else "Background", state
    if not any(one["editor"] for one in listening):
        yield "Editor", "none connected"


def _shortened(lines: list[str]) -> list[str]:
    if len(lines) <= _LONGEST_LIST:
        return lines
    return [
        *lines[:_LONGEST_LIST],
        paint(f"  and {len(lines) - _LONGEST_LIST:,} more; --json lists all", "faint"),
    ]


COMMANDS = [status]
