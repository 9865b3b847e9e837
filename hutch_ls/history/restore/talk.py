"""What a restore means for the conversation."""

from typing import Any

from hutch_ls.history.context import Context
from hutch_ls.history.refs import Part, find_point
from hutch_ls.model.errors import HutchError
from hutch_ls.model.plans import Cut
from hutch_ls.store.store import Store
from hutch_ls.store.tables.restores import Undone


def conversation_now(store: Store, family: str | None) -> list[Any] | None:
    """As far as Hutch has been told."""
    for limit in (1, None):
        for turn in reversed(store.turns.newest(limit, family=family, active_only=True)):
            cuts = {mark.part for mark in store.restores.marks(Undone.TALK, [turn.number])}
            if 0 not in cuts:
                action = next((a for a in store.turns.actions(turn.number) if a.number in cuts), None)
                return conversation_at(store, Part(turn, action), at_end=action is None)
    oldest = store.turns.newest(None, family=family)[:1]
    return store.conversations.get(oldest[0].conversation_before) if oldest else None


def conversation_at(
    store: Store, part: Part, at_end: bool, present: list[Any] | None = None
) -> list[Any] | None:
    """`present` stands in for the turn's last messages if it ended without giving them."""
    turn, action = part
    before = store.conversations.get(turn.conversation_before)
    if not at_end and (action is None or action.message_count is None):
        return before
    fullest = next(
        (c for c in (store.conversations.get(turn.conversation_after), present) if c is not None), before
    )
    return fullest[: action.message_count] if fullest and action else fullest


def cut_at_checkpoint(context: Context, checkpoint: int | str) -> Cut:
    with context.reading() as store:
        point = find_point(store, checkpoint)
    if point.part is None:
        hint = "Give a turn such as 7, for just before its prompt, or 7.end."
        raise HutchError("usage", f"{str(checkpoint)[:60]!r} is no place in a conversation.", hint)
    return cut_at(point.part, point.at_end)


def cut_at(part: Part, at_end: bool) -> Cut:
    turn, action = part
    return Cut(
        turn.number,
        turn.session,
        turn.agent,
        turn.prompt,
        at_end,
        action.number if action else None,
        turn.anchor,
    )
