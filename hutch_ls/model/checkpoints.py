"""What taking a checkpoint returns."""

from datetime import datetime
from typing import Literal

from hutch_ls.values import Value, field

TurnState = Literal["open", "done", "interrupted"]

Scope = Literal["code", "conversation", "both"]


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
