"""The results of the two commands that run programs: `commit` and `bisect`."""

from dataclasses import dataclass, field
from typing import Literal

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


Culprit = Literal["agent", "person", "git"]
Verdict = Literal["passes", "fails", "skipped"]


@dataclass
class Trial:
    """One run of a bisect's command. It is told of before the run, and again with its verdict."""

    run: int
    state: str
    left: int
    """How many states are in doubt; 0 at the two ends."""
    verdict: Verdict | None = None


@dataclass
class Bisected:
    turn: int | None = None
    action: int | None = None
    author: Culprit | None = None
    """None if skipped states leave several `suspects`. A restore is the person's."""
    runs: int = 0
    prompt: str | None = None
    revert: str | None = None
    """What to give `revert`: `7.2`, `7` or `r3`."""
    suspects: list[str] = field(default_factory=list)
    files: list[FileChange] = field(default_factory=list)
    before: dict[str, str] = field(default_factory=dict)
    """For each of `files`, the id of its version just before."""
    uncertain: bool = False
    skipped: list[Skipped] = field(default_factory=list)
    """What a bisect in place could not bring back as it should be."""
    leaks: list[str] = field(default_factory=list)
    """Dependency folders that lead back to the real files, as an editable install does. They can mislead."""
