"""Turns, sessions and the state of a workspace, as they are shown."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from hutch_ls.model.as_json import IF_SET
from hutch_ls.model.checkpoints import Checkpoint, Failure, Skipped, TurnState

ChangeKind = Literal["added", "modified", "deleted"]
TakenBack = Literal["all", "part"]


@dataclass
class FileChange:
    path: str
    change: ChangeKind
    uncertain: bool = False
    renamed_from: str | None = field(default=None, metadata=IF_SET)
    """The old name of an added file, which is listed too, as deleted."""
    taken_back: TakenBack | None = field(default=None, metadata=IF_SET)
    """How much of a turn's change to it has been taken back since."""


@dataclass
class Action:
    action: int
    tool: str
    paths: list[str]
    open: bool
    files: list[FileChange]
    command: str | None = None
    failed: bool = False


@dataclass
class Turn:
    turn: int
    session: str
    agent: str | None
    prompt: str
    state: TurnState
    active: bool
    started_at: datetime
    finished_at: datetime | None
    touched_via: Literal["structured", "shell-diff"]
    files: list[FileChange]
    parent: int | None
    """The session's newest active turn when this one began."""
    failure: str | None
    """Why the turn cannot be rewound, if one of its checkpoints failed."""
    actions: list[Action] | None = None
    """Given by `show` only."""
    skipped: list[Skipped] | None = None
    """What a rewind would have to leave out. Given by `show` only."""
    data: list[FileChange] | None = None
    """The ignored data that it changed. Given by `show` only."""
    added_lines: int | None = None
    removed_lines: int | None = None
    """Line counts are given by `show`, and by `list` with `stats`."""
    reply: str | None = None
    """The agent's last message."""
    committed: bool = False
    """Git's HEAD has its changes. Given by `list` and `show`."""
    root: str | None = field(default=None, metadata=IF_SET)
    """The workspace whose turn it is. Given by `list` with `everywhere` only."""
    taken_back: TakenBack | None = field(default=None, metadata=IF_SET)
    """How much of its code has been. A turn whose conversation stands is still `active`."""
    file_count: int | None = field(default=None, metadata=IF_SET)
    """How many files it touched, where `list` left them out for being more than `max_files`."""


@dataclass
class PastRestore:
    checkpoint: str
    operation: str
    target: str
    session: str | None
    created_at: datetime
    redoable: bool
    title: str = ""
    """What it did, on one line: "Revert hunk 2 of cart.py from turn 4"."""


@dataclass
class History:
    turns: list[Turn] = field(default_factory=list)
    checkpoints: list[Checkpoint] = field(default_factory=list)
    restores: list[PastRestore] = field(default_factory=list)
    earlier: int = 0
    """How many older turns `limit` left out."""


@dataclass
class Session:
    session: str
    agent: str | None
    live: bool
    turns: int
    open_turn: int | None
    last_seen_at: datetime
    continues: str | None


@dataclass
class Status:
    root: str
    store: str | None = None
    """The store's folder; None before the first checkpoint."""
    enabled: bool = True
    store_bytes: int = 0
    captured_files: int = 0
    turn: int | None = None
    """The newest active turn."""
    open_turns: list[int] = field(default_factory=list)
    redo: list[PastRestore] = field(default_factory=list)
    """The redo stack, next first."""
    pending_restore: str | None = None
    changes: list[FileChange] = field(default_factory=list)
    """Since the last checkpoint."""
    unsaved: list[str] = field(default_factory=list)
    unprotected: list[Skipped] = field(default_factory=list)
    guarded_files: int = 0
    guarded_bytes: int = 0
    """Of ignored data, which `captured_files` does not count."""
    unguarded: list[Skipped] = field(default_factory=list)
    """Ignored data that is past the budget or cannot be read. It is in `unprotected` too."""
    dead_includes: list[Skipped] = field(default_factory=list)
    """Patterns of the `include` setting that can never match, each as a `path`."""
    failures: list[Failure] = field(default_factory=list)
    """Checkpoints that failed in the last day."""
    warnings: list[str] = field(default_factory=list)
    """About where the history is kept."""
    taken_back: TakenBack | None = field(default=None, metadata=IF_SET)
    """How much of the code of `turn` has been."""


@dataclass
class Handoff:
    session: str
    updated_at: datetime
    age_seconds: int
    stale: bool
    died: bool
    """The session's last turn had no proper end."""
    task: str = ""
    step: str = ""
    step_title: str = ""
    work_item: str = ""
    notes: str = ""
    last_prompt: str = ""
    modified_files: list[str] = field(default_factory=list)
    last_commit: str = ""
    branch: str = ""
