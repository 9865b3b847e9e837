"""What history gives when it is asked for a file, a whole state or a line."""

from dataclasses import dataclass, field
from typing import Literal

from hutch_ls.model.as_json import IF_SET
from hutch_ls.model.checkpoints import Skipped

Maker = Literal["agent", "person", "git", "restore"]


@dataclass
class FileAt:
    path: str
    checkpoint: str
    link: bool
    """It is a symbolic link, and its bytes are the target."""
    size: int
    text: str | None
    """As an editor would show it; None if it is binary."""
    data: bytes = field(repr=False)
    base64: str | None = field(default=None, metadata=IF_SET)
    """The exact bytes, unless they are `text` in UTF-8."""


@dataclass
class Copied:
    checkpoint: str
    folder: str
    files: int
    skipped: list[Skipped]


@dataclass
class Match:
    """One life of a line."""

    path: str
    text: str
    added: int | None
    removed: int | None
    """Turns. None where it was no turn's doing."""
    checkpoint: str
    """One that holds the line, at `line` of `path`."""
    line: int
    added_by: Maker | None
    """None if it was there when Hutch first saw the file."""
    removed_by: Maker | None
    present: bool
    """It is still there."""
    story: str = ""
    """All that in words: "added by turn 3, removed by you"."""


@dataclass
class TurnMatch:
    turn: int
    field: Literal["prompt", "command", "reply"]
    text: str
    """The line that matches."""
    action: int | None = None
    """The one that ran the command."""


@dataclass
class Found:
    matches: list[Match]
    turns: list[TurnMatch]
    more: int = 0
    """How many of either kind `limit` left out."""
    skipped: list[Skipped] = field(default_factory=list)
    """Files with a version that is too large to search."""
