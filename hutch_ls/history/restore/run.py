"""The restores. Each snapshots the present, plans, and applies the plan unless it is a dry run.

A restore is one more step in history, and so is its redo:

    turn 1   turn 2   r1 (rewind 2)   r2 (rewind 1)   r3 (redo: reverses r2)   r4 (redo: reverses r1)
    redo stack:       r1              r1 r2           r1                       empty
"""

import time
from collections.abc import Callable, Sequence
from functools import partial

from hutch_ls.history import journal
from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context
from hutch_ls.history.restore import apply, links, own, planning, sparing
from hutch_ls.history.restore.describe import describe
from hutch_ls.history.restore.merged.rejecting import plan_reject
from hutch_ls.history.restore.options import Options
from hutch_ls.history.restore.plan import Plan
from hutch_ls.history.restore.view import View
from hutch_ls.history.review import backlog
from hutch_ls.history.review.choosing import Choice
from hutch_ls.history.turns import failures, lifecycle, notices
from hutch_ls.history.turns.catch_up import locked_work, trying, writing
from hutch_ls.history.versions.draft import Draft
from hutch_ls.history.work import Work
from hutch_ls.model.as_json import to_json
from hutch_ls.model.checkpoints import Skipped
from hutch_ls.model.errors import HutchError
from hutch_ls.model.plans import Restored
from hutch_ls.present import titles
from hutch_ls.store.tables.turns import TurnRow
from hutch_ls.worktree import watch

_AT_WORK_SECONDS = 120


def rewind(context: Context, ref: int | str, options: Options) -> Restored:
    return _run(context, "rewind", options, partial(planning.rewind, ref=ref))


def undo(context: Context, options: Options) -> Restored:
    if context.has_store:
        return _run(context, "undo", options, planning.undo)
    failed = [Skipped(".", f"recording fails here: {each.message}") for each in failures.recent(context)[-1:]]
    return _nothing("undo", failed)


def revert(context: Context, ref: int | str, options: Options) -> Restored:
    return _run(context, "revert", options, partial(planning.revert, ref=ref))


def revert_own(context: Context, ref: int | str, options: Options) -> Restored:
    session = own.hear_from_caller(context)
    result = _run(context, "revert", options, partial(own.plan_revert, ref=ref))
    if session and result.outcome == "applied":
        notices.skip_newest(context, session)
    return result


def reapply(context: Context, ref: int | str, options: Options) -> Restored:
    return _run(context, "reapply", options, partial(planning.reapply, ref=ref))


def reject(context: Context, choice: Choice, options: Options) -> Restored:
    if not (context.has_store or choice.ids):
        return _nothing("reject")
    backlog.take_in(context)
    return _run(context, "reject", options, partial(plan_reject, choice=choice))


def restore(context: Context, ref: int | str, options: Options) -> Restored:
    return _run(context, "restore", options, partial(planning.restore, ref=ref))


def redo(context: Context, ref: str | None, options: Options) -> Restored:
    if ref is None and not context.has_store:
        return _nothing("redo")
    return _run(context, "redo", options, partial(planning.redo, ref=ref))


def recover(context: Context) -> Restored:
    if not context.has_store:
        return _nothing("recover")
    with locked_work(context) as work:
        result = journal.finish_pending(work)
    if result:
        context.editors.history_changed()
    return result or _nothing("recover")


def _run(context: Context, operation: str, options: Options, make: Callable[[Plan], None]) -> Restored:
    if options.hunks and operation != "revert":
        message = f"{operation} takes whole files, not hunks."
        raise HutchError("usage", message, "Use `hutch revert N --hunk H`.")
    with trying(context) if options.dry_run else writing(context) as work:
        if context.watcher and (operation == "restore" or not watch.HAS_BARRIER):
            context.watcher.distrust()
            work.scanned = False
        plan = _plan_on_the_present(work, operation, options, make)
        result = plan.result
        describe(plan)
        _tell_of_recovery(work, plan)
        if result.outcome == "planned" and not options.dry_run:
            apply.apply_plan(work, plan)
        elif result.outcome == "nothing" and plan.reverses and not plan.unfinished and options.is_whole:
            work.store.restores.drop_redo([plan.reverses.number])
    if result.outcome == "applied":
        context.editors.restored(to_json(result))
    return result


def _plan_on_the_present(work: Work, operation: str, options: Options, make: Callable[[Plan], None]) -> Plan:
    """A plan can find that history is not ready for it. Then that is seen to, and it is made again."""
    capture(work)
    view = View(work.context.root, work.store, work.settings, work.editors)
    at_work: list[int] = []
    looked_at: set[str] = set()
    refusal = None
    while True:
        result = Restored("nothing", operation, scope=options.scope, refusal=refusal)
        plan = Plan(view, options, result, Draft(view.store.contents), dropped=set(options.exclude))
        for number in at_work:
            plan.warn("turn-open", turn=number)
        make(plan)
        if plan.stops:
            refusal = refusal or _refuse_if_supervised(plan.stops, options)
            at_work += _stop(work, plan.stops)
        elif unseen := plan.unseen - looked_at:
            capture(work, unseen)
            looked_at |= unseen
        else:
            sparing.spare(plan)
            plan.fit_together()
            links.keep_links(plan)
            return plan


def _refuse_if_supervised(turns: Sequence[TurnRow], options: Options) -> str | None:
    """A dry run goes on, and is given the words."""
    turn = next((turn for turn in turns if turn.supervised), None)
    if turn is None:
        return None
    message = f"Turn {turn.number} is still running under `hutch run` (process {turn.pid})."
    hint = "Wait for it or stop it, and try again."
    if not options.dry_run:
        raise HutchError("agent-running", message, hint)
    return f"{message} {hint}"


def _stop(work: Work, turns: Sequence[TurnRow]) -> list[int]:
    """Returns those whose agents may still be at work."""
    at_work = []
    for turn in turns:
        session = work.store.turns.session(turn.session)
        if turn.pid or (session and time.time() - session.seen < _AT_WORK_SECONDS):
            at_work.append(turn.number)
        lifecycle.close_turn(work, turn, work.store.snapshot, "interrupted")
    return at_work


def _tell_of_recovery(work: Work, plan: Plan) -> None:
    if work.recovered:
        plan.warn("recovered", restore=work.recovered.target)
        plan.result.skipped += work.recovered.skipped
    elif pending := work.store.restores.pending():
        plan.warn("restore-pending", restore=pending.id)


def _nothing(operation: str, skipped: Sequence[Skipped] = ()) -> Restored:
    result = Restored("nothing", operation, skipped=list(skipped))
    result.title, result.summary = titles.title(result), titles.summary(result)
    return result
