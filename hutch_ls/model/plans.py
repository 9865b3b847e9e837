"""A restore, as planned or as carried out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from hutch_ls.model.as_json import IF_SET
from hutch_ls.model.checkpoints import Scope, Skipped
from hutch_ls.model.diffs import FileDiff
from hutch_ls.model.review import Review
from hutch_ls.model.turns import FileChange

Outcome = Literal["applied", "planned", "conflict", "nothing", "stale"]
"""`stale`: the plan is not the one that `expect` named. Nothing was written, and this is the new plan."""


class RestoreOptions(TypedDict, total=False):
    dry_run: bool
    scope: str
    paths: Sequence[str]
    exclude: Sequence[str]
    """Files or folders to leave as they are."""
    hunks: Sequence[int]
    """`revert` only: hunk numbers in the diff of one file."""
    on_conflict: str
    """`abort`, `skip`, `markers`, `words` or `overwrite`."""
    resolutions: Mapping[str, str]
    """`on_conflict` for single paths."""
    uncertain: str | None
    """`undo` or `keep`; with neither, uncertain changes are conflicts."""
    session: str | None
    conversation: Sequence[Any] | None
    """The present conversation, which this restore's redo returns."""
    diffs: bool
    expect: str | None
    """The `plan_id` of the plan that was previewed. Any other plan is not carried out."""
    data: str | None
    """`restore` or `keep`, for ignored data that changed; with neither, it stays and is named."""
    all_sessions: bool
    """A rewind also takes back the later turns of other sessions."""
    past: str | None
    """`undo` only: `stop` at the newest turn that did something, or `rewind` past it, to the one before."""


@dataclass
class Sides:
    """One conflict in a text."""

    line: int
    now: list[str]
    restored: list[str]
    """What overwriting puts in the place of `now`."""


@dataclass
class Conflict:
    path: str
    reason: str
    lines: list[tuple[int, int]] = field(default_factory=list)
    """First and last line of each conflict in the present text."""
    whitespace_only: bool = False
    unsaved: bool = False
    uncertain: bool = False
    sides: list[Sides] = field(default_factory=list)
    """Of the first 20 conflicts. For a file that would be deleted, the lines edited since."""
    word_merge: list[str] = field(default_factory=list)
    """The lines that the choice `words` would write, where it is offered."""


@dataclass
class Choice:
    value: str | bool
    """The answer to send."""
    label: str
    """A word or two, for a button."""
    effect: str
    """What it will really do here."""


@dataclass
class Question:
    """To answer, plan again with `option` set to a choice's value, or `option[path]` if it has a path."""

    option: str
    path: str | None
    text: str
    choices: list[Choice]
    answer: str | bool | None = None
    """What the options have already said."""
    blocks: bool = False
    """Nothing can be written until it is answered. If it is not so, the first choice is the default."""


@dataclass
class Caution:
    """A warning, with a `code` for programs."""

    code: str
    text: str
    paths: list[str] = field(default_factory=list)


@dataclass
class KeptNote:
    path: str
    text: str
    """Such as "your edits and turn 4's changes stay"."""


@dataclass
class ForkOffer:
    text: str
    """A question for the person."""
    checkpoint: str
    """What `fork` takes, on a yes."""


@dataclass
class Forked:
    resume: str
    """The command that starts the agent in the copy of its conversation."""
    resume_label: str
    cautions: list[Caution] = field(default_factory=list)


@dataclass
class Restored:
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
    resume_label: str | None = field(default=None, metadata=IF_SET)
    """What running `resume` does, in words. Before a session's first turn it starts a new conversation."""
    fork_offer: ForkOffer | None = field(default=None, metadata=IF_SET)
    """In place of `resume`, where the fork is only offered."""
    diffs: list[FileDiff] | None = None
    """From the present to the result, if asked for."""
    title: str = ""
    """What it would do, on one line: "Revert hunk 2 of cart.py from turn 4, 'Add coupons'"."""
    summary: str = ""
    """The same for the outcome: "Reverted hunk 2 of …", or "Nothing to undo"."""
    questions: list[Question] = field(default_factory=list)
    cautions: list[Caution] = field(default_factory=list)
    """`warnings`, with their codes."""
    later_turns: list[int] = field(default_factory=list)
    """The later turns of other sessions, which a rewind leaves."""
    plan_id: str = ""
    """Given as `expect`, it lets through this very plan and no other."""
    kept_notes: list[KeptNote] = field(default_factory=list)
    """Whose edits stay in each of `kept`."""
    kept_summary: str = ""
    """The same for all of them together."""
    marked: list[str] = field(default_factory=list)
    """Those of `files` that get conflict markers."""
    refusal: str | None = field(default=None, metadata=IF_SET)
    """Of a dry run: why the restore itself would be refused just now, whatever the answers."""
    review: Review | None = field(default=None, metadata=IF_SET)
    """The hunks as they are now, if a reject named one that has changed. The outcome is then `stale`."""
    cut: "Cut | None" = field(default=None, repr=False)

    def warn(self, caution: Caution) -> None:
        if caution not in self.cautions:
            self.cautions.append(caution)
            self.warnings.append(caution.text)


@dataclass
class Cut:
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

    @property
    def checkpoint(self) -> str:
        part = "end" if self.at_end else self.action
        return f"{self.turn}.{part}" if part else str(self.turn)
