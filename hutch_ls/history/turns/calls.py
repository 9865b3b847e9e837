"""The life of a tool call, and what becomes of its claims. A call does not end because its turn does.

| state | event | next | its claims |
|---|---|---|---|
| | `begin_action` | open | one on each change that it could have written, until it is closed |
| open | the person is asked, or allows it | open | (the time is noted) |
| open | the next prompt | open | (it may have been queued while the call runs) |
| open | its agent is interrupted | open | (it is being killed, and may yet report its end) |
| open | it is announced again, and may be a retry | open | those so far are uncertain |
| open | `end_action` | ended | confirmed, doubted or dropped, as `evidence` finds |
| open | the person denies it | ended | dropped |
| open | a sign of life in its turn, if it cannot be denied | open; ended by `end_turn` | confirmed |
| open | its agent stops, falls silent or dies; a restore | lapsed | uncertain, unless otherwise explained |
| lapsed | `end_action` | ended | as for an open one; all that changed meanwhile is uncertain |
| ended | any | ended | |
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from hutch_ls.history.capture.claims import could_write
from hutch_ls.history.turns import evidence
from hutch_ls.history.turns.evidence import Ending, Verdict
from hutch_ls.history.turns.output import is_background_output
from hutch_ls.model.entries import Change
from hutch_ls.store.store import Store
from hutch_ls.store.tables.changes import Claim
from hutch_ls.store.tables.turns import ActionRow, TurnRow

_Judge = Callable[[Change, Claim, list[Claim]], Verdict]
"""Given a change, the call's claim on it, and the other claims."""


def end(store: Store, turn: TurnRow, call: ActionRow, ending: Ending) -> None:
    changes = store.changes.awaiting(call.turn, call.number)
    last = {change.path: change.id for change in changes}
    undated = evidence.undated(changes) if call.granted is None else set()
    times = (claim.at for claims in store.changes.claims(changes).values() for claim in claims)
    ending = replace(ending, last_change=max(filter(None, times), default=None))

    def judge(change: Change, own: Claim, others: list[Claim]) -> Verdict:
        if _is_background_output(store, call, change, others):
            return Verdict.NOT_ITS
        found = evidence.verdict(call, ending, own.at, last[change.path] == change.id)
        if found is Verdict.ITS and change.id in undated:
            found = evidence.verdict(call, ending, None, True)
        return Verdict.UNSURE if turn.failure and found is Verdict.ITS else found

    _settle(store, call, judge)
    _close(store, call, lapsed=False)


def deny(store: Store, call: ActionRow) -> None:
    _settle(store, call, lambda *_: Verdict.NOT_ITS)
    call.failed = True
    _close(store, call, lapsed=False)


def doubt(store: Store, call: ActionRow) -> None:
    _settle(store, call, lambda *_: Verdict.UNSURE)


def vouch_for(store: Store, turn: TurnRow) -> list[ActionRow]:
    """The agent has shown that it was still at work. Returns the calls that this speaks for."""
    calls = [call for call in store.turns.open_actions(turn.number) if not call.may_be_denied]
    if not turn.failure:
        store.changes.confirm_turn(turn.number)
        for call in calls:
            _settle(store, call, lambda *_: Verdict.ITS)
    return calls


def end_with_turn(store: Store, turn: TurnRow) -> None:
    for call in vouch_for(store, turn):
        if not call.subagent:
            _close(store, call, lapsed=False)


def lapse(store: Store, calls: Iterable[ActionRow]) -> None:
    """These were most likely denied or cut off, and must cast no doubt on what something else explains."""
    for call in calls:
        _settle(store, call, _unless_explained(store, call))
        _close(store, call, lapsed=True)


def revive(store: Store, call: ActionRow) -> None:
    """A lapsed call turns out to have run, and nothing tells until when."""
    claim = Claim(call.turn, call.number, not call.writes_anywhere, doubted=True)
    store.changes.claim_late(
        [
            (change.id, claim)
            for change in store.changes.open_to_doubt(call.pre)
            if could_write(call, change.path, *store.links.other_names(change.path))
        ]
    )
    call.post = None
    store.turns.put_action(call)


def _is_background_output(store: Store, call: ActionRow, change: Change, others: list[Claim]) -> bool:
    if not (call.writes_anywhere and any(other.background for other in others)):
        return False
    earlier = store.changes.background_count(change.path, change.id)
    return is_background_output(call.command, change.path, earlier)


def _unless_explained(store: Store, call: ActionRow) -> _Judge:
    sessions: dict[int, str | None] = {}

    def session_of(number: int) -> str | None:
        if number not in sessions:
            turn = store.turns.get(number)
            sessions[number] = turn.session if turn else None
        return sessions[number]

    def judge(change: Change, own: Claim, others: list[Claim]) -> Verdict:
        was_asked_in_vain = call.asked is not None and call.granted is None
        explained = any(
            was_asked_in_vain or (other.confirmed and session_of(other.turn) == session_of(call.turn))
            for other in others
        )
        explained = explained or _is_background_output(store, call, change, others)
        return Verdict.NOT_ITS if explained else Verdict.UNSURE

    return judge


def _settle(store: Store, call: ActionRow, judge: _Judge) -> None:
    changes = store.changes.awaiting(call.turn, call.number)
    claims = store.changes.claims(changes) if changes else {}
    kept, dropped = [], []
    for change in changes:
        [own] = [claim for claim in claims[change.id] if claim[:2] == (call.turn, call.number)]
        others = [claim for claim in claims[change.id] if claim is not own]
        found = judge(change, own, others)
        if found is Verdict.NOT_ITS:
            dropped.append((change.id, own))
        elif found is Verdict.UNSURE or own.doubted:
            kept.append((change.id, own._replace(doubted=True)))
        else:
            kept.append((change.id, own._replace(confirmed=True)))
            dropped += [(change.id, other) for other in others if _outweighs(own, other)]
    store.changes.put_claims(kept)
    store.changes.drop_claims(dropped)


def _outweighs(sure: Claim, other: Claim) -> bool:
    is_own_turn = other.turn == sure.turn and not other.action
    return other.background or is_own_turn or (sure.structured and not other.structured)


def _close(store: Store, call: ActionRow, lapsed: bool) -> None:
    call.post, call.lapsed = store.snapshot, lapsed
    store.turns.put_action(call)
