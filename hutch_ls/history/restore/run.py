"""The restores. Each snapshots the present, plans, and applies the plan unless it is a dry run.

A restore is one more step in history, and so is its redo:

    turn 1   turn 2   r1 (rewind 2)   r2 (rewind 1)   r3 (redo: reverses r2)   r4 (redo: reverses r1)
    redo stack:       r1              r1 r2           r1                       empty
"""

import time
from collections.abc import Callable, Sequence

from hutch_ls.history import journal, refs
from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context
from hutch_ls.history.refs import Part
from hutch_ls.history.restore import apply, exact, leftovers, selective, talk
from hutch_ls.history.restore.options import Options
from hutch_ls.history.restore.plan import WHOLE, Plan
from hutch_ls.history.turns import lifecycle
from hutch_ls.history.turns.catch_up import locked_work, trying, writing
from hutch_ls.history.versions import comparing, standing
from hutch_ls.history.versions.draft import Draft
from hutch_ls.history.versions.summaries import files_of_steps
from hutch_ls.model.as_json import to_json
from hutch_ls.model.checkpoints import Skipped
from hutch_ls.model.entries import Author, Change
from hutch_ls.model.errors import HutchError
from hutch_ls.model.plans import Restored
from hutch_ls.store.changes import Claim
from hutch_ls.store.restores import Mark, RestoreRow, Undone
from hutch_ls.store.store import Store
from hutch_ls.store.turns import ActionRow, TurnRow

_LATELY_SECONDS = 30 * 60
_AT_WORK_SECONDS = 120


def rewind(context: Context, ref: int | str, options: Options) -> Restored:
    return _run(context, "rewind", options, lambda plan: _rewind(plan, refs.find_part(plan.work.store, ref)))


def undo(context: Context, options: Options) -> Restored:
    def make(plan: Plan) -> None:
        capture(plan.work)
        if turn := _turn_to_undo(plan):
            _rewind(plan, Part(turn))
        else:
            leftovers.name_what_git_did(plan, plan.work.store.turns.newest(1, active_only=True))

    return _run(context, "undo", options, make) if context.has_store else Restored("nothing", "undo")


def revert(context: Context, ref: int | str, options: Options) -> Restored:
    def make(plan: Plan) -> None:
        if refs.is_restore(ref):
            _reverse(plan, refs.find_restore(plan.work.store, ref))
        else:
            _revert(plan, refs.find_part(plan.work.store, ref))

    return _run(context, "revert", options, make)


def restore(context: Context, ref: int | str, options: Options) -> Restored:
    return _run(context, "restore", options, lambda plan: _restore(plan, ref), distrust_watcher=True)


def redo(context: Context, options: Options) -> Restored:
    def make(plan: Plan) -> None:
        if entry := _restore_to_redo(plan):
            _reverse(plan, entry)

    return _run(context, "redo", options, make) if context.has_store else Restored("nothing", "redo")


def recover(context: Context) -> Restored:
    if not context.has_store:
        return Restored("nothing", "recover")
    with locked_work(context) as work:
        result = journal.finish_pending(work)
    if result:
        context.editors.history_changed()
    return result or Restored("nothing", "recover")


def _run(
    context: Context,
    operation: str,
    options: Options,
    make: Callable[[Plan], None],
    distrust_watcher: bool = False,
) -> Restored:
    if options.hunks and operation != "revert":
        raise HutchError(
            "usage", f"{operation} takes whole files, not hunks.", "Use `hutch revert N --hunk H`."
        )
    with trying(context) if options.dry_run else writing(context) as work:
        if distrust_watcher and context.watcher:
            context.watcher.distrust()
            work.scanned = False
        store, result = work.store, Restored("nothing", operation, scope=options.scope)
        plan = Plan(work, options, result, Draft(store.contents))
        make(plan)
        plan.fit_together()
        _describe(plan)
        if result.outcome == "planned" and not options.dry_run:
            talks = any(mark.kind is Undone.TALK for mark in plan.marks.get(WHOLE, ()))
            given = options.conversation
            now = talk.conversation_now(store, plan.family) if given is None and talks else given
            apply.apply_plan(plan, store.conversations.put(now))
    if result.outcome == "applied":
        context.editors.restored(to_json(result))
    return result


