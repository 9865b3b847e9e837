"""Explains a conflict in one file: where it is, who made the other change, and what can be done."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from hutch_ls.history.restore.plan import Plan
from hutch_ls.history.versions import standing
from hutch_ls.history.versions.draft import MAX_TEXT_BYTES
from hutch_ls.history.versions.merging import Pair, Undone, take_back
from hutch_ls.model.entries import ABSENT, Author, Change, Entry, Kind
from hutch_ls.model.plans import Choice, Conflict
from hutch_ls.present import questions
from hutch_ls.present.questions import Edit, Who
from hutch_ls.text import conflicts
from hutch_ls.text.code.matching import reformatted
from hutch_ls.text.diff import Run, bare_lines, changed_runs, moved_to
from hutch_ls.text.merge import Merged

_MAX_SEARCHED_CHANGES = 30
_MAX_EXPLAINED_FILES = 200
_MAX_SIDES = 20


class Clash(NamedTuple):
    """Changes that could not be taken back from the disk or from one buffer."""

    changes: Sequence[Change]
    pairs: Sequence[Pair]
    present: Entry
    unsaved: bool
    undone: Undone

    @property
    def path(self) -> str:
        return self.changes[0].path


def settle(plan: Plan, clash: Clash) -> Entry | None:
    """Puts the conflict in the plan. Returns the result that the person has chosen, if they have."""
    kept, taken = clash.undone
    conflict, choices = questions.clash(clash.path, _code(clash))
    conflict.unsaved = clash.unsaved
    results = {"overwrite": taken}
    if kept.kind == taken.kind != Kind.LINK and kept.content and max(kept.size, taken.size) <= MAX_TEXT_BYTES:
        choices = _explain_lines(plan, clash, conflict, results) or choices
    if not conflict.lines:
        _explain_whole(plan, clash, conflict)
    final = results.get(plan.options.policy(clash.path))
    plan.conflict(conflict, choices, settled=final is not None)
    return final


def note_kept(plan: Plan, changes: Sequence[Change], *, unsaved: bool) -> None:
    """Others' edits stay in the file that `changes` are taken back from."""
    path = changes[0].path
    plan.result.kept.append(path)
    if len(plan.result.kept) > _MAX_EXPLAINED_FILES:
        return
    others = _later_changes(plan, changes)
    if unsaved:
        # What was typed before the turn, and is still unsaved, stays too.
        own = {change.id for change in changes}
        typed = [c for c in plan.view.store.changes.of_path(path) if c.holder and c.id not in own]
        others += [change for change in typed if change.author is not Author.RESTORE][-1:]
    others = [c for c in others if c.before != c.after and c.after.kind is not Kind.CLEAN]
    plan.keepers[path] = list(map(_author_of(plan, others), others))


def _code(clash: Clash) -> str:
    kept, taken = clash.undone
    if kept == ABSENT:
        return "deleted"
    if taken == ABSENT:
        return "unsaved" if clash.unsaved else "edited"
    return "whole" if kept.kind == taken.kind else "replaced"


def _explain_lines(plan: Plan, clash: Clash, conflict: Conflict, results: dict[str, Entry]) -> list[Choice]:
    """Returns the choices, and adds what each would write to `results`. Binary data has none."""
    draft, (kept, taken) = plan.draft, clash.undone
    present, merged = draft.data(clash.present), Merged(draft.data(kept), draft.data(taken))
    conflict.lines = conflicts.conflict_lines(present, merged)
    if not conflict.lines:
        return []
    sides = conflicts.conflict_sides(present, merged)
    conflict.sides = sides[:_MAX_SIDES]
    conflict.whitespace_only = conflicts.same_but_for_whitespace(*merged) or any(
        conflicts.same_but_for_whitespace(draft.data(after), present) for _, after in clash.pairs[-1:]
    )
    conflict.reason = questions.edits_of_lines(conflict, list(_edits(plan, clash, conflict.lines)))
    deletes = not any(side.restored for side in sides)
    choices = [questions.overwrite_lines(conflict.lines, plan.result.operation, deletes=deletes)]
    guess = take_back(draft, clash.pairs, clash.present, clash.path, by_words=True)
    if guess.kept == guess.taken != kept:
        conflict.word_merge = conflicts.new_lines(merged.ours, draft.data(guess.kept))
        choices.insert(0, questions.merge_words(conflict.word_merge))
        results["words"] = guess.kept
    if (marked := conflicts.with_markers(merged)) is not None:
        choices.insert(0, questions.MARKERS)
        results["markers"] = draft.make(kept.kind, kept.mode, marked)
    return choices


