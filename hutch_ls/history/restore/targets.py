"""Which turn `undo` means, and which restore `redo` means."""

from hutch_ls.history.restore.plan import Plan
from hutch_ls.history.turns import lifecycle
from hutch_ls.history.versions import standing
from hutch_ls.model.errors import HutchError
from hutch_ls.store.restores import Mark, RestoreRow, Undone
from hutch_ls.store.turns import TurnRow

_LATELY_SECONDS = 30 * 60


def turn_to_undo(plan: Plan) -> TurnRow | None:
    store, options = plan.view.store, plan.options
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
    store, before = plan.view.store, 2**62
    while turn := store.turns.newest_with_work(family, before):
        changes = standing.not_undone(store, store.changes.of_turns([turn.number]))
        if plan.options.uncertain == "keep" and store.restores.is_marked(Mark(Undone.TALK, turn.number)):
            claims = store.changes.claims(changes)
            changes = [change for change in changes if not standing.is_doubtful(claims[change.id])]
        if any(plan.options.covers(change.path) for change in changes):
            return turn
        before = turn.number
    return None


def restore_to_redo(plan: Plan) -> RestoreRow | None:
    store = plan.view.store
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
