"""Works out each kind of restore from a view. Nothing here writes, to the workspace or to the store."""

import os

from hutch_ls.history import refs
from hutch_ls.history.refs import Part
from hutch_ls.history.restore import exact, talk, targets
from hutch_ls.history.restore.merged import selective
from hutch_ls.history.restore.merged.reapply import plan_reapply
from hutch_ls.history.restore.notes import background, beyond_reach, leftovers
from hutch_ls.history.restore.plan import WHOLE, Plan
from hutch_ls.history.turns import lifecycle
from hutch_ls.model.entries import Author, Change
from hutch_ls.model.errors import HutchError
from hutch_ls.present import questions
from hutch_ls.present.words import brief, some
from hutch_ls.store.tables.changes import Claim
from hutch_ls.store.tables.restores import Mark, RestoreRow, Undone
from hutch_ls.store.tables.turns import ActionRow, TurnRow


def rewind(plan: Plan, ref: int | str) -> None:
    _rewind(plan, refs.find_part(plan.view.store, ref))


def undo(plan: Plan) -> None:
    if not os.path.lexists(plan.view.root) and (removal := plan.view.store.upkeep.last_removal()):
        # No turn of its own removed the root, so there is none to take back. It returns as last seen.
        plan.result.target = "removal"
        exact.plan_snapshot(plan, removal - 1)
        return
    turn = targets.turn_to_undo(plan)
    if turn is None:
        return
    if plan.options.past == "rewind" and (earlier := _earlier(plan, turn)):
        _rewind(plan, Part(earlier))
        plan.result.questions.append(
            questions.about_earlier(turn.number, earlier.number, earlier.prompt, "rewind")
        )
        return
    _rewind(plan, Part(turn))
    if plan.options.with_files and not (plan.reaches_a_file or plan.result.uncertain):
        _stop_if_beyond_reach(plan, turn)


def revert(plan: Plan, ref: int | str) -> None:
    if refs.is_restore(ref):
        _reverse(plan, refs.find_restore(plan.view.store, ref))
    else:
        _revert(plan, refs.find_part(plan.view.store, ref))


def reapply(plan: Plan, ref: int | str) -> None:
    part = refs.find_part(plan.view.store, ref)
    _aim(plan, part)
    if plan.options.with_files:
        plan_reapply(plan, part)


def redo(plan: Plan, ref: str | None) -> None:
    if ref is not None:
        _reverse(plan, refs.find_restore(plan.view.store, ref))
    elif entry := targets.restore_to_redo(plan):
        _reverse(plan, entry)
    elif entry := targets.restore_still_standing(plan.view.store):
        plan.warn("off-the-stack", restore=entry.id, what=f"{entry.operation} {entry.target}")


def restore(plan: Plan, ref: int | str) -> None:
    store, result = plan.view.store, plan.result
    result.target = str(ref)
    if version := refs.find_version(store, ref):
        exact.plan_version(plan, *version)
        return
    point = refs.find_point(store, ref)
    plan.stops = [] if plan.options.paths else store.turns.unfinished()
    exact.plan_snapshot(plan, point.snapshot)
    if point.part:
        plan.family, result.session = point.part.turn.family, point.part.turn.session
        plan.about = point.part.turn.prompt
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


def _rewind(plan: Plan, part: Part) -> None:
    store, first, action = plan.view.store, *part
    _aim(plan, part)
    later = store.turns.active_from(None, first.number)
    turns = [turn for turn in later if plan.options.all_sessions or turn.family == first.family]
    if turns and not first.active:
        plan.warn("already-undone", turn=first.number, instead=turns[0].number)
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
        background.name_all(plan, turns)
        _name_later_turns(plan, [turn for turn in later if turn.number not in numbers])
    if plan.options.with_conversation and turns:
        _cut(plan, Part(first, action), at_end=False)


def _stop_if_beyond_reach(plan: Plan, turn: TurnRow) -> None:
    """Counting the turn as undone would let the next `undo` take the good one before it."""
    result = plan.result
    named = {skipped.path for skipped in result.skipped}
    result.skipped += [deed for deed in beyond_reach.deeds(plan.view, turn) if deed.path not in named]
    if not result.skipped:
        return
    plan.steps.clear()
    plan.marks.clear()
    if earlier := _earlier(plan, turn):
        plan.warn("earlier-turn", turn=earlier.number, prompt=brief(earlier.prompt))
        result.questions.append(
            questions.about_earlier(turn.number, earlier.number, earlier.prompt, plan.options.past)
        )


