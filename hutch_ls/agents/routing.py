"""From one event to the calls that record it, in each folder that the session has worked in.

The session's memory holds:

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
from hutch_ls.agents.folders import folder_for_cwd, folder_for_path, known_folder
from hutch_ls.agents.memory import Memory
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
    memory = Memory(event.session)
    if parent := memory.last("parent"):
        if event.kind not in (kinds.ACTION_BEGIN, kinds.ACTION_END):
            return {}
        event.session, memory = parent, Memory(parent)
    calls: Calls = {}
    match event.kind:
        case kinds.SUBAGENT_START:
            memory.add("parent", Memory(event.parent).last("parent") or event.parent)
        case kinds.SESSION_START:
            memory.add("started", agent_pid(agent))
        case kinds.TURN_BEGIN:
            calls = _begin_turn(agent, event, memory)
        case kinds.ACTION_BEGIN | kinds.ACTION_END:
            calls = _action(agent, event, memory)
        case kinds.TURN_END:
            ending: Payload = {
                "id": event.turn,
                "interrupted": event.interrupted,
                "anchor": event.anchor or None,
            }
            calls = {folder: [(event.kind, ending)] for folder in _folders(event, memory)}
        case kinds.SESSION_END:
            visited = _still_there(memory.all("visited"))
            calls = {f: [(event.kind, {})] for f in [*_folders(event, memory), *visited]}
            memory.forget()
    if event.carries_notes and not memory.last("told"):
        memory.add("told", True)
        for folder in _folders(event, memory):
            calls.setdefault(folder, []).append(("take_notices", {}))
    return {
        folder: [(method, {"session": event.session, **arguments}) for method, arguments in each]
        for folder, each in calls.items()
    }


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


def _folders(event: Event, memory: Memory) -> list[str]:
    return _still_there(memory.all("folder") + memory.all("joined")) or event.folders


def _still_there(folders: list[str]) -> list[str]:
    """An agent may remove a worktree that it has used."""
    return [folder for folder in dict.fromkeys(folders) if os.path.isdir(folder)]


def _begin_turn(agent: str, event: Event, memory: Memory) -> Calls:
    pid = event.pid or agent_pid(agent)
    has_started = pid in memory.all("started")
    turn: Payload = {
        "prompt": event.prompt,
        "agent": agent,
        "id": event.turn,
        "pid": pid,
        "reports_actions": has_started if event.reports_actions is None else event.reports_actions,
        "anchor": {**event.anchor, "folder": event.folders[0]},
    }
    folders, known = event.folders, _folders(event, memory)
    if len(folders) == 1:
        # A shell's `cd` lasts into the next turn, and must not move the session's history.
        folders = [known_folder(folders[0], known) or folders[0]]
    # A prompt that repeats the turn's id begins nothing, so what the turn has done must not be forgotten.
    if not event.turn or event.turn != (memory.last("turn") or {}).get("id"):
        visited = _still_there(memory.all("visited") + known)[-MAX_FOLDERS:]
        memory.replace(
            [("started", pid)] * has_started
            + [("turn", {**turn, "id": event.turn or os.urandom(8).hex()})]
            + [("folder", folder) for folder in folders]
            + [("visited", folder) for folder in visited]
        )
    return {folder: [(event.kind, turn)] for folder in folders}


def _action(agent: str, event: Event, memory: Memory) -> Calls:
    call = event.call[-100:] or None
    if event.call_may_recur:
        # A doubled begin gets the same number, and a doubled end one that never began.
        call = f"{call}#{memory.all('ended').count(event.call[-100:])}"
        if event.kind == kinds.ACTION_END:
            memory.add("ended", event.call[-100:])
    known = _folders(event, memory)
    calls: Calls = {}
    for folder, paths in _paths_by_folder(event, known).items():
        calls[folder] = []
        if event.kind == kinds.ACTION_END:
            calls[folder].append((event.kind, {"id": call}))
            continue
        # With every action, since any of several parallel ones may get there first. Its id counts it once.
        if folder not in memory.all("folder") and (turn := memory.last("turn")):
            calls[folder].append((kinds.TURN_BEGIN, turn))
        if folder not in memory.all("folder") + memory.all("joined"):
            memory.add("joined", folder)
        action: Payload = {"tool": event.tool[:100] or "tool", "id": call, "paths": paths, "agent": agent}
        calls[folder].append((event.kind, action))
    return calls


def _paths_by_folder(event: Event, known: list[str]) -> dict[str, list[str]]:
    current = folder_for_cwd(event.folders[0], known) or known[0]
    known = list(dict.fromkeys([*known, current]))
    if not event.paths:
        runs_in = is_path(event.workdir) and folder_for_path(os.path.realpath(event.workdir), known)
        return {folder: [] for folder in [runs_in or current, *known]}
    found: dict[str, list[str]] = {}
    for path in event.paths:
        folder = folder_for_path(os.path.realpath(os.path.dirname(path)), known) or current
        found.setdefault(folder, []).append(path)
    return found
