"""What waits for review, and the person's answers to it."""

from dataclasses import dataclass, field
from typing import Literal

from hutch_ls.model.as_json import IF_SET
from hutch_ls.model.diffs import FileDiff, Words
from hutch_ls.model.turns import ChangeKind, Turn

HunkKind = Literal["lines", "whole", "mode", "rename"]
"""`whole` is a file that has no lines to show: a binary or empty one, or a link."""


@dataclass
class ReviewHunk:
    """From the text last kept to the text now. With no new lines, it lies before `line`."""

    id: str
    """The same while the hunk's text is, wherever it moves."""
    turns: list[int]
    line: int
    old_lines: list[str]
    new_lines: list[str]
    old_line: int
    """Where it lies in the kept text."""
    old_words: list[Words]
    new_words: list[Words]
    uncertain: bool
    """It may not be the agent's."""
    kind: HunkKind
    note: str
    """What changed, where the lines cannot show it."""


@dataclass
class ReviewFile:
    path: str
    change: ChangeKind
    hunks: list[ReviewHunk]
    binary: bool
    unsaved: bool
    """The lines are those of an editor's unsaved buffer."""
    diff: FileDiff = field(repr=False)
    """Both sides whole, for a patch."""
    renamed_from: str | None = field(default=None, metadata=IF_SET)
    kept_text: str | None = field(default=None, metadata=IF_SET)
    """If asked for: the present text without the hunks."""
    text: str | None = field(default=None, metadata=IF_SET)


@dataclass
class Comment:
    id: int
    path: str
    line: int
    lines: int
    text: str
    code: list[str]
    """The lines that it is about."""
    outdated: bool
    """They have since been rewritten or removed, and `code` is as they were."""


@dataclass
class Comments:
    comments: list[Comment]
    markdown: str


@dataclass
class Review:
    files: list[ReviewFile] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)
    """Those that the hunks name, without their files."""
    hidden: bool = False
    """The setting `review` is off, so no file is listed."""


@dataclass
class Kept:
    outcome: Literal["kept", "unkept", "nothing", "stale"]
    ids: list[str]
    paths: list[str]
    summary: str
    review: Review | None = field(default=None, metadata=IF_SET)
    """With the outcome `stale`, the hunks as they are now."""