def _earlier(plan: Plan, turn: TurnRow) -> TurnRow | None:
    """The newest before it that has changes to take back."""
    found = targets.turns_with_work(plan, turn.family, turn.number)
    return next((each for each in found if targets.has_work(plan.view.store, each)), None)


def _name_later_turns(plan: Plan, others: list[TurnRow]) -> None:
    """Their work may rest on what is taken back."""
    staying = [turn.number for turn in others if plan.view.store.changes.has_standing(turn.number)]
    plan.result.later_turns = staying
    if staying:
        plan.warn("later-turns", turns=some(map(str, staying)))


def _revert(plan: Plan, part: Part) -> None:
    turn, action = part
    _aim(plan, part)
    if plan.options.with_files:
        selective.plan_turns(
            plan,
            [turn.number],
            lambda claim, _: claim.turn == turn.number and (not action or claim.action == action.number),
        )
        leftovers.name_unrecorded(plan, [action] if action else plan.view.store.turns.actions(turn.number))
        leftovers.name_all(plan, [turn])
        background.name_all(plan, [turn])


def _reverse(plan: Plan, restore: RestoreRow) -> None:
    store = plan.view.store
    plan.family, plan.result.target, plan.result.session = restore.family, restore.id, restore.family
    number = restore.target.partition(".")[0]
    turn = plan.view.store.turns.get(int(number)) if refs.is_numbered(number) and number.isdecimal() else None
    prompt = f", '{brief(turn.prompt)}'" if turn and turn.prompt.strip() else ""
    plan.about = f"{restore.operation} {restore.target}{prompt}"
    selective.plan_reverse(plan, restore)
    if plan.options.with_conversation and restore.scope != "code":
        plan.result.conversation = store.conversations.get(restore.conversation)
        back = [mark.subject for mark, undone in plan.marks[WHOLE].items() if not undone]
        if turns := store.turns.by_numbers(back):
            plan.result.cut = talk.cut_at(Part(turns[-1]), at_end=True)


def _aim(plan: Plan, part: Part) -> None:
    """Settle which session a restore concerns, and which of its turns must stop."""
    store, turn = plan.view.store, part.turn
    if plan.options.session and lifecycle.find_session(store, plan.options.session).family != turn.family:
        message = f"Turn {turn.number} belongs to session {turn.session}, not {plan.options.session}."
        raise HutchError("wrong-session", message, "Leave out --session.")
    is_unsure = turn.failure and (plan.result.operation != "undo" or targets.has_work(store, turn))
    if is_unsure and plan.options.with_files and plan.options.uncertain is None:
        message = f"Turn {turn.number} is not rewindable, since a checkpoint failed: {turn.failure}"
        hint = f"`hutch diff {turn.number}` shows what was seen of it; --uncertain undo takes that back."
        raise HutchError("not-rewindable", message, hint)
    plan.family, plan.result.session, plan.result.target = turn.family, turn.session, part.label
    plan.about = turn.prompt
    unfinished = [
        other
        for other in store.turns.unfinished()
        if plan.options.all_sessions or other.family == turn.family
    ]
    if plan.result.operation == "reapply":
        plan.stops = []  # It takes nothing from under an agent at work.
    elif plan.result.operation == "revert":
        plan.stops = [other for other in unfinished if other.number == turn.number]
    else:
        plan.stops = [other for other in unfinished if other.state == "open" or other.number >= turn.number]


def _cut(plan: Plan, part: Part, at_end: bool) -> None:
    present = None if plan.options.conversation is None else list(plan.options.conversation)
    plan.result.conversation = talk.conversation_at(plan.view.store, part, at_end, present)
    plan.result.cut = talk.cut_at(part, at_end)


def _warn_of_partial_snapshot(plan: Plan, turn: TurnRow, action: ActionRow) -> None:
    """Around an action that names its paths, the rest of the disk may not have been looked at."""
    if turn.reports_actions and not action.writes_anywhere:
        later = plan.view.store.changes.after(action.pre)
        by_hand = {
            c.path for c in later if c.author is Author.PERSON and c.snapshot <= (turn.post or c.snapshot)
        }
        plan.warn("hand-edits-go", sorted(by_hand & set(plan.steps)))
