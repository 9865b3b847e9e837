"""A plan: what a restore will write, worked out without touching anything."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from hutch_ls.history.following.trail import Trail
from hutch_ls.history.restore.options import Options
from hutch_ls.history.restore.view import View
from hutch_ls.history.versions.draft import Draft
from hutch_ls.model.checkpoints import Skipped
from hutch_ls.model.entries import ABSENT, DISK, Entry, Kind, Step, ancestors, is_within, parent_of
from hutch_ls.model.plans import Choice, Conflict, Restored
from hutch_ls.present.cautions import caution
from hutch_ls.present.questions import Who, clash
from hutch_ls.store.tables.restores import Mark, RestoreRow
from hutch_ls.store.tables.turns import TurnRow

WHOLE = ""
"""Stands for a path in `Plan.marks`, for the marks that depend on no file."""


@dataclass
class Plan:
    view: View
    options: Options
    result: Restored
    draft: Draft
    family: str | None = None
    reverses: RestoreRow | None = None
    about: str = ""
    """For the title: the turn's prompt, or what the restore that is reversed did."""
    stops: list[TurnRow] = field(default_factory=list)
    """Open turns that must be closed before the plan holds."""
    unseen: set[str] = field(default_factory=set)
    """Paths that have been ignored since, and must be captured before the plan holds."""
    steps: dict[str, list[Step]] = field(default_factory=dict)
    marks: dict[str, dict[Mark, bool]] = field(default_factory=lambda: defaultdict(dict))
    """What counts as undone, or no longer does, once each path is written."""
    blocked: set[str] = field(default_factory=set)
    """Paths whose conflicts stop everything."""
    choices: dict[str, list[Choice]] = field(default_factory=dict)
    """For each conflicting path, what would settle all of its conflicts."""
    absent: list[str] = field(default_factory=list)
    """Paths where the changes to take back are not to be found."""
    moved: list[str] = field(default_factory=list)
    """Paths where lines to take back now stand in another place."""
    unfinished: set[str] = field(default_factory=set)
    """Paths with changes that stay for a later restore."""
    back_to: dict[str, int] = field(default_factory=dict)
    """For each path of an exact restore, the oldest change that it goes back over."""
    in_place: dict[str, int] = field(default_factory=dict)
    """Hard links to write in place, each with its number of names."""
    ties: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """Paths that are written together or not at all, as a file's old name and its new one are."""
    dropped: set[str] = field(default_factory=set)
    """Paths that are left out or blocked."""
    keepers: dict[str, list[Who]] = field(default_factory=dict)
    """For each path in which others' edits stay, whose they are, as far as that is known."""

    @cached_property
    def trail(self) -> Trail:
        return Trail(self.view.store, self.draft)

    @property
    def overwrites(self) -> bool:
        """Whether it writes over a conflict, or over ignored data that it asked about."""
        over_data = any((each.option, each.answer) == ("data", "restore") for each in self.result.questions)
        return over_data or any(conflict.path in self.steps for conflict in self.result.conflicts)

    @property
    def reaches_a_file(self) -> bool:
        """Whether it writes, or would once its conflicts are settled, anything but bare folders."""
        sides = (side for step in self.all_steps() for side in (step.before, step.after))
        return bool(self.result.conflicts) or any(
            side != ABSENT and side.kind is not Kind.FOLDER for side in sides
        )

    def all_steps(self) -> list[Step]:
        return [step for path in sorted(self.steps) for step in self.steps[path]]

    def leave(self, path: str, reason: str) -> None:
        """Leave a path out, for now."""
        self.result.skipped.append(Skipped(path, reason))
        self.drop(path)

    def drop(self, path: str) -> None:
        """Leave a path out, with those that are tied to it, and say nothing."""
        waiting = [path]
        while waiting:
            each = waiting.pop()
            self.steps.pop(each, None)
            self.marks.pop(each, None)
            self.unfinished.add(each)
            self.dropped.add(each)
            waiting += self.ties.pop(each, ())

    def tie(self, path: str, other: str) -> None:
        self.ties[path].add(other)
        self.ties[other].add(path)
        if self.dropped & {path, other}:
            self.drop(path)

    def warn(self, code: str, paths: Sequence[str] | None = None, **facts: object) -> None:
        """With an empty list of paths there is nothing to warn of."""
        if paths is None or paths:
            self.result.warn(caution(code, paths or (), **facts))

    def conflict(self, conflict: Conflict, choices: list[Choice], *, settled: bool = False) -> None:
        """Unless it is `settled` as the caller asked, a conflict leaves its path out or stops everything."""
        self.result.conflicts.append(conflict)
        if not conflict.uncertain:
            shared = {choice.value for choice in self.choices.get(conflict.path, choices)}
            self.choices[conflict.path] = [choice for choice in choices if choice.value in shared]
        if settled:
            return
        policy = self.options.policy(conflict.path)
        if policy == "abort" or (conflict.uncertain and policy != "skip"):
            self.blocked.add(conflict.path)
            self.drop(conflict.path)
        else:
            self.leave(conflict.path, conflict.reason)

    def fit_together(self) -> None:
        """Paths are planned one by one, but a folder goes only when empty, and a file needs its folders."""
        for path in sorted(self.steps, reverse=True):
            step = self._disk_step(path)
            if step and step.before.kind is Kind.FOLDER and step.after.kind is not Kind.FOLDER:
                self._check_emptied(step)
        for path in sorted(self.steps):
            step = self._disk_step(path)
            if step and step.after != ABSENT:
                self._provide_folders(path)

    def _check_emptied(self, step: Step) -> None:
        children = self.view.store.present.children(step.path)
        if all(self._final(f"{step.path}/{name}") == ABSENT for name in children):
            return
        if step.after != ABSENT:
            self.conflict(*clash(step.path, "filled"))
        elif any(is_within(path, step.path) for path in self.unfinished):
            self.drop(step.path)
        else:
            del self.steps[step.path]
            named = (each.paths[0] for each in self.result.cautions if each.code == "folder-stays")
            if not any(is_within(folder, step.path) for folder in named):
                self.warn("folder-stays", [step.path])

    def _provide_folders(self, path: str) -> None:
        for folder in reversed(list(ancestors(path))):
            final = self._final(folder)
            if final.kind is Kind.FOLDER or not final.known:
                continue
            now = self.view.store.present.state(folder)
            if final != ABSENT:
                overwrites = self.options.policy(path) == "overwrite"
                self.conflict(*clash(path, "no-folder", folder), settled=overwrites)
                if not overwrites:
                    return
            like = self._final(parent_of(folder))
            wanted = now if now.kind is Kind.FOLDER else Entry(Kind.FOLDER, like.mode or 0o755)
            self.steps[folder] = [Step(folder, DISK, now, wanted)] if wanted != now else []

    def _final(self, path: str) -> Entry:
        step = self._disk_step(path)
        return step.after if step else self.view.store.present.state(path)

    def _disk_step(self, path: str) -> Step | None:
        return next((step for step in self.steps.get(path, ()) if not step.holder), None)
