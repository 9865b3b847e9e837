"""A revert that an agent asks for, in the middle of its turn. The turn goes on."""

import re

from hutch_ls.history import refs
from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context
from hutch_ls.history.restore import planning
from hutch_ls.history.restore.plan import Plan
from hutch_ls.history.turns import calls
from hutch_ls.history.turns.catch_up import writing
from hutch_ls.model.errors import HutchError
from hutch_ls.store.store import Store
from hutch_ls.store.tables.turns import TurnRow

_OWN_TOOL = re.compile(r"hutch[_-]+revert$")


def hear_from_caller(context: Context) -> str | None:
    """The caller's session, if it can be told. Its asking shows that it was at work until now."""
    with writing(context) as work:
        match _callers(work.store):
            case [turn]:
                capture(work)
                calls.vouch_for(work.store, turn)
                return turn.session
    return None


def plan_revert(plan: Plan, ref: int | str) -> None:
    store = plan.view.store
    if refs.is_restore(ref):
        message = f"{ref} is a restore, which only the user can reverse."
        raise HutchError("usage", message, f"Ask them to run `hutch revert {ref}`.")
    turn = refs.find_part(store, ref).turn
    if turn.state == "open" and turn.family not in {caller.family for caller in _callers(store)}:
        message = f"Turn {turn.number} is another session's, and is still running."
        raise HutchError("agent-running", message, "Leave it to that agent, or to the user.")
    if turn.failure:
        message = f"A checkpoint of turn {turn.number} failed, so its changes are uncertain: {turn.failure}"
        raise HutchError("not-rewindable", message, f"The user can run `hutch revert {turn.number}`.")
    planning.revert(plan, ref)
    plan.stops = []


def _callers(store: Store) -> list[TurnRow]:
    """MCP does not say who calls. A hook has announced the call, or else it may be any open turn."""
    announced = [
        turn
        for turn in store.turns.unfinished()
        if any(_OWN_TOOL.search(call.tool) for call in store.turns.open_actions(turn.number))
    ]
    return announced or store.turns.open()
