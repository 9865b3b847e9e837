"""The results of the two commands that run programs: `commit` and `bisect`."""

from dataclasses import dataclass, field

from hutch_ls.model.checkpoints import Skipped
from hutch_ls.model.turns import FileChange


@dataclass
class Committed:
    turns: list[int]
    commit: str | None = None
    """None if HEAD already has all of their changes."""
    message: str = ""
    files: list[FileChange] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    output: str = ""
    """What git and its hooks printed."""
