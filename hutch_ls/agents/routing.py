"""From one event to the calls that record it, in each folder that the session has worked in.

An event makes one pass: the session's memory is read, `decide` works out the calls and the new memory
without touching anything, and that is written. The memory holds:

| key | value | kept until |
|---|---|---|
| parent | the session whose turns a subagent's actions join | |
| started | the agent's process, if it reported the start of the session | the session ends |
| visited | a folder of an earlier turn | the session ends |
| turn | the arguments of `begin_turn`, to begin it in another worktree too | the next prompt |
| folder | a folder in which that turn began | the next prompt |
| joined | a worktree to which that turn has spread | the next prompt |
| ended | a tool call that has ended | the next prompt |
| told | the agent has had its notes | the next prompt |
"""

import os

from hutch_ls.agents import event as kinds
from hutch_ls.agents.event import Event
from hutch_ls.agents.folders import Whereabouts
from hutch_ls.agents.memory import Memory, recall, remember
from hutch_ls.agents.paths import is_path
from hutch_ls.agents.payload import Payload
from hutch_ls.agents.process import agent_pid
from hutch_ls.model.errors import HutchError

Calls = dict[str, list[tuple[str, Payload]]]
"""By folder: methods of `Workspace`, with their arguments."""

MAX_PROMPT_LENGTH = 100_000
MAX_NAME_LENGTH = 200
MAX_FOLDERS = 20


def route(agent: str, event: Event) -> Calls:
    _check(event)
    if event.kind in (kinds.SESSION_START, kinds.TURN_BEGIN):
        event.pid = event.pid or agent_pid(agent)
    memory = recall(event.parent or event.session)
    calls, learned = decide(agent, event, memory, Whereabouts(event, memory))
    remember(memory, learned)
    return calls


def decide(agent: str, event: Event, memory: Memory, where: Whereabouts) -> tuple[Calls, Memory]:
    session = memory.session
    if event.kind == kinds.SUBAGENT_START:
        return {}, Memory(event.session).plus("parent", session)
    if session != event.session and event.kind not in (kinds.ACTION_BEGIN, kinds.ACTION_END):
        return {}, memory
    calls: Calls = {}
    match event.kind:
        case kinds.SESSION_START:
            memory = memory.plus("started", event.pid)
        case kinds.TURN_BEGIN:
            calls, memory = _begin_turn(agent, event, memory, where)
        case kinds.ACTION_BEGIN | kinds.ACTION_END:
            calls, memory = _action(agent, event, memory, where)
        case kinds.TURN_END:
            ending: Payload = {
                "id": event.turn,
                "interrupted": event.interrupted,
                "anchor": event.anchor or None,
            }
            calls = {folder: [(event.kind, ending)] for folder in where.of_turn}
        case kinds.SESSION_END:
            calls = {folder: [(event.kind, {})] for folder in where.of_turn + where.visited}
            memory = Memory(session)
    if event.carries_notes and not memory.last("told"):
        memory = memory.plus("told", True)
        for folder in where.of_prompt if event.kind == kinds.TURN_BEGIN else where.of_turn:
            calls.setdefault(folder, []).append(("take_notices", {}))
    return {
        folder: [(method, {"session": session, **arguments}) for method, arguments in each]
        for folder, each in calls.items()
    }, memory


def _check(event: Event) -> None:
    if not event.session:
        raise HutchError("bad-payload", "The payload names no session.")
    for name in (event.session, event.parent, event.turn or ""):
        if len(name) > MAX_NAME_LENGTH or not name.isprintable():
            raise HutchError("bad-payload", f"An id is unprintable or over {MAX_NAME_LENGTH} characters.")
    if not all(map(is_path, event.folders)):
        raise HutchError("bad-payload", "The payload's working folder is not a path.")
    event.folders = [os.path.realpath(folder) for folder in event.folders[:MAX_FOLDERS]]
    event.prompt = event.prompt[:MAX_PROMPT_LENGTH]


def _begin_turn(agent: str, event: Event, memory: Memory, where: Whereabouts) -> tuple[Calls, Memory]:
    has_started = event.pid in memory.all("started")
    turn: Payload = {
        "prompt": event.prompt,
        "agent": agent,
        "id": event.turn,
        "pid": event.pid,
        "reports_actions": has_started if event.reports_actions is None else event.reports_actions,
        "anchor": {**event.anchor, "folder": event.folders[0]},
    }
    # A prompt that repeats the turn's id begins nothing, so what the turn has done must not be forgotten.
    if not event.turn or event.turn != (memory.last("turn") or {}).get("id"):
        memory = (
            Memory(memory.session, [("started", event.pid)] * has_started)
            .plus("turn", {**turn, "id": event.turn or f"at-{event.at}"})
            .plus("folder", *where.of_prompt)
            .plus("visited", *list(dict.fromkeys(where.visited + where.of_turn))[-MAX_FOLDERS:])
        )
    return {folder: [(event.kind, turn)] for folder in where.of_prompt}, memory


def _action(agent: str, event: Event, memory: Memory, where: Whereabouts) -> tuple[Calls, Memory]:
    call = event.call[-100:] or None
    if event.call_may_recur:
        # A doubled begin gets the same number, and a doubled end one that never began.
        call = f"{call}#{memory.all('ended').count(event.call[-100:])}"
        if event.kind == kinds.ACTION_END:
            memory = memory.plus("ended", event.call[-100:])
    calls: Calls = {}
    for folder, paths in where.of_call.items():
        calls[folder] = []
        if event.kind == kinds.ACTION_END:
            calls[folder].append((event.kind, {"id": call}))
            continue
        # With every action, since any of several parallel ones may get there first. Its id counts it once.
        if folder not in memory.all("folder") and (turn := memory.last("turn")):
            calls[folder].append((kinds.TURN_BEGIN, turn))
        if folder not in memory.all("folder") + memory.all("joined"):
            memory = memory.plus("joined", folder)
        action: Payload = {"tool": event.tool[:100] or "tool", "id": call, "paths": paths, "agent": agent}
        calls[folder].append((event.kind, action))
    return calls, memory
