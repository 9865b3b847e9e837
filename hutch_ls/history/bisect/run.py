"""`bisect`. It halves the turns first, since the states inside a turn are often broken for a while."""

import os
import shlex
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

from hutch_ls.history import refs
from hutch_ls.history.bisect import timeline
from hutch_ls.history.bisect.in_place import InPlace, borrowed_workspace
from hutch_ls.history.bisect.leaks import leading_back
from hutch_ls.history.bisect.scratch import Scratch, scratch_copy
from hutch_ls.history.bisect.timeline import Stage
from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context, os_errors_translated
from hutch_ls.history.query.away import INTERRUPTED, interrupted_bisect
from hutch_ls.history.query.points import tree_at
from hutch_ls.history.turns.catch_up import writing
from hutch_ls.history.versions.summaries import files_of_steps
from hutch_ls.model.deeds import Bisected, Culprit, Trial, Verdict
from hutch_ls.model.entries import Author, Entry
from hutch_ls.model.errors import HutchError
from hutch_ls.store.store import Store

_SKIP = 125
_STANDARD_ERROR = 2
_AUTHORS: dict[Author, Culprit] = {Author.AGENT: "agent", Author.GIT: "git"}
_IN_PLACE_HINT = "If the command reads the real workspace, as with an editable install, add --in-place."


def bisect(
    context: Context,
    command: Sequence[str],
    ends: tuple[int | str | None, int | str | None],
    in_place: bool,
    folder: str,
    on_trial: Callable[[Trial], None],
) -> Bisected:
    if isinstance(command, str) or not command:
        raise HutchError("usage", "Bisect needs a command, as a list of words.", "Try `-- pytest -x`.")
    if interrupted_bisect(context):
        raise HutchError("bisect-pending", INTERRUPTED)
    where, result = context.relative(folder), Bisected()
    with writing(context) as work:
        first, last = _snapshots(work.store, ends, capture(work))
        stages, tree = timeline.stages(work.store, first, last), tree_at(work.store, last)
    if not stages:
        raise HutchError("cannot-bisect", "No file changes between the two ends.", "Give an earlier --good.")
    with (
        os_errors_translated(),
        borrowed_workspace(context, result.skipped) if in_place else scratch_copy(context, tree) as place,
    ):
        trials = _Trials(stages, place, command, where, on_trial)
        trials.check_ends(in_place)
        good, bad = trials.narrow()
        if isinstance(place, Scratch):
            result.leaks = leading_back(context.root, place.linked)
    result.runs = len(trials.verdicts)
    with context.reading() as store:
        _describe(store, stages[good:bad], result)
    return result


def _snapshots(store: Store, ends: tuple[int | str | None, int | str | None], now: int) -> tuple[int, int]:
    good, bad = ends
    if good is None:
        good = next((turn.number for turn in store.turns.active_from(None, 0)), None)
    if good is None:
        raise HutchError("cannot-bisect", "There is no active turn to start from.", "Give --good CHECKPOINT.")
    first, last = (
        now if end in (None, refs.NOW) else refs.find_point(store, end or 0).snapshot for end in (good, bad)
    )
    if first > last:
        raise HutchError("usage", f"The good end, {good}, is later than the bad one.", "Swap them.")
    return first, last


