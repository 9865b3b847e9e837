"""Sessions, their turns, and the turns' actions. A family is a session with all of its forks."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from hutch_ls.model.checkpoints import TurnState
from hutch_ls.store.database import Database, pack, unpack


@dataclass
class SessionRow:
    id: str
    family: str
    parent: str | None = None
    agent: str | None = None
    seen: float = 0
    ended: bool = False
    told: int = 0
    """The newest restore that its agent knows of."""
    handoff: dict[str, Any] | None = None


@dataclass
class TurnRow:
    number: int
    session: str
    family: str
    agent: str | None
    prompt: str
    state: TurnState
    active: bool
    parent: int | None
    pre: int
    post: int | None
    started: float
    finished: float | None = None
    reports_actions: bool = False
    edits_buffers: bool = False
    key: str | None = None
    pid: int | None = None
    supervised: bool = False
    anchor: dict[str, Any] = field(default_factory=dict)
    head: str = ""
    conversation_before: int | None = None
    conversation_after: int | None = None
    failure: str | None = None
    stash: str = ""
    """The commit of git's newest stash when it began."""
    reply: str | None = None
    """The agent's last message."""
    stops: int = 0
    """How often its agent has said that it was finished."""

    @property
    def has_conversation(self) -> bool:
        """Whether there is one to take back, here or with the agent."""
        return (
            bool(self.anchor) or self.conversation_before is not None or self.conversation_after is not None
        )


@dataclass
class ActionRow:
    turn: int
    number: int
    tool: str
    key: str | None
    paths: list[str]
    outside: list[str]
    message_count: int | None
    pre: int
    post: int | None = None
    command: str | None = None
    failed: bool = False
    may_be_denied: bool = False
    subagent: str | None = None
    began: float = 0
    asked: float | None = None
    """When the person was asked to allow it."""
    granted: float | None = None
    lapsed: bool = False
    """It was closed without word of its end."""

    @property
    def writes_anywhere(self) -> bool:
        return not self.paths and not self.outside


