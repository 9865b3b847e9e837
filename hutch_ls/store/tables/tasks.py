"""Work that a turn left running: background commands and subagents."""

from dataclasses import dataclass

from hutch_ls.model.checkpoints import TaskKind
from hutch_ls.store.database import Database, pack, unpack


@dataclass
class TaskRow:
    turn: int
    kind: TaskKind
    key: str | None
    """The agent's name for it, once known."""
    action: int = 0
    """The call that started it; 0 if that is not known."""
    command: str | None = None
    live: bool = True
    id: int | None = None


class Tasks:
    """Lists come oldest first."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, task: TaskRow) -> None:
        values = vars(task) | {"command": task.command and pack(task.command)}
        sql = "INSERT OR REPLACE INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?)"
        task.id = self._database.insert(sql, *values.values())

    def end(self, task: TaskRow) -> None:
        self._database.run("UPDATE tasks SET live = 0 WHERE id = ?", task.id)

    def live(self, session: str | None = None) -> list[TaskRow]:
        return self._select("live") if session is None else self._select(f"live AND {_IN_SESSION}", session)

    def by_key(self, session: str, key: str) -> TaskRow | None:
        return next(reversed(self._select(f"key = ? AND {_IN_SESSION}", key, session)), None)

    def _select(self, condition: str, *values: object) -> list[TaskRow]:
        rows = self._database.run(f"SELECT * FROM tasks WHERE {condition} ORDER BY id", *values)
        return [TaskRow(row[0], row[1], row[2], row[3], row[4] and unpack(row[4]), *row[5:]) for row in rows]


_IN_SESSION = "(SELECT session FROM turns WHERE number = turn) = ?"
