"""What agents report of tool calls. `calls` has the states that these events lead to."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from hutch_ls.history import limits
from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context
from hutch_ls.history.turns import calls, lifecycle, tasks
from hutch_ls.history.turns.catch_up import writing
from hutch_ls.history.turns.events import TurnStart, accepts, recorded, start_turn
from hutch_ls.history.turns.evidence import Ending
from hutch_ls.history.work import Work
from hutch_ls.model.checkpoints import Permission, Recorded
from hutch_ls.model.errors import HutchError
from hutch_ls.spelling import folded
from hutch_ls.store.tables.turns import ActionRow, TurnRow
from hutch_ls.worktree.root import link_target
from hutch_ls.worktree.rules.ignore import is_version_control

_Paths = tuple[list[str], list[str]]
"""Those that Hutch can capture, and those that it cannot."""


class Call(NamedTuple):
    """A call, as far as an event describes it."""

    session: str
    key: str | None = None
    tool: str | None = None
    paths: Sequence[str] | None = None
    command: str | None = None


class CallStart(NamedTuple):
    message_count: int | None = None
    agent: str | None = None
    turn: str | None = None
    resumes: bool = False
    subagent: str | None = None
    may_be_denied: bool = False
    reports_actions: bool = False
    may_be_retry: bool = False


class CallEnd(NamedTuple):
    failed: bool
    duration_ms: int | None
    at: float | None
    background: bool
    task: str | None
    unannounced: bool


def begin_action(context: Context, given: Call, start: CallStart) -> Recorded:
    limits.check_name("tool name", given.tool)
    for what, name in (("agent name", start.agent), ("turn id", start.turn), ("subagent id", start.subagent)):
        limits.check_name(what, name or None)
    limits.check_count("message count", start.message_count)
    paths = _sort_paths(context, given.paths or ())
    if not accepts(context, given.session, given.key):
        return Recorded()
    with writing(context, creating=True, alive=given.session) as work:
        store = work.store
        turn = _turn_of(work, given.session, start)
        if start.reports_actions and not turn.reports_actions:
            turn.reports_actions = True
            store.turns.update(turn)
        call = store.turns.action_by_key(turn.number, given.key) if given.key else None
        if call is None:
            call = _new_call(work, turn, given, paths, start)
            call.pre = _capture_for(work, turn, call)
            calls.vouch_for(store, turn)
            if start.subagent:
                tasks.note_subagent(store, turn, start.subagent)
            elif turn.state != "open" and not lifecycle.open_turn(store, turn.session):
                lifecycle.reopen(store, turn)
            call.began = time.time()
            store.turns.put_action(call)
        elif start.may_be_retry and call.post is None:
            _capture_for(work, turn, call)
            calls.doubt(store, call)
        return recorded(work, turn, call)


def note_permission(context: Context, given: Call, answer: Permission, at: float | None) -> None:
    at = at or time.time()
    paths = None if given.paths is None else _sort_paths(context, given.paths)
    if not accepts(context, given.session, given.key) or not context.has_store:
        return
    with writing(context, alive=given.session) as work:
        store = work.store
        alike = [c for c in store.turns.open_actions_of(given.session) if given.key in (None, c.key)]
        if given.key is None:
            # With no id, it may be any call that cannot be told from the one described.
            if answer != "asked":
                alike = [call for call in alike if call.asked and not call.granted] or alike
            command = limits.detail(work.settings, given.command)
            alike = [call for call in alike if given.tool in (None, call.tool)]
            same = [call for call in alike if command in (None, call.command) and _names(call, paths)]
            alike = [call for call in same or alike if call.turn == (same or alike)[-1].turn]
        for call in alike:
            call.asked = call.asked or at
            store.turns.put_action(call)
        if len(alike) != 1:
            return
        [call] = alike
        if answer == "denied":
            calls.deny(store, call)
        elif answer == "granted" and (turn := store.turns.get(call.turn)):
            # A file has one change time, so the person's edit must be seen before the call writes there too.
            _capture_for(work, turn, call)
            call.granted = at
            store.turns.put_action(call)


def end_action(context: Context, given: Call, end: CallEnd) -> Recorded:
    at = end.at or time.time()
    limits.check_count("duration", end.duration_ms)
    limits.check_name("task id", end.task or None)
    paths = None if given.paths is None else _sort_paths(context, given.paths)
    if not accepts(context, given.session, given.key) or not context.has_store:
        return Recorded()
    with writing(context, alive=given.session) as work:
        store = work.store
        call = _call_to_end(work, given, paths, end)
        turn = store.turns.get(call.turn) if call else None
        if call is None or turn is None or (call.post is not None and not call.lapsed):
            return recorded(work, lifecycle.open_turn(store, given.session))
        left_running = [
            task for task in store.tasks.live() if (task.turn, task.action) == (call.turn, call.number)
        ]
        if call.lapsed and not left_running:
            calls.revive(store, call)
        snapshot = _capture_for(work, turn, call)
        is_late = call.lapsed or 0 < work.settings.silence_minutes * 60 < at - (call.began or at)
        was_overtaken = turn.state == "interrupted" and not call.lapsed and not turn.stops
        call.failed = end.failed
        calls.end(
            store,
            turn,
            call,
            Ending(at, None if end.duration_ms is None else end.duration_ms / 1000, is_late),
        )
        for task in left_running:
            store.tasks.end(task)
        if end.background:
            tasks.leave_running(store, call, end.task)
        if turn.state == "open":
            calls.vouch_for(store, turn)
        else:
            turn.active = turn.active or store.changes.has_standing(turn.number)
            lifecycle.leave_turn(work, turn, snapshot, "done" if was_overtaken else turn.state)
        return recorded(work, turn, call)


def _turn_of(work: Work, session: str, start: CallStart) -> TurnRow:
    """A subagent works for the turn that started it. Else the agent's word counts, then the open turn."""
    turns = work.store.turns
    task = work.store.tasks.by_key(session, start.subagent) if start.subagent else None
    turn = (
        (task and turns.get(task.turn))
        or (start.turn and turns.by_key(session, start.turn))
        or lifecycle.open_turn(work.store, session)
        or (turns.latest(session) if start.subagent or (start.resumes and not start.turn) else None)
    )
    return turn or start_turn(
        work, TurnStart(session, agent=start.agent, reports_actions=True, key=start.turn)
    )


