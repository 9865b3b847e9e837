"""What agents report."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from hutch_ls.history import limits
from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context
from hutch_ls.history.turns import failures, lifecycle
from hutch_ls.history.turns.catch_up import writing
from hutch_ls.history.turns.count_budget import keep_to_count
from hutch_ls.history.work import Work
from hutch_ls.model.checkpoints import Recorded
from hutch_ls.model.errors import HutchError
from hutch_ls.store.turns import ActionRow, TurnRow
from hutch_ls.worktree.ignore import is_version_control
from hutch_ls.worktree.root import link_target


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


def begin_turn(context: Context, start: TurnStart) -> Recorded:
    limits.check_text("prompt", start.prompt)
    limits.check_conversation(start.conversation)
    limits.check_conversation([dict(start.anchor or {})])
    limits.check_count("process id", start.pid)
    limits.check_name("agent name", start.agent or None)
    if not _accepts(context, start.session, start.key):
        return Recorded()
    with writing(context, creating=True) as work:
        known = work.store.turns.by_key(start.session, start.key) if start.key else None
        return _recorded(work, known or _begin_turn(work, start))


def end_turn(
    context: Context,
    session: str,
    conversation: Sequence[Any] | None,
    interrupted: bool,
    key: str | None,
    anchor: Mapping[str, Any] | None,
) -> Recorded:
    limits.check_conversation(conversation)
    limits.check_conversation([dict(anchor or {})])
    if not _accepts(context, session, key) or not context.has_store:
        return Recorded()
    with writing(context, alive=session) as work:
        turn = lifecycle.open_turn(work.store, session)
        if turn is None or (key and key != turn.key and (turn.key or work.store.turns.by_key(session, key))):
            return Recorded()
        snapshot = capture(work)
        lifecycle.heard_from(work.store, session)
        lifecycle.confirm(work.store, turn)
        turn.conversation_after = work.store.conversations.put(conversation)
        turn.anchor |= anchor or {}
        lifecycle.close_turn(work, turn, snapshot, "interrupted" if interrupted else "done")
        return _recorded(work, turn)


def begin_action(
    context: Context,
    session: str,
    tool: str,
    key: str | None,
    paths: Sequence[str],
    message_count: int | None,
    agent: str | None,
) -> Recorded:
    limits.check_name("tool name", tool)
    limits.check_name("agent name", agent or None)
    limits.check_count("message count", message_count)
    inside, outside = _sort_paths(context, paths)
    if not _accepts(context, session, key):
        return Recorded()
    with writing(context, creating=True, alive=session) as work:
        turns = work.store.turns
        turn = lifecycle.open_turn(work.store, session)
        turn = turn or _begin_turn(work, TurnStart(session, agent=agent, reports_actions=True))
        action = turns.action_by_key(turn.number, key) if key else None
        if action is None:
            number = turns.action_count(turn.number) + 1
            action = ActionRow(turn.number, number, tool, key, inside, outside, message_count, pre=0)
            action.pre = _capture_for(work, turn, action)
            turns.put_action(action)
        return _recorded(work, turn, action)


def end_action(
    context: Context, session: str, key: str | None, tool: str | None, paths: Sequence[str] | None
) -> Recorded:
    named = None if paths is None else _sort_paths(context, paths)
    if not _accepts(context, session, key) or not context.has_store:
        return Recorded()
    with writing(context, alive=session) as work:
        turn = lifecycle.open_turn(work.store, session)
        if turn is None:
            return Recorded()
        for action in reversed(work.store.turns.open_actions(turn.number)):
            if (
                key in (None, action.key)
                and tool in (None, action.tool)
                and named in (None, (action.paths, action.outside))
            ):
                action.post = _capture_for(work, turn, action)
                work.store.turns.put_action(action)
                return _recorded(work, turn, action)
        return _recorded(work, turn)


def end_session(context: Context, id: str) -> Recorded:
    limits.check_name("session id", id)
    if not context.has_store:
        return Recorded()
    with writing(context) as work:
        if turn := lifecycle.open_turn(work.store, id):
            lifecycle.close_turn(work, turn, capture(work), "interrupted")
        if (session := work.store.turns.session(id)) and not session.ended:
            session.ended = True
            work.store.turns.put_session(session)
            lifecycle.clear_redo(work.store, session.family)
        return _recorded(work, turn)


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
    if context.has_store:
        with context.reading() as store:
            any_turn = bool(store.turns.open())
        if any_turn:
            with writing(context):
                pass  # Every writing operation begins by recording them.


def record_failure(
    context: Context, session: str, event: str, message: str, prompt: str, agent: str | None
) -> None:
    failures.note(context, session, event, message, prompt, agent)
    context.editors.history_changed()


def _accepts(context: Context, session: str, key: str | None) -> bool:
    limits.check_name("session id", session)
    limits.check_name("id", key or None)
    settings = context.settings()
    return settings.enabled and settings.auto_checkpoints


def _begin_turn(work: Work, start: TurnStart) -> TurnRow:
    store = work.store
    snapshot = capture(work)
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
        lifecycle.close_turn(work, earlier, snapshot, "interrupted")
        snapshot = store.next_snapshot()
    turn = lifecycle.add_turn(work, session, start.prompt, snapshot)
    turn.reports_actions, turn.edits_buffers = start.reports_actions, start.edits_buffers
    turn.key, turn.pid, turn.supervised = start.key, start.pid, start.supervised
    turn.anchor, turn.conversation_before = dict(start.anchor or {}), conversation
    store.turns.update(turn)
    keep_to_count(store, work.settings)
    return turn


def _capture_for(work: Work, turn: TurnRow, action: ActionRow) -> int:
    snapshot = capture(work, action.paths, only_named=turn.reports_actions and not action.writes_anywhere)
    lifecycle.heard_from(work.store, turn.session)
    lifecycle.confirm(work.store, turn)
    return snapshot


def _sort_paths(context: Context, paths: Sequence[str]) -> tuple[list[str], list[str]]:
    """Those that Hutch can capture, with the targets of links among them, and those that it cannot."""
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


def _recorded(work: Work, turn: TurnRow | None, action: ActionRow | None = None) -> Recorded:
    left = work.recovered.skipped if work.recovered else []
    return Recorded(turn.number if turn else None, action.number if action else None, left + work.skipped)