class Turns:
    """Lists come oldest first."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def session(self, id: str) -> SessionRow | None:
        row = self._database.row("SELECT * FROM sessions WHERE id = ?", id)
        return _session(row) if row else None

    def sessions(self) -> list[SessionRow]:
        return [_session(row) for row in self._database.run("SELECT * FROM sessions ORDER BY seen")]

    def put_session(self, session: SessionRow) -> None:
        *plain, handoff = vars(session).values()
        sql = "INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        self._database.run(sql, *plain, None if handoff is None else json.dumps(handoff))

    def move_family(self, old: str, new: str) -> None:
        for table in ("sessions", "turns", "restores"):
            self._database.run(f"UPDATE {table} SET family = ? WHERE family = ?", new, old)

    def counts_by_session(self) -> dict[str, int]:
        return dict(self._database.run("SELECT session, count(*) FROM turns GROUP BY session"))

    def add(self, turn: TurnRow) -> None:
        """Gives the turn its number."""
        values = _turn_values(turn)
        turn.number = self._database.insert(f"INSERT INTO turns VALUES (NULL{', ?' * len(values)})", *values)

    def update(self, turn: TurnRow) -> None:
        settings = ", ".join(f"{name} = ?" for name in list(vars(turn))[1:])
        self._database.run(f"UPDATE turns SET {settings} WHERE number = ?", *_turn_values(turn), turn.number)

    def get(self, number: int) -> TurnRow | None:
        return next(iter(self._select("number = ?", number)), None)

    def by_numbers(self, numbers: Iterable[int]) -> list[TurnRow]:
        return self._select("number IN (SELECT value FROM json_each(?))", json.dumps(list(numbers)))

    def by_key(self, session: str, key: str) -> TurnRow | None:
        """The newest that goes by this name."""
        return next(reversed(self.all_by_key(session, key)), None)

    def all_by_key(self, session: str, key: str) -> list[TurnRow]:
        own = "SELECT number FROM turns WHERE session = ?1 AND key = ?2"
        other = "SELECT turn FROM turn_keys WHERE session = ?1 AND key = ?2"
        return self._select(f"number IN ({own} UNION {other})", session, key)

    def add_key(self, turn: TurnRow, key: str) -> None:
        self._database.run(
            "INSERT OR REPLACE INTO turn_keys VALUES (?, ?, ?)", turn.session, key, turn.number
        )

    def latest(self, session: str, before: int = 2**62) -> TurnRow | None:
        number = "SELECT max(number) FROM turns WHERE session = ? AND number < ?"
        return next(iter(self._select(f"number = ({number})", session, before)), None)

    def fold(self, turn: TurnRow, into: TurnRow) -> None:
        """Make all of one turn's work another's, and remove it."""
        moves = (into.number, self.action_count(into.number), turn.number)
        self._database.run("UPDATE actions SET turn = ?, number = number + ? WHERE turn = ?", *moves)
        for table in ("claims", "tasks"):
            renumbered = "turn = ?, action = iif(action, action + ?, 0)"
            self._database.run(f"UPDATE OR IGNORE {table} SET {renumbered} WHERE turn = ?", *moves)
        self._database.run("DELETE FROM turns WHERE number = ?", turn.number)

    def open(self) -> list[TurnRow]:
        return self._select("state = 'open'")

    def unfinished(self) -> list[TurnRow]:
        """Those that are open, or have a call that is."""
        return self._select(f"number IN ({_UNFINISHED})")

    def at_work(self) -> list[TurnRow]:
        """Those that could be writing: unfinished, or with a command running in the background."""
        commands = "SELECT turn FROM tasks WHERE live AND kind = 'command'"
        return self._select(f"number IN ({_UNFINISHED} UNION {commands})")

    def begun_from(self, snapshot: int) -> list[TurnRow]:
        return self._select("pre >= ?", snapshot)

    def active_from(self, family: str | None, number: int) -> list[TurnRow]:
        condition, values = _filter(family, True)
        return self._select(f"{condition} AND number >= ?", *values, number)

    def newest(
        self, limit: int | None, *, family: str | None = None, active_only: bool = False
    ) -> list[TurnRow]:
        condition, values = _filter(family, active_only)
        numbers = f"SELECT number FROM turns WHERE {condition} ORDER BY number DESC LIMIT ?"
        return self._select(f"number IN ({numbers})", *values, -1 if limit is None else limit)

    def count(self, *, family: str | None = None, active_only: bool = False) -> int:
        condition, values = _filter(family, active_only)
        return int(self._database.value(f"SELECT count(*) FROM turns WHERE {condition}", *values))

    def last_number(self) -> int:
        return self._database.value("SELECT seq FROM sqlite_sequence WHERE name = 'turns'") or 0

    def active_before(self, family: str | None, before: int) -> TurnRow | None:
        condition, values = _filter(family, True)
        number = f"SELECT number FROM turns WHERE {condition} AND number < ? ORDER BY number DESC LIMIT 1"
        return next(iter(self._select(f"number = ({number})", *values, before)), None)

    def began(self, family: str) -> float:
        return float(self._database.value("SELECT min(started) FROM turns WHERE family = ?", family) or 0)

    def newest_at_path(self, path: str, limit: int, start: int, end: int) -> list[TurnRow]:
        """The turns behind the path's newest changes that are not undone, from one id up to another."""
        rows = self._database.run(
            "SELECT turn FROM changes CROSS JOIN claims ON change = id WHERE path = ? AND id >= ? AND id < ?"
            " AND NOT EXISTS (SELECT 1 FROM marks WHERE kind = 0 AND subject = id) ORDER BY id DESC",
            *(os.fsencode(path), start, end),
        )
        numbers: set[int] = set()
        while len(numbers) < limit and (row := rows.fetchone()):
            numbers.add(row[0])
        rows.close()
        return self.by_numbers(numbers)

    def actions(self, turn: int) -> list[ActionRow]:
        return self._actions("turn = ?", turn)

    def open_actions(self, turn: int) -> list[ActionRow]:
        return self._actions("turn = ? AND post IS NULL", turn)

    def action_by_key(self, turn: int, key: str) -> ActionRow | None:
        return next(iter(self._actions("turn = ? AND key = ?", turn, key)), None)

    def open_actions_of(self, session: str) -> list[ActionRow]:
        return self._actions(f"post IS NULL AND {_IN_SESSION}", session)

    def newest_action_by_key(self, session: str, key: str) -> ActionRow | None:
        return next(reversed(self._actions(f"key = ? AND {_IN_SESSION}", key, session)), None)

    def action_count(self, turn: int) -> int:
        return self._database.value("SELECT max(number) FROM actions WHERE turn = ?", turn) or 0

    def put_action(self, action: ActionRow) -> None:
        values = vars(action) | {
            "paths": json.dumps(action.paths),
            "outside": json.dumps(action.outside),
            "command": action.command and pack(action.command),
        }
        marks = ", ".join("?" * len(values))
        self._database.run(f"INSERT OR REPLACE INTO actions VALUES ({marks})", *values.values())

    def _actions(self, condition: str, *values: object) -> list[ActionRow]:
        rows = self._database.run(f"SELECT * FROM actions WHERE {condition}", *values)
        return sorted(map(_action, rows), key=lambda action: (action.turn, action.number))

    def _select(self, condition: str, *values: object) -> list[TurnRow]:
        rows = self._database.run(f"SELECT * FROM turns WHERE {condition} ORDER BY number", *values)
        return [_turn(row) for row in rows]


_UNFINISHED = (
    "SELECT number FROM turns WHERE state = 'open' UNION SELECT turn FROM actions WHERE post IS NULL"
)
_IN_SESSION = "(SELECT session FROM turns WHERE turns.number = turn) = ?"


def _action(row: Any) -> ActionRow:
    action = ActionRow(*row)
    action.paths, action.outside = json.loads(row[4]), json.loads(row[5])
    action.command, action.failed = row[9] and unpack(row[9]), bool(action.failed)
    return action


def _filter(family: str | None, active_only: bool) -> tuple[str, list[object]]:
    conditions = ["1" if family is None else "family = ?", "active = 1" if active_only else "1"]
    return " AND ".join(conditions), [] if family is None else [family]


def _session(row: Any) -> SessionRow:
    session = SessionRow(*row)
    session.ended, session.handoff = bool(session.ended), row[7] and json.loads(row[7])
    return session


def _turn(row: Any) -> TurnRow:
    turn = TurnRow(*row)
    turn.prompt, turn.active, turn.failure = unpack(row[4]), bool(turn.active), row[21] and unpack(row[21])
    turn.anchor = {} if row[17] == "{}" else json.loads(row[17])
    turn.reply = row[23] and unpack(row[23])
    return turn


def _turn_values(turn: TurnRow) -> list[object]:
    packed = {
        "prompt": pack(turn.prompt),
        "anchor": json.dumps(turn.anchor),
        "failure": turn.failure and pack(turn.failure),
        "reply": turn.reply and pack(turn.reply),
    }
    return list((vars(turn) | packed).values())[1:]
