"""Diffs, blame and the versions of a file."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from hutch_ls.model.as_json import IF_SET
from hutch_ls.model.checkpoints import Skipped
from hutch_ls.model.turns import (
    ChangeKind,
    PastRestore,
    TakenBack,
    Turn,
)


@dataclass
class Words:
    """A changed run of characters: `line` of the file, code points `start` (from 0) up to `end`."""

    line: int
    start: int
    end: int


@dataclass
class Hunk:
    """One run of changed lines, without context or line ends. An empty side lies before its start."""

    hunk: int
    old_start: int
    old_lines: list[str]
    new_start: int
    new_lines: list[str]
    old_words: list[Words]
    new_words: list[Words]
    taken_back: TakenBack | None = field(default=None, metadata=IF_SET)
    """`all`, once a restore has taken it back."""


@dataclass
class FileDiff:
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
    old_data: bytes | None = field(repr=False)
    new_data: bytes | None = field(repr=False)
    renamed_from: str | None = field(default=None, metadata=IF_SET)
    """The old name of an added file. The old side is then that file's, which is listed too, as deleted."""
    is_old_name: bool = field(default=False, repr=False)
    note: str | None = field(default=None, metadata=IF_SET)
    """What changed that the two texts do not show: "mode 100644 → 100755, line ends LF → CRLF"."""
    taken_back: TakenBack | None = field(default=None, metadata=IF_SET)
    """How much of this change has been taken back since."""
    standing_text: str | None = field(default=None, metadata=IF_SET)
    """Where that is `part`: `new_text` without what was taken back."""


@dataclass
class LineCounts:
    path: str
    added_lines: int
    removed_lines: int


@dataclass
class Diff:
    files: list[FileDiff]
    skipped: list[Skipped]
    stat: list[LineCounts] | None = field(default=None, metadata=IF_SET)
    """If asked for. A renamed file counts once, under its new name, and a binary one has no lines."""


@dataclass
class BlamedLine:
    line: int
    turn: int | None
    uncertain: bool = False
    text: str = field(default="", repr=False)


@dataclass
class Blame:
    lines: list[BlamedLine]
    turns: list[Turn]
    """Each turn that `lines` names, without its files."""


@dataclass
class PlacedHunk:
    """A turn's hunk where it stands in the present text. With no lines, it lies before `line`."""

    turn: int
    hunk: int
    line: int
    lines: int
    old_lines: list[str]
    words: list[Words]
    other_lines: list[int] = field(default_factory=list)
    """Those among its lines that someone else has written since."""


@dataclass
class Annotations:
    turns: list[Turn] = field(default_factory=list)
    """The active turns whose changes to the file stand, newest first, without their files."""
    hunks: list[PlacedHunk] = field(default_factory=list)
    redo: PastRestore | None = None
    """The next redo, if it would change this file."""


@dataclass
class Version:
    checkpoint: str
    """`restore` with this and the path brings the version back."""
    change: ChangeKind
    author: Literal["first", "person", "agent", "uncertain", "git", "restore"]
    """`first` is the file as Hutch first saw it."""
    turn: int | None
    at: datetime
    size: int | None
    unsaved: bool
    renamed_from: str | None = field(default=None, metadata=IF_SET)
    """The name that the file had until this version."""


@dataclass
class FileLog:
    path: str
    versions: list[Version]
