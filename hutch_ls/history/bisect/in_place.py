"""Visits old states in the workspace itself, and comes back.

Each move is a journalled restore of the paths that differ, which saves the present first and sets no marks.
Before the first, the store notes that a bisect is away. Coming back takes all its restores back, so it needs
nothing from the process that made them, and edits made meanwhile stay.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context
from hutch_ls.history.query.away import AWAY, interrupted_bisect, visiting
from hutch_ls.history.restore import apply, links
from hutch_ls.history.restore.options import Options
from hutch_ls.history.restore.plan import Plan
from hutch_ls.history.restore.view import View
from hutch_ls.history.turns.catch_up import writing
from hutch_ls.history.versions import standing
from hutch_ls.history.versions.draft import Draft
from hutch_ls.history.versions.merging import take_back
from hutch_ls.history.work import Work
from hutch_ls.model.checkpoints import Skipped
from hutch_ls.model.entries import DISK, Entry, Step
from hutch_ls.model.errors import HutchError
from hutch_ls.model.plans import Restored
from hutch_ls.present.paths import shown
from hutch_ls.present.reasons import why
from hutch_ls.present.words import some
from hutch_ls.store.store import Store
from hutch_ls.store.tables.restores import BISECT, Mark, RestoreRow, Undone


@contextmanager
def borrowed_workspace(context: Context, skipped: list[Skipped]) -> Iterator["InPlace"]:
    """Adds to `skipped` what did not come back as it should."""
    with visiting(context) as is_free:
        if not is_free:
            raise HutchError("busy", "Another bisect is using this workspace.", "Wait for it, or stop it.")
        try:
            with writing(context) as work:
                _require_quiet(work)
                if work.store.database.get(AWAY) is None:
                    work.store.database.set(AWAY, work.store.restores.last_number())
            yield InPlace(context)
        finally:
            skipped += _come_back(context).skipped


def recover(context: Context) -> Restored | None:
    if not interrupted_bisect(context):
        return None
    with visiting(context) as is_free:
        return _come_back(context) if is_free else None


class InPlace:
    def __init__(self, context: Context) -> None:
        self.folder, self._context = context.root, context

    def go_to(self, entries: Mapping[str, Entry]) -> None:
        with writing(self._context) as work:
            _require_quiet(work)
            result = _write(work, _new_plan(work), entries)
        if left := result.skipped:
            message = f"Bisect stopped, since {shown(left[0].path)} cannot be set back: {left[0].reason}."
            raise HutchError("cannot-bisect", message, "Try it without --in-place.")


def _require_quiet(work: Work) -> None:
    for turn in work.store.turns.open():
        message = f"Turn {turn.number} has not ended, and its agent would see old files."
        raise HutchError("turn-open", message, "Wait for it, or bisect without --in-place.")
    if unsaved := [shown(buffer.path) for editor in work.editors for buffer in editor.buffers]:
        raise HutchError("unsaved", f"There is unsaved text in {some(unsaved)}.", "Save it first.")


def _come_back(context: Context) -> Restored:
    with writing(context) as work:
        store, plan = work.store, _new_plan(work)
        moves = _moves(store)
        changes = standing.by_path(change for move in moves for change in store.changes.at(move.post or 0))
        entries = {}
        for path, group in changes.items():
            pairs = [(change.before, change.after) for change in group]
            kept, taken = take_back(plan.draft, pairs, store.present.state(path))
            entries[path] = kept if kept == taken else group[0].before
            if kept != taken:
                reason = "an edit made during the bisect did not fit; `hutch log FILE` lists it"
                plan.result.skipped.append(Skipped(path, reason))
        result = _write(work, plan, entries)
        moves = _moves(store)
        store.restores.drop_redo(move.number for move in moves)
        # Together they changed nothing, so none is left to be redone.
        spent = {Mark(Undone.CHANGE, c.id): True for move in moves for c in store.changes.at(move.post or 0)}
        store.restores.set_marks(store.snapshot, spent)
        store.database.set(AWAY, None)
    result.outcome, result.operation, result.conflicts = "applied", "recover", []
    result.title = "Come back from the interrupted bisect"
    result.summary = "Came back from the interrupted bisect"
    return result


def _moves(store: Store) -> list[RestoreRow]:
    since = store.database.get(AWAY)
    return [] if since is None else [each for each in store.restores.after(since) if each.operation == BISECT]


def _new_plan(work: Work) -> Plan:
    if work.context.watcher:
        work.context.watcher.distrust()
        work.scanned = False
    capture(work)
    view = View(work.context.root, work.store, work.settings, work.editors)
    options = Options.parse(work.context, {"scope": "code", "on_conflict": "skip"})
    return Plan(view, options, Restored("nothing", BISECT, scope="code"), Draft(work.store.contents))


def _write(work: Work, plan: Plan, entries: Mapping[str, Entry]) -> Restored:
    present = work.store.present
    # An old `.gitignore` may hide some of them.
    if hidden := {path for path in entries if not present.state(path).known}:
        capture(work, hidden)
    for path, wanted in entries.items():
        if not (now := present.state(path)).known:
            plan.leave(path, f"it cannot be saved first: {why(now.note)}")
        elif now != wanted:
            plan.steps[path] = [Step(path, DISK, now, wanted)]
    plan.fit_together()
    links.keep_links(plan)
    if plan.all_steps():
        apply.apply_plan(work, plan)
        work.store.restores.drop_redo([work.store.restores.last_number()])
    return plan.result
