"""With `recorded`, the values that operations return.

Paths are relative to the root, with `/`. Lines, turns, actions and hunks count from 1.
"""

from datetime import datetime
from typing import Any, Literal

from hutch_ls.model.recorded import Checkpoint, Failure, Scope, Skipped, TurnState
from hutch_ls.values import Value, field

ChangeKind = Literal["added", "modified", "deleted"]
Outcome = Literal["applied", "planned", "conflict", "nothing"]


class FileChange(Value):
    path: str
    change: ChangeKind
    uncertain: bool = False


class Action(Value):
    action: int
    tool: str
    paths: list[str]
    open: bool
    files: list[FileChange]


class Turn(Value):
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
    added_lines: int | None = None
    removed_lines: int | None = None
    """Line counts are given by `show`, and by `list` with `stats`."""


class PastRestore(Value):
    checkpoint: str
    operation: str
    target: str
    session: str | None
    created_at: datetime
    redoable: bool


class History(Value):
    turns: list[Turn] = field(default_factory=list)
    checkpoints: list[Checkpoint] = field(default_factory=list)
    restores: list[PastRestore] = field(default_factory=list)
    earlier: int = 0
    """How many older turns `limit` left out."""


class Session(Value):
    session: str
    agent: str | None
    live: bool
    turns: int
    open_turn: int | None
    last_seen_at: datetime
    continues: str | None


class Status(Value):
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
    failures: list[Failure] = field(default_factory=list)
    """Checkpoints that failed in the last day."""


class Words(Value):
    """A changed run of characters: `line` of the file, code points `start` (from 0) up to `end`."""

    line: int
    start: int
    end: int


class Hunk(Value):
    """One run of changed lines, without context or line ends. An empty side lies before its start."""

    hunk: int
    old_start: int
    old_lines: list[str]
    new_start: int
    new_lines: list[str]
    old_words: list[Words]
    new_words: list[Words]


class FileDiff(Value):
    path: str
    change: ChangeKind
    binary: bool
    unsaved: bool
    """The new side is a buffer's text."""
    old_mode: str | None
    new_mode: str | None
    """Type and permissions in octal, such as `100644` or `120777`; None where the file is absent."""
    old_text: str | None
    new_text: str | None
    """None where the file is absent or binary."""
    hunks: list[Hunk]
    old_data: bytes | None = field(shown=False)
    new_data: bytes | None = field(shown=False)


class Diff(Value):
    files: list[FileDiff]
    skipped: list[Skipped]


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


class BlamedLine(Value):
    line: int
    turn: int | None
    uncertain: bool = False
    text: str = field(default="", shown=False)


class Blame(Value):
    lines: list[BlamedLine]
    turns: list[Turn]
    """Each turn that `lines` names, without its files."""


class PlacedHunk(Value):
    """A turn's hunk where it stands in the present text. With no lines, it lies before `line`."""

    turn: int
    hunk: int
    line: int
    lines: int
    old_lines: list[str]
    words: list[Words]


class Annotations(Value):
    turns: list[Turn] = field(default_factory=list)
    """The active turns whose changes to the file stand, newest first, without their files."""
    hunks: list[PlacedHunk] = field(default_factory=list)
    redo: PastRestore | None = None
    """The next redo, if it would change this file."""


class Version(Value):
    checkpoint: str
    """`restore` with this and the path brings the version back."""
    change: ChangeKind
    author: Literal["first", "person", "agent", "uncertain", "git", "restore"]
    """`first` is the file as Hutch first saw it."""
    turn: int | None
    at: datetime
    size: int | None
    unsaved: bool


class FileLog(Value):
    path: str
    versions: list[Version]


class StoreInfo(Value):
    root: str | None
    store: str
    bytes: int
    orphaned: bool
    """Its workspace is gone."""
    removed: bool


class Pruned(Value):
    dry_run: bool
    turns: list[int] = field(default_factory=list)
    restores: list[str] = field(default_factory=list)
    freed_bytes: int = 0
    stores: list[StoreInfo] = field(default_factory=list)
    total_bytes: int = 0


class Checked(Value):
    ok: bool
    problems: list[str]
    checkpoints: list[str]
    """Those that the problems affect."""


class Handoff(Value):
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