class _Trials:
    def __init__(
        self,
        stages: Sequence[Stage],
        place: Scratch | InPlace,
        command: Sequence[str],
        where: str,
        on_trial: Callable[[Trial], None],
    ) -> None:
        self._stages, self._place, self._command, self._on_trial = stages, place, command, on_trial
        self._folder = os.path.normpath(os.path.join(place.folder, where))
        self.verdicts: dict[int, Verdict] = {}
        self._sizes: dict[tuple[str, int], Entry] = {}
        self._written_at = time.time()
        self._trouble = ""

    def check_ends(self, in_place: bool) -> None:
        shown, hint = shlex.join(self._command), "" if in_place else f" {_IN_PLACE_HINT}"
        bad = self._try(len(self._stages), 0)
        if self._trouble:
            is_quoted = len(self._command) == 1 and " " in self._command[0]
            mend = f"For a line of shell, give `-- sh -c {shown}`." if is_quoted else "Check the command."
            raise HutchError("cannot-run", f"`{shown}` cannot be run: {self._trouble}.", mend)
        good = self._try(0, 0)
        if "skipped" in (good, bad):
            end = "good" if good == "skipped" else "bad"
            message = f"`{shown}` cannot judge the {end} end: {self._trouble or 'it exits with 125'}."
            raise HutchError("cannot-bisect", message, f"Give another with --{end}.")
        if good == bad == "fails":
            hint += " If it never passed that early, give a later --good."
            raise HutchError("same-ends", f"`{shown}` fails at both ends.", hint.strip())
        if good == bad:
            raise HutchError("same-ends", f"`{shown}` passes at both ends.", hint.strip())
        if bad == "passes":
            message = f"`{shown}` fails at the good end and passes at the bad one."
            raise HutchError("cannot-bisect", message, "Give other ends with --good and --bad.")

    def narrow(self) -> tuple[int, int]:
        """The nearest states that pass and fail. A fault that an undo has mended is not the one sought."""
        good, bad = self._halve(0)
        while mended := self._mended_at(good, bad):
            good, bad = self._halve(mended)
        return good, bad

    def _halve(self, good: int) -> tuple[int, int]:
        stages = self._stages
        bad = min(at for at, verdict in self.verdicts.items() if at > good and verdict == "fails")
        good = max(at for at, verdict in self.verdicts.items() if at < bad and verdict == "passes")
        between_turns = [at for at in range(1, bad) if stages[at - 1].owner != stages[at].owner]
        for states in (between_turns, range(bad)):
            while left := [at for at in states if good < at < bad and at not in self.verdicts]:
                verdict = self._try(at := left[len(left) // 2], len(left))
                good, bad = (at, bad) if verdict == "passes" else (good, at if verdict == "fails" else bad)
        return good, bad

    def _mended_at(self, good: int, bad: int) -> int | None:
        """A later state that passes, just after a restore of the suspects' files."""
        paths = {c.path for stage in self._stages[good:bad] if stage.is_taken_back for c in stage.changes}
        for at, stage in enumerate(self._stages[bad:], bad + 1):
            is_candidate = stage.owner.restore and any(change.path in paths for change in stage.changes)
            if is_candidate and (self.verdicts.get(at) or self._try(at, len(self._stages) - at)) == "passes":
                return at
        return None

    def _try(self, index: int, left: int) -> Verdict:
        entries = timeline.state(self._stages, index)
        self._outwait_caches(entries)
        self._place.go_to(entries)
        self._written_at = time.time()
        name = f"after {_name(self._stages[index - 1])}" if index else "the good end"
        trial = Trial(len(self.verdicts) + 1, "the bad end" if index == len(self._stages) else name, left)
        self._on_trial(trial)
        try:
            status = subprocess.call(
                self._command,
                cwd=self._folder,
                env={**os.environ, "PWD": self._folder},
                stdin=subprocess.DEVNULL,
                stdout=_STANDARD_ERROR,
            )
        except OSError as error:  # The program or its folder may be younger than this state.
            status, self._trouble = _SKIP, f"{error.strerror}: {error.filename}"
        verdict: Verdict = "skipped" if status == _SKIP else "fails" if status else "passes"
        self.verdicts[index] = verdict
        self._on_trial(Trial(trial.run, trial.state, left, verdict))
        return verdict

    def _outwait_caches(self, entries: Mapping[str, Entry]) -> None:
        """Python's bytecode cache takes two versions of one size, written in one second, for the same."""
        seen = {(path, entry.size): entry for path, entry in entries.items() if entry.content}
        if any(self._sizes.get(key, entry) != entry for key, entry in seen.items()):
            time.sleep(max(0, int(self._written_at) + 1.02 - time.time()))
        self._sizes |= seen


def _name(stage: Stage) -> str:
    owner = stage.owner
    if owner.turn:
        return f"action {owner.turn}.{stage.action}" if stage.action else f"turn {owner.turn}"
    if owner.restore:
        return f"restore {owner.restore}"
    return {Author.GIT: "what git brought", Author.AGENT: "an expired turn"}.get(owner.author, "your edit")


def _describe(store: Store, suspects: Sequence[Stage], result: Bisected) -> None:
    changes = [change for stage in suspects for change in stage.changes]
    result.suspects = [name for name, _ in groupby(map(_name, suspects))]
    result.files = files_of_steps(changes)
    result.uncertain = any(stage.uncertain for stage in suspects)
    if len({stage.owner for stage in suspects}) > 1:
        return
    owner, action = suspects[0].owner, suspects[0].action if len(suspects) == 1 else None
    result.author, result.turn, result.action = _AUTHORS.get(owner.author, "person"), owner.turn, action
    if owner.turn and (turn := store.turns.get(owner.turn)):
        result.prompt = turn.prompt
        result.revert = f"{owner.turn}.{action}" if action else str(owner.turn)
    else:
        result.revert = owner.restore
    files = {file.path for file in result.files}
    result.before = {c.path: refs.version_id(c, old=True) for c in reversed(changes) if c.path in files}
