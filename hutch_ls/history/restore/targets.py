"""Which turn `undo` means, and which restore `redo` means."""

import shlex
from collections.abc import Iterator

from hutch_ls.history.restore.notes import beyond_reach
from hutch_ls.history.restore.plan import Plan
from hutch_ls.history.turns import lifecycle
from hutch_ls.history.versions import standing
from hutch_ls.model.entries import Change
from hutch_ls.model.errors import HutchError
from hutch_ls.present.words import brief
from hutch_ls.store.store import Store
from hutch_ls.store.tables.restores import Mark, RestoreRow, Undone
from hutch_ls.store.tables.turns import SessionRow, TurnRow
from hutch_ls.worktree.sqlite.files import database_of

_LATELY_SECONDS = 30 * 60


def turn_to_undo(plan: Plan) -> TurnRow | None:
    """The newest that did something, whether or not that can be taken back."""
    store, options = plan.view.store, plan.options
    family = lifecycle.find_session(store, options.session).family if options.session else None
    newest = next(turns_with_work(plan, family), None)
    if newest is None or family or options.all_sessions:
        return newest
    rivals = {newest.family: newest.session}
    for session in store.turns.sessions():
        is_rival = session.family not in rivals and _works_beside(store, session, newest)
        if is_rival and (turn := next(turns_with_work(plan, session.family), None)):
            rivals[turn.family] = turn.session
    _require_one(store, list(rivals.values()))
    return newest


def turns_with_work(plan: Plan, family: str | None, before: int = 2**62) -> Iterator[TurnRow]:
    """Newest first."""
    store = plan.view.store
    while turn := store.turns.active_before(family, before):
        if has_work(store, turn):
            did_something = _has_standing_work(plan, turn)
        else:
            did_something = not plan.options.paths and bool(beyond_reach.deeds(plan.view, turn))
        if did_something:
            yield turn
        before = turn.number


def has_work(store: Store, turn: TurnRow) -> bool:
    """Whether it has changes of its own, taken back or not."""
    return any(map(standing.is_work, store.changes.each_of_turn(turn.number)))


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
        _require_one(store, [family for family in dict.fromkeys(lately) if family])
    return entries[-1] if entries else None


def restore_still_standing(store: Store) -> RestoreRow | None:
    """The newest that took something back and has not been reversed, though `redo` no longer offers it."""
    for restore in reversed(store.restores.after(0)):
        if restore.operation != "redo" and standing.not_undone(store, store.changes.at(restore.post or 0)):
            return restore
    return None


def _has_standing_work(plan: Plan, turn: TurnRow) -> bool:
    store = plan.view.store
    if not store.changes.has_standing(turn.number):
        return False
    changes = standing.not_undone(store, store.changes.of_turns([turn.number]))
    if plan.options.uncertain == "keep" and store.restores.is_marked(Mark(Undone.TALK, turn.number)):
        claims = store.changes.claims(changes)
        changes = [change for change in changes if not standing.is_doubtful(claims[change.id])]
    return any(standing.is_work(change) and _is_chosen(plan, change) for change in changes)


def _is_chosen(plan: Plan, change: Change) -> bool:
    if plan.options.covers(change.path) or database_of(change.path) in plan.options.paths:
        return True
    return plan.options.covers(plan.trail.path_now(change))


def _works_beside(store: Store, session: SessionRow, newest: TurnRow) -> bool:
    if session.ended:
        return session.seen > newest.started
    last = store.turns.latest(session.id)
    # Many agents never say that a chat is over. It is, if it had stopped before the other one began.
    was_left = (
        last and last.anchor and last.state != "open" and session.seen < store.turns.began(newest.family)
    )
    return not was_left and session.seen > newest.started - _LATELY_SECONDS


def _require_one(store: Store, candidates: list[str]) -> None:
    if len(candidates) > 1:
        message = f"Several sessions were at work lately: {', '.join(candidates)}."
        hint = f"Choose one: {' or '.join(_as_choice(store, session) for session in candidates)}."
        raise HutchError("ambiguous-session", message, hint, tuple(candidates))


def _as_choice(store: Store, session: str) -> str:
    last = store.turns.newest(1, family=lifecycle.find_session(store, session).family)
    about = f" (turn {last[0].number}, '{brief(last[0].prompt)}')" if last and last[0].prompt else ""
    return f"`--session {shlex.quote(session)}`{about}"
