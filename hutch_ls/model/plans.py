"""A restore, as planned or as carried out."""

from typing import Any, Literal

from hutch_ls.model.checkpoints import Scope, Skipped
from hutch_ls.model.diffs import FileDiff
from hutch_ls.model.turns import FileChange
from hutch_ls.values import Value, field

Outcome = Literal["applied", "planned", "conflict", "nothing"]


class Conflict(Value):
    path: str
    reason: str
    lines: list[tuple[int, int]] = field(default_factory=list)
    """First and last line of each conflict in the present text."""
    whitespace_only: bool = False
    unsaved: bool = False
    uncertain: bool = False


class Restored(Value):
    outcome: Outcome
    operation: str
    target: str = ""
    checkpoint: str | None = None
    """The state just before this restore; only once applied."""
    session: str | None = None
    scope: Scope = "both"
    turns: list[int] = field(default_factory=list)
    """The turns taken back or brought back, wholly or in part."""
    files: list[FileChange] = field(default_factory=list)
    """What the restore does to each file (on a conflict, would do to the others)."""
    kept: list[str] = field(default_factory=list)
    """Those of `files` in which someone else's edits stay."""
    uncertain: list[FileChange] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    """With the outcome `conflict`, what stopped it; otherwise what was settled as asked."""
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    conversation: list[Any] | None = None
    resume: str | None = None
    diffs: list[FileDiff] | None = None
    """From the present to the result, if asked for."""
    cut: "Cut | None" = field(default=None, shown=False)


class Cut(Value):
    """Where a restore puts an agent's conversation, for whoever can fork it."""

    turn: int
    session: str
    agent: str | None
    prompt: str
    at_end: bool
    """Just after the turn rather than just before it."""
    action: int | None
    anchor: dict[str, Any]
    """What the turn's events gave as `anchor`, merged."""
