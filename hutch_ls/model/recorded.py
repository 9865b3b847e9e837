"""The few results that an event needs, apart from `results` because a hook has no time to import those."""

from datetime import UTC, datetime
from functools import cache
from typing import Any, Literal

from hutch_ls.values import Value, field, shown_fields

TurnState = Literal["open", "done", "interrupted"]
Scope = Literal["code", "conversation", "both"]


def to_json(value: Any) -> Any:
    """Plain JSON data, with camelCase keys and RFC 3339 times. Fields hidden from `repr` are left out."""
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    if isinstance(value, Value):
        kind: type = type(value)
        return {key: to_json(getattr(value, name)) for name, key in _json_keys(kind)}
    return value


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


@cache
def _json_keys(kind: Any) -> list[tuple[str, str]]:
    return [(name, name[0] + name.title().replace("_", "")[1:]) for name in shown_fields(kind)]


class Skipped(Value):
    path: str
    reason: str


class Recorded(Value):
    """The answer to an event. `turn` is None if the event belonged to no turn, or checkpoints are off."""

    turn: int | None = None
    action: int | None = None
    skipped: list[Skipped] = field(default_factory=list)
    """Paths that this checkpoint could not capture."""


class Checkpoint(Value):
    name: str
    created_at: datetime


class Failure(Value):
    session: str
    event: str
    message: str
    at: datetime