def _describe(plan: Plan) -> None:
    store, result = plan.work.store, plan.result
    steps = [step for path in sorted(plan.steps) for step in plan.steps[path]]
    marks = {
        m for due in plan.marks.values() for m, undone in due.items() if store.restores.is_marked(m) != undone
    }
    if plan.blocked:
        result.outcome = "conflict"
    elif steps or marks:
        result.outcome = "planned"
    elif plan.reverses and not plan.unfinished and not plan.options.paths and plan.options.scope == "both":
        store.restores.drop_redo([plan.reverses.number])
    result.files, result.turns = files_of_steps(steps), sorted(standing.turns_behind(store, marks))
    result.kept = [path for path in result.kept if path in plan.steps]
    plan.warn("The change is not there now, and counts as taken back: {}.", plan.absent)
    plan.warn("Some of the lines to take back have been moved or copied since, and stay: {}.", plan.moved)
    if result.outcome == "nothing" and not result.skipped:
        plan.warn("There is nothing to do at {}.", plan.options.paths)
    if plan.options.diffs:
        result.diffs = comparing.of_steps(plan.draft, steps).files
    if result.outcome != "planned":
        result.conversation = result.cut = None
    if steps and any(not state.reachable for state in plan.work.editors):
        result.skipped.append(
            Skipped(".", "an open editor did not answer, so its unsaved buffers were left out")
        )
    if recovered := plan.work.recovered:
        result.warnings.append(f"The interrupted restore {recovered.target} was finished first.")
        result.skipped += recovered.skipped
    elif pending := store.restores.pending():
        result.warnings.append(
            f"Restore {pending.id} was interrupted. It will be finished first, which may change this."
        )


def _rewind(plan: Plan, part: Part) -> None:
    store, first, action = plan.work.store, *part
    _aim(plan, part)
    turns = store.turns.active_from(first.family, first.number)
    if turns and not first.active:
        plan.result.warnings.append(
            f"Turn {first.number} is already undone; this rewinds to before turn {turns[0].number}."
        )
        first, action = turns[0], None
    numbers = {turn.number for turn in turns}
    cuts = {Mark(Undone.TALK, n, action.number if action and n == first.number else 0): True for n in numbers}
    selective.add_marks(plan, cuts)

    def is_chosen(claim: Claim, change: Change) -> bool:
        if action is None or claim.turn != first.number:
            return claim.turn in numbers
        return claim.action >= action.number if claim.action else change.snapshot > action.pre

    if plan.options.with_files:
        selective.plan_turns(plan, sorted(numbers), is_chosen)
        actions = [a for n in numbers for a in store.turns.actions(n)]
        leftovers.name_unrecorded(plan, [a for a in actions if not action or a.pre >= action.pre])
        leftovers.name_all(plan, turns)
    if plan.options.with_conversation and turns:
        _cut(plan, Part(first, action), at_end=False)


def _revert(plan: Plan, part: Part) -> None:
    turn, action = part
    _aim(plan, part)
    if plan.options.with_files:
        selective.plan_turns(
            plan,
            [turn.number],
            lambda claim, _: claim.turn == turn.number and (not action or claim.action == action.number),
        )
        leftovers.name_unrecorded(plan, [action] if action else plan.work.store.turns.actions(turn.number))
        leftovers.name_all(plan, [turn])


def _reverse(plan: Plan, restore: RestoreRow) -> None:
    store = plan.work.store
    plan.family, plan.result.target, plan.result.session = restore.family, restore.id, restore.family
    capture(plan.work)
    selective.plan_reverse(plan, restore)
    if plan.options.with_conversation and restore.scope != "code":
        plan.result.conversation = store.conversations.get(restore.conversation)
        back = [mark.subject for mark, undone in plan.marks[WHOLE].items() if not undone]
        if turns := store.turns.by_numbers(back):
            plan.result.cut = talk.cut_at(Part(turns[-1]), at_end=True)


def _restore(plan: Plan, ref: int | str) -> None:
    store, result = plan.work.store, plan.result
    result.target = str(ref)
    if version := refs.find_version(store, ref):
        capture(plan.work)
        exact.plan_version(plan, *version)
        return
    point = refs.find_point(store, ref)
    _interrupt(plan, [] if plan.options.paths else store.turns.open())
    exact.plan_snapshot(plan, point.snapshot)
    if point.part:
        plan.family, result.session = point.part.turn.family, point.part.turn.session
        if point.part.action:
            _warn_of_partial_snapshot(plan, point.part.turn, point.part.action)
            selective.add_marks(
                plan, {Mark(Undone.TALK, point.part.turn.number, point.part.action.number): True}
            )
        if plan.options.with_conversation:
            _cut(plan, point.part, point.at_end)
    elif point.restore:
        plan.family = result.session = point.restore.family
        if plan.options.with_conversation:
            result.conversation = store.conversations.get(point.restore.conversation)


