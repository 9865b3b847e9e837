"""What agents report of sessions and turns. `lifecycle` has the states that these events lead to."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from hutch_ls.history import limits
from hutch_ls.history.capture.saves import drop_needless_saves
from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context
from hutch_ls.history.turns import calls, failures, lifecycle, tasks
from hutch_ls.history.turns.catch_up import writing
from hutch_ls.history.turns.count_budget import keep_to_count
from hutch_ls.history.work import Work
from hutch_ls.model.checkpoints import Recorded
from hutch_ls.store.store import Store
from hutch_ls.store.tables.turns import ActionRow, TurnRow


class TurnStart(NamedTuple):
    session: str
    prompt: str = ""
    agent: str | None = None
    conversation: Sequence[Any] | None = None
    reports_actions: bool = False
    edits_buffers: bool = False
    key: str | None = None
    pid: int | None = None
    supervised: bool = False
    anchor: Mapping[str, Any] | None = None


class TurnEnd(NamedTuple):
    session: str
    conversation: Sequence[Any] | None
    interrupted: bool
    key: str | None
    anchor: Mapping[str, Any] | None
    reply: str | None
    running: Sequence[Mapping[str, Any]] | None
    lingering: bool
    continued: bool


def begin_turn(context: Context, start: TurnStart) -> Recorded:
    limits.check_text("prompt", start.prompt)
    limits.check_conversation(start.conversation)
    limits.check_conversation([dict(start.anchor or {})])
    limits.check_count("process id", start.pid)
    limits.check_name("agent name", start.agent or None)
    if not accepts(context, start.session, start.key):
        return Recorded()
    with writing(context, creating=True) as work:
        known = work.store.turns.all_by_key(start.session, start.key) if start.key else []
        # Some agents give a prompt that is queued during a turn the id of that turn.
        is_queued = (
            known and known[-1].state == "open" and start.prompt not in ("", *(t.prompt for t in known))
        )
        return recorded(work, known[-1] if known and not is_queued else start_turn(work, start))


def resume_turn(context: Context, session: str, key: str | None, task_key: str | None) -> Recorded:
    limits.check_name("task id", task_key or None)
    if not accepts(context, session, key) or not context.has_store:
        return Recorded()
    with writing(context, alive=session) as work:
        store = work.store
        if not (latest := store.turns.latest(session)):
            return Recorded()
        capture(work)
        lifecycle.heard_from(store, session)
        task = store.tasks.by_key(session, task_key) if task_key else None
        if task:
            tasks.end(store, session, task)
        origin = (task and store.turns.get(task.turn)) or latest
        turn = lifecycle.open_turn(store, session) or lifecycle.reopen(
            store, origin if origin.active else latest
        )
        if key:
            store.turns.add_key(turn, key)
        return recorded(work, turn)


def end_turn(context: Context, end: TurnEnd) -> Recorded:
    limits.check_conversation(end.conversation)
    limits.check_conversation([dict(end.anchor or {})])
    running = None if end.running is None else limits.checked_tasks(end.running)
    if not accepts(context, end.session, end.key) or not context.has_store:
        return Recorded()
    with writing(context, alive=end.session) as work:
        store = work.store
        turn = _turn_to_end(store, end)
        if turn is None:
            return Recorded()
        turn.reply = limits.detail(work.settings, end.reply, limits.MAX_REPLY_CHARACTERS) or turn.reply
        if turn.state != "open":
            store.turns.update(turn)
            return Recorded()
        snapshot = capture(work)
        lifecycle.heard_from(store, end.session)
        calls.end_with_turn(store, turn)
        _give_up_on_calls(store, turn, end)
        if running is not None:
            for task in running:
                task["command"] = limits.detail(work.settings, task.get("command"))
            tasks.agree_with(store, turn, running)
        turn.conversation_after = store.conversations.put(end.conversation)
        turn.anchor |= end.anchor or {}
        turn.stops += 1
        lifecycle.leave_turn(work, turn, snapshot, "interrupted" if end.interrupted else "done")
        return recorded(work, turn)


def note_reply(context: Context, session: str, reply: str, key: str | None) -> None:
    if accepts(context, session, key) and context.has_store:
        with writing(context, alive=session) as work:
            turns = work.store.turns
            turn = turns.by_key(session, key) if key else turns.latest(session)
            if turn and (key or turn.stops):
                turn.reply = limits.detail(work.settings, reply, limits.MAX_REPLY_CHARACTERS) or turn.reply
                turns.update(turn)


def begin_task(context: Context, session: str, key: str) -> None:
    if accepts(context, session, key) and context.has_store:
        with writing(context, alive=session) as work:
            if turn := lifecycle.open_turn(work.store, session) or work.store.turns.latest(session):
                tasks.note_subagent(work.store, turn, key)


def end_task(context: Context, session: str, key: str | None) -> None:
    if accepts(context, session, key) and context.has_store:
        with writing(context, alive=session) as work:
            if (task := tasks.find(work.store, session, key)) and task.live:
                if task.kind == "command" or work.store.turns.open_actions(task.turn):
                    capture(work)
                tasks.end(work.store, session, task)


def end_session(context: Context, id: str) -> Recorded:
    limits.check_name("session id", id)
    if not context.has_store:
        return Recorded()
    with writing(context) as work:
        store, turn = work.store, lifecycle.open_turn(work.store, id)
        if any(each.session == id for each in store.turns.at_work()):
            capture(work)
        for each in store.turns.unfinished():
            if each.session == id:
                lifecycle.close_turn(work, each, store.snapshot, "interrupted")
        for task in store.tasks.live(id):
            store.tasks.end(task)
        if (session := store.turns.session(id)) and not session.ended:
            session.ended = True
            store.turns.put_session(session)
            lifecycle.clear_redo(store, session.family)
        return recorded(work, turn)


def continue_session(context: Context, id: str, parent: str) -> None:
    limits.check_name("session id", id)
    limits.check_name("session id", parent)
    if not context.has_store or id == parent:
        return
    with writing(context) as work:
        turns = work.store.turns
        if (elder := turns.session(parent)) and not ((known := turns.session(id)) and known.parent):
            session = lifecycle.heard_from(work.store, id, elder.agent)
            session.parent, session.handoff = parent, session.handoff or elder.handoff
            turns.put_session(session)
            turns.move_family(session.family, elder.family)


def record_saves(context: Context) -> None:
    if context.has_store and not drop_needless_saves(context):
        with writing(context):
            pass  # Every writing operation begins by recording them.


def record_failure(
    context: Context, session: str, event: str, message: str, prompt: str, agent: str | None
) -> None:
    failures.note(context, session, event, message, prompt, agent)
    context.editors.history_changed()


def accepts(context: Context, session: str, key: str | None) -> bool:
    limits.check_name("session id", session)
    limits.check_name("id", key or None)
    settings = context.settings()
    return settings.enabled and settings.auto_checkpoints


def start_turn(work: Work, start: TurnStart) -> TurnRow:
    store = work.store
    snapshot = capture(work)
    failures.prepare(work.context)
    conversation = store.conversations.put(start.conversation)
    session = lifecycle.heard_from(store, start.session, start.agent)
    if earlier := lifecycle.open_turn(store, start.session):
        repeats = (
            earlier.prompt,
            earlier.conversation_before,
            earlier.key,
            earlier.pid,
            earlier.failure,
        ) == (start.prompt, conversation, start.key, start.pid, None)
        if (
            repeats
            and not store.turns.action_count(earlier.number)
            and not store.changes.has_claims(earlier.number)
        ):
            return earlier
        is_queued = start.key is not None and start.key == earlier.key
        lifecycle.leave_turn(work, earlier, snapshot, "done" if is_queued else "interrupted")
        snapshot = store.next_snapshot()
    turn = lifecycle.add_turn(work, session, start.prompt, snapshot)
    turn.reports_actions, turn.edits_buffers = start.reports_actions, start.edits_buffers
    turn.key, turn.pid, turn.supervised = start.key, start.pid, start.supervised
    turn.anchor, turn.conversation_before = dict(start.anchor or {}), conversation
    store.turns.update(turn)
    keep_to_count(store, work.settings)
    return turn


def recorded(work: Work, turn: TurnRow | None, action: ActionRow | None = None) -> Recorded:
    left = work.recovered.skipped if work.recovered else []
    return Recorded(turn.number if turn else None, action.number if action else None, left + work.skipped)


def _turn_to_end(store: Store, end: TurnEnd) -> TurnRow | None:
    """An id ends no turn but its own."""
    turn = lifecycle.open_turn(store, end.session)
    if end.key and (named := store.turns.by_key(end.session, end.key)):
        turn = turn if turn and turn.key == end.key else named
    elif end.key and turn and turn.key:
        return None
    if not end.continued or (turn is None and not (turn := store.turns.latest(end.session))):
        return turn
    if turn.state != "open":
        return turn if lifecycle.open_turn(store, end.session) else lifecycle.reopen(store, turn)
    # Its stop says that an earlier one was blocked, and it has had none: its prompt was only the reason.
    earlier = store.turns.latest(end.session, before=turn.number)
    if turn.stops or not earlier or not earlier.stops or not earlier.active:
        return turn
    store.turns.fold(turn, earlier)
    earlier.failure, earlier.reply = earlier.failure or turn.failure, turn.reply or earlier.reply
    return lifecycle.reopen(store, earlier)


def _give_up_on_calls(store: Store, turn: TurnRow, end: TurnEnd) -> None:
    """A subagent's call outlives the stop. Unless the agent lists what runs, not the next one too."""
    over = [
        call
        for call in store.turns.open_actions_of(turn.session)
        if not call.subagent or (end.running is None and call.turn != turn.number)
    ]
    if end.interrupted and not end.lingering:
        # An abort is announced before the calls that it kills have ended.
        over = [call for call in over if not call.may_be_denied or (call.asked and not call.granted)]
    calls.lapse(store, over)
    for call in over if end.lingering else ():
        if call.writes_anywhere and call.asked is None:
            tasks.leave_running(store, call, None)
