"""What a restore does with ignored data. A server writes such data all day, so it never blocks a restore.

| the data      | with no answer                          | `keep` | `restore`           |
|---------------|-----------------------------------------|--------|---------------------|
| was deleted   | comes back                              | same   | same                |
| was changed   | stays, is left out, and is asked about  | stays  | goes back like code |
| is new        | stays, with a warning                   | stays  | is deleted          |

A change that stays by choice gets a mark of its own. It counts as undone, and `restore` can still reach it.
"""

import os
import shlex
from collections.abc import Iterable, Sequence

from hutch_ls.history.restore.links import is_also_code
from hutch_ls.history.restore.plan import Plan
from hutch_ls.history.versions import standing
from hutch_ls.model.checkpoints import Skipped
from hutch_ls.model.entries import ABSENT, BUILT_IN, Change, Entry, Kind, ancestors
from hutch_ls.present import questions
from hutch_ls.store.tables.restores import Mark, Undone

_KEPT = 1
"""The `part` of such a mark."""


def is_data(changes: Sequence[Change]) -> bool:
    """Of one path or database. The newest change tells, since an action that names data makes it code."""
    return next((c.data for c in reversed(changes) if c.data or BUILT_IN not in (c.before, c.after)), False)


def still_to_take_back(plan: Plan, changes: Sequence[Change]) -> list[Change]:
    if plan.options.data != "restore":
        return standing.not_undone(plan.view.store, changes)
    marks = plan.view.store.restores.marks(Undone.CHANGE, (change.id for change in changes))
    undone = {mark.subject for mark in marks if mark.part != _KEPT}
    return [change for change in changes if change.id not in undone]


class DataChoice:
    """Ask `allows` about each path, and then `conclude`."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._answer = plan.options.data
        self._changed: list[str] = []
        self._new: list[str] = []
        self._staying_folders: set[str] = set()

    def allows(
        self, path: str, wanted: Entry, present: Entry, changes: Iterable[Change] = (), doubted: bool = False
    ) -> bool:
        """Whether data that differs is planned as code would be. If not, `changes` are what stays."""
        is_new = wanted == ABSENT or wanted.kind is Kind.UNSEEN
        if is_new and present == ABSENT:
            return True
        if (wanted, present.kind) == (ABSENT, Kind.FOLDER):
            # It goes only if it is empty, which is not worth a question about who made it.
            if doubted:
                self._keep(path, changes)
            return not doubted
        if not (is_new or wanted.known) and self._answer != "keep":
            return True  # There is nothing to choose, and the plan says that it was not captured.
        if not is_new and self._answer is None and is_also_code(self._plan, path):
            return True
        (self._new if is_new else self._changed).append(path)
        if self._answer == "restore":
            return True
        if self._answer == "keep" or is_new:
            self._keep(path, changes)
        else:
            self._plan.leave(path, self._way_back(path, "it is ignored data, and has changed", doubted))
        return False

    def keep_rest(self, path: str, changes: Iterable[Change]) -> None:
        """A deleted file comes back as it last was, while earlier changes to it stay."""
        if self._answer == "keep":
            self._keep(path, changes)
        else:
            reason = self._way_back(path, "it is ignored data, and was changed before it was deleted")
            self._plan.result.skipped.append(Skipped(path, reason))

    def conclude(self) -> None:
        plan = self._plan
        new = sorted(
            {self._outermost_new(path) for path in self._new} if self._answer != "restore" else self._new
        )
        asked = self._changed
        if plan.result.operation == "undo" and not plan.reaches_a_file:
            # With nothing else to take back, this is what the turn did.
            asked = sorted(asked + new)
            for path in new if self._answer is None else ():
                plan.leave(path, self._way_back(path, "it is new ignored data"))
        elif self._answer is None:
            plan.warn("new-ignored", new)
        if asked:
            plan.result.questions.append(questions.about_data(asked, self._answer))

    def _keep(self, path: str, changes: Iterable[Change]) -> None:
        self._plan.marks[path].update({Mark(Undone.CHANGE, change.id, _KEPT): True for change in changes})

    def _outermost_new(self, path: str) -> str:
        """The new folders around it stay with it."""
        plan = self._plan
        for folder in ancestors(path):
            if folder in self._staying_folders or any(
                step.data and step.after == ABSENT for step in plan.steps.get(folder, ())
            ):
                path = folder
                self._staying_folders.add(folder)
                plan.steps.pop(folder, None)
                marks = plan.marks[folder]
                plan.marks[folder] = {
                    mark._replace(part=_KEPT) if undone else mark: undone for mark, undone in marks.items()
                }
        return path

    def _way_back(self, path: str, what: str, doubted: bool = False) -> str:
        plan = self._plan
        operation = "revert" if plan.result.operation in ("undo", "redo") else plan.result.operation
        words = ["hutch", operation, plan.result.target, "--data", "restore"]
        words += ["--uncertain", "undo"] * doubted + ["--all-sessions"] * plan.options.all_sessions
        if plan.options.paths or operation == "restore":
            words += ["--path", os.path.join(plan.view.root, path)]
        return f"{what}; `{shlex.join(words)}` takes that back, and `--data keep` accepts it"