def _new_call(work: Work, turn: TurnRow, given: Call, paths: _Paths, start: CallStart) -> ActionRow:
    number = work.store.turns.action_count(turn.number) + 1
    return ActionRow(
        *(turn.number, number, given.tool or "tool", given.key, *paths, start.message_count),
        pre=0,
        command=limits.detail(work.settings, given.command),
        may_be_denied=start.may_be_denied,
        subagent=start.subagent,
    )


def _call_to_end(work: Work, given: Call, paths: _Paths | None, end: CallEnd) -> ActionRow | None:
    turns = work.store.turns

    def fits(call: ActionRow) -> bool:
        return given.tool in (None, call.tool) and _names(call, paths)

    if given.key is None:
        fitting = list(filter(fits, reversed(turns.open_actions_of(given.session))))
        exact = [call for call in fitting if paths == (call.paths, call.outside)]
        return next(iter(exact + fitting), None)
    if call := turns.newest_action_by_key(given.session, given.key):
        return call if end.unannounced or fits(call) else None
    turn = lifecycle.open_turn(work.store, given.session) or turns.latest(given.session)
    if not (end.unannounced and turn):
        return None
    # Nothing tells when it began, except that it was after the turn's last event.
    call = _new_call(work, turn, given, paths or ([], []), CallStart(may_be_denied=True))
    call.pre = call.post = max(
        [turn.post or turn.pre, *(each.post or each.pre for each in turns.actions(turn.number))]
    )
    # A turn that claims every change by itself needs the call only to show it.
    call.lapsed, call.failed = turn.reports_actions, end.failed
    turns.put_action(call)
    return call


def _names(call: ActionRow, paths: _Paths | None) -> bool:
    """In any spelling, since the call may have changed that."""
    sides = zip(paths or (), (call.paths, call.outside), strict=False)
    return all(set(map(folded, given)) == set(map(folded, own)) for given, own in sides)


def _capture_for(work: Work, turn: TurnRow, call: ActionRow) -> int:
    snapshot = capture(work, call.paths, only_named=turn.reports_actions and not call.writes_anywhere)
    lifecycle.heard_from(work.store, turn.session)
    return snapshot


def _sort_paths(context: Context, paths: Sequence[str]) -> _Paths:
    """The targets of links are among them."""
    if len(paths) > limits.MAX_ACTION_PATHS:
        message = f"The action names more than {limits.MAX_ACTION_PATHS:,} paths."
        raise HutchError("too-large", message, "Name none, and the whole workspace is scanned.")
    inside, outside = set(), set()
    for path in [paths] if isinstance(paths, str) else paths:
        relative = context.locate(path)
        for found in (relative, relative and link_target(context.root, relative)):
            if found == "":
                return [], []
            if found is None or is_version_control(found):
                outside.add(relative or path)
            else:
                inside.add(found)
    return sorted(inside), sorted(outside)