def _explain_whole(plan: Plan, clash: Clash, conflict: Conflict) -> None:
    later = [change for change in _later_changes(plan, clash.changes) if change.before != change.after]
    if _code(clash) in ("deleted", "replaced"):
        later = [change for change in later if change.before.kind != change.after.kind][-1:]
    conflict.reason += questions.by_whom(map(_author_of(plan, later), later))
    # The lines that would go with the file.
    if clash.undone.taken == ABSENT and plan.draft.text(clash.present):
        present = plan.draft.data(clash.present)
        edits = conflicts.conflict_sides(present, Merged(present, plan.draft.data(clash.pairs[-1][1])))
        conflict.sides = [side for side in edits if side.now][:_MAX_SIDES]
        for side in conflict.sides:
            side.restored = []


def _edits(plan: Plan, clash: Clash, places: Sequence[tuple[int, int]]) -> Iterator[Edit]:
    """The later edits that touch the conflicting lines, oldest first."""
    later = _later_changes(plan, clash.changes)
    author_of = _author_of(plan, later)
    now = _lines(plan, clash.present)
    versions = [(author_of(change), change.before, change.after) for change in later]
    if clash.unsaved:
        versions.append((Author.PERSON, later[-1].after if later else clash.pairs[-1][1], clash.present))
    seen = set()
    for author, before, after in versions:
        old, new = _lines(plan, before), _lines(plan, after)
        runs, shifts = changed_runs(old, new), changed_runs(now, new)
        layout = {line for run in reformatted(old, new, runs, clash.path) for line in range(*run[2:])}
        for first, last in places:
            top, bottom = moved_to(shifts, first - 1), _moved_below(shifts, last)
            for run in runs:
                # An edit in a buffer is seen again when it is saved.
                edit = (first, tuple(old[run.start : run.end]), tuple(new[run.new_start : run.new_end]))
                if edit not in seen and (verb := _verb(run, top, bottom, layout)):
                    seen.add(edit)
                    yield Edit(author, verb, (first, last))


def _moved_below(shifts: Sequence[Run], line: int) -> int:
    return next((run.new_end for run in shifts if run.start < line <= run.end), moved_to(shifts, line))


def _verb(run: Run, top: int, bottom: int, layout: set[int]) -> str | None:
    if run.new_start == run.new_end:
        return "deleted" if top <= run.new_start <= bottom else None
    touched = range(max(top, run.new_start), min(bottom, run.new_end))
    if layout.issuperset(touched):
        return None
    return "added" if run.start == run.end else "edited"


def _later_changes(plan: Plan, changes: Sequence[Change]) -> list[Change]:
    """Those of others that still stand."""
    if len(plan.result.conflicts) >= _MAX_EXPLAINED_FILES:
        return []
    own = {change.id for change in changes}
    since = min(change.snapshot for change in changes)
    later = [
        change
        for change in plan.trail.history(plan.trail.stays(changes[0].path))
        if change.snapshot > since and change.id not in own and change.author is not Author.NOBODY
    ]
    left = standing.not_undone(plan.view.store, later[-_MAX_SEARCHED_CHANGES:])
    return [change for change in left if change.author is not Author.RESTORE] or left


def _author_of(plan: Plan, changes: Sequence[Change]) -> Callable[[Change], Who]:
    claims = plan.view.store.changes.claims(changes)

    def author(change: Change) -> Who:
        claimed = claims.get(change.id)
        return (claimed[-1].turn, standing.is_doubtful(claimed)) if claimed else change.author

    return author


def _lines(plan: Plan, entry: Entry) -> list[str]:
    return bare_lines(plan.draft.text(entry) or "")
