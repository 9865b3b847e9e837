"""Turns and restores as a table."""

import sys
from collections.abc import Iterator, Mapping

from hutch_ls.cli.render import branches
from hutch_ls.cli.render.output import Cell, clip, table, wants_json
from hutch_ls.cli.render.phrases import ago, gist, without_old_names
from hutch_ls.model.turns import History, PastRestore, Turn

_COLUMNS = ("", "turn", "when", "session", "agent", "files", "lines", "state", "prompt")
_NAME_WIDTH = 14
_ID_START = 8
_MANY_FILES = 10_000


def files_worth_reading() -> int | None:
    """A table only counts a turn's files."""
    return None if wants_json() else _MANY_FILES


def turn_table(history: History, *, drawn: bool = False) -> Iterator[str]:
    """The prompts get the room of any column that would say nothing."""
    sessions = _session_names({turn.session for turn in history.turns})
    items = branches.draw(history) if drawn else (("", turn) for turn in history.turns)
    rows = []
    for lead, item in items:
        row = _turn_row(item) if isinstance(item, Turn) else _restore_row(item)
        if lead:
            row[""] = lead
        if len(sessions) > 1:
            look = "" if isinstance(item, Turn) and item.active else "faint"
            row["session"] = (sessions.get(item.session or "", ""), look)
        rows.append(row)
    if rows:
        columns = [name for name in _COLUMNS if any(name in row for row in rows)]
        yield from table(columns, [[row.get(name, "") for name in columns] for row in rows])


def _session_names(ids: set[str]) -> Mapping[str, str]:
    """At a terminal, as much of a long id as `--session` needs."""
    names = {id: id for id in ids}
    for id in ids if sys.stdout.isatty() else ():
        length = _ID_START
        while length < len(id) and any(other.startswith(id[:length]) for other in ids - {id}):
            length += 1
        if len(id) > _NAME_WIDTH and not id[length:].isdecimal():
            names[id] = id[:length]
    return names


def _turn_row(turn: Turn) -> dict[str, Cell]:
    look = "" if turn.active else "faint"
    row: dict[str, Cell] = {
        "turn": (str(turn.turn), look or "name"),
        "when": (ago(turn.started_at), "faint"),
        "files": (str(turn.file_count or len(without_old_names(turn.files))), look),
        "prompt": (gist(turn.prompt), look),
    }
    if turn.agent:
        row["agent"] = (clip(turn.agent, _NAME_WIDTH), look)
    if turn.added_lines is not None:
        row["lines"] = (f"+{turn.added_lines} -{turn.removed_lines}", look)
    if turn.failure:
        row["state"] = ("not rewindable", "bad")
    elif turn.active and turn.taken_back:
        row["state"] = ("code taken back" if turn.taken_back == "all" else "partly taken back", "warning")
    elif turn.committed:
        row["state"] = ("committed", "good")
    elif turn.state != "done":
        row["state"] = (turn.state, "warning")
    return row


def _restore_row(restore: PastRestore) -> dict[str, Cell]:
    what = f"{restore.operation} {restore.target}".strip() + (" (can be redone)" if restore.redoable else "")
    return {
        "turn": (restore.checkpoint, "warning"),
        "when": (ago(restore.created_at), "faint"),
        "prompt": (what, "warning"),
    }