def _aim(plan: Plan, part: Part) -> None:
    """Settle which session a restore concerns, stop its open turn, and snapshot the present."""
    store, turn = plan.work.store, part.turn
    if plan.options.session and lifecycle.find_session(store, plan.options.session).family != turn.family:
        message = f"Turn {turn.number} belongs to session {turn.session}, not {plan.options.session}."
        raise HutchError("wrong-session", message, "`hutch list` shows each turn's session.")
    if turn.failure and plan.options.with_files and plan.options.uncertain is None:
        message = f"Turn {turn.number} is not rewindable, since a checkpoint failed: {turn.failure}"
        hint = f"`hutch diff {turn.number}` shows what was seen of it; --uncertain undo takes that back."
        raise HutchError("not-rewindable", message, hint)
    plan.family, plan.result.session, plan.result.target = turn.family, turn.session, part.label
    reverts = plan.result.operation == "revert"
    open_turns = [other for other in store.turns.open() if other.family == turn.family]
    _interrupt(plan, [other for other in open_turns if not reverts or other.number == turn.number])


def _interrupt(plan: Plan, turns: Sequence[TurnRow]) -> None:
    for turn in turns:
        if turn.supervised and not plan.options.dry_run:
            message = f"Turn {turn.number} is still running under `hutch run` (process {turn.pid})."
            raise HutchError("agent-running", message, "Wait for it or stop it, and try again.")
    snapshot = capture(plan.work)
    for turn in turns:
        session = plan.work.store.turns.session(turn.session)
        if turn.pid or (session and time.time() - session.seen < _AT_WORK_SECONDS):
            plan.result.warnings.append(f"Turn {turn.number} has not ended: its agent may still be at work.")
        lifecycle.close_turn(plan.work, turn, snapshot, "interrupted")


def _cut(plan: Plan, part: Part, at_end: bool) -> None:
    present = None if plan.options.conversation is None else list(plan.options.conversation)
    plan.result.conversation = talk.conversation_at(plan.work.store, part, at_end, present)
    plan.result.cut = talk.cut_at(part, at_end)


def _warn_of_partial_snapshot(plan: Plan, turn: TurnRow, action: ActionRow) -> None:
    """Around an action that names its paths, the rest of the disk may not have been looked at."""
    if turn.reports_actions and not action.writes_anywhere:
        later = plan.work.store.changes.after(action.pre)
        by_hand = {
            c.path for c in later if c.author is Author.PERSON and c.snapshot <= (turn.post or c.snapshot)
        }
        plan.warn(
            "Your edits during the turn go too, though some may be older: {}.",
            sorted(by_hand & set(plan.steps)),
        )


def _turn_to_undo(plan: Plan) -> TurnRow | None:
    store, options = plan.work.store, plan.options
    family = lifecycle.find_session(store, options.session).family if options.session else None
    newest = _newest_with_work(plan, family)
    if newest is None or family:
        return newest
    rivals = {newest.family: newest.session}
    for session in store.turns.sessions():
        # An ended session counts only if it worked beside the newest turn.
        lately = session.seen > newest.started - (0 if session.ended else _LATELY_SECONDS)
        if lately and session.family not in rivals and (turn := _newest_with_work(plan, session.family)):
            rivals[turn.family] = turn.session
    _require_one(list(rivals.values()))
    return newest


def _newest_with_work(plan: Plan, family: str | None) -> TurnRow | None:
    store, before = plan.work.store, 2**62
    while turn := store.turns.newest_with_work(family, before):
        changes = standing.not_undone(store, store.changes.of_turns([turn.number]))
        if plan.options.uncertain == "keep" and store.restores.is_marked(Mark(Undone.TALK, turn.number)):
            claims = store.changes.claims(changes)
            changes = [change for change in changes if not standing.is_doubtful(claims[change.id])]
        if any(plan.options.covers(change.path) for change in changes):
            return turn
        before = turn.number
    return None


def _restore_to_redo(plan: Plan) -> RestoreRow | None:
    store: Store = plan.work.store
    entries = store.restores.redoable()
    if plan.options.session:
        family = lifecycle.find_session(store, plan.options.session).family
        entries = [entry for entry in entries if entry.family in (family, None)]
    elif entries and entries[-1].family:
        lately = [
            entry.family for entry in reversed(entries) if entries[-1].time - entry.time < _LATELY_SECONDS
        ]
        _require_one([family for family in dict.fromkeys(lately) if family])
    return entries[-1] if entries else None


def _require_one(candidates: list[str]) -> None:
    if len(candidates) > 1:
        message = f"Several sessions were at work lately: {', '.join(candidates)}."
        raise HutchError("ambiguous-session", message, "Choose one with --session.", tuple(candidates))
