"""What taking a checkpoint returns."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NotRequired, TypedDict

TurnState = Literal["open", "done", "interrupted"]

TaskKind = Literal["command", "subagent"]
Permission = Literal["asked", "granted", "denied"]
Scope = Literal["code", "conversation", "both"]


class Task(TypedDict):
    """Something that an agent has left running."""

    id: str
    kind: TaskKind
    command: NotRequired[str | None]


@dataclass
class Skipped:
    path: str
    reason: str


@dataclass
class Recorded:
    """The answer to an event. `turn` is None if the event belonged to no turn, or checkpoints are off."""

    turn: int | None = None
    action: int | None = None
    skipped: list[Skipped] = field(default_factory=list)
    """Paths that this checkpoint could not capture."""


@dataclass
class Checkpoint:
    name: str
    created_at: datetime


@dataclass
class Failure:
    session: str
    event: str
    message: str
    at: datetime
