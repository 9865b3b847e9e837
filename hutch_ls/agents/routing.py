"""From one event to the calls that record it, in each folder that the session has worked in.

An event makes one pass: the session's memory is read, `decide` works out the calls and the new memory
without touching anything, and that is written. The memory holds:

| key | value | kept until |
|---|---|---|
| parent | the session that this subagent works for | |
| started | the agent's process, if it reported the session's start or a tool call | the session ends |
| visited | a folder of an earlier turn | the session ends |
| busy | a folder in which work was left running | the session ends |
| process | a background command that Hutch must watch itself | it is over |
| open | a tool call: the agent's name for it, Hutch's, and its folders | it has ended |
| turn | the arguments of `begin_turn`, to begin it in another folder too | the next prompt |
| folder | a folder in which that turn began | the next prompt |
| top | the repository that holds it | the next prompt |
| joined | a folder to which that turn has spread | the first prompt after a stop |
| ended | a tool call that has ended | the next prompt |
| over | a `process` that is over | the next prompt |
| delegated | the checksum of a prompt that was given to a subagent; null if not told | the next prompt |
| relayed | the checksum of a prompt taken for a subagent's; null once that has stopped | the next prompt |
| stopped | the agent has stopped | the next prompt |
| blocked | how many of its stops had been blocked by then | the session ends |
| deferred | that turn is a command of Hutch's, and begins only with a tool call | the next prompt |
| told | the agent has had its notes | the next prompt |
"""

from hutch_ls.agents import event as kinds
from hutch_ls.agents.event import Event, checksum
from hutch_ls.agents.folders import Whereabouts
from hutch_ls.agents.memory import Memory, recall, remember
from hutch_ls.agents.paths import is_path
from hutch_ls.agents.payload import Payload
from hutch_ls.agents.process import agent_pid, has_ended
from hutch_ls.model.errors import HutchError
from hutch_ls.spelling import real_path

Calls = dict[str, list[tuple[str, Payload]]]
"""By folder: methods of `Workspace`, with their arguments."""
_Steps = list[tuple[str, str, Payload]]
"""The same in order, each with its folder."""

MAX_PROMPT_LENGTH = 100_000
MAX_DETAIL_LENGTH = 20_000
MAX_NAME_LENGTH = 200
MAX_FOLDERS = 20
MAX_OPEN_CALLS = 100
_CHAT_COMMANDS = {f"{sign}hutch-{name}": name for sign in "/$" for name in ("undo", "redo")}
_OF_CALLS = (kinds.ACTION_BEGIN, kinds.PERMISSION, kinds.ACTION_END)


def route(agent: str, event: Event) -> Calls:
    _check(event)
    if event.kind in (kinds.SESSION_START, kinds.TURN_BEGIN):
        event.pid = event.pid or agent_pid(agent)
    memory = recall(event.parent or event.session)
    if event.task_pid and has_ended(event.task_pid):
        event.task_pid = None  # It is out of sight, as in a sandbox.
    event.finished += [str(pid) for pid in _processes(memory) if has_ended(pid)]
    where = Whereabouts(event, memory)
    event.asks = _chat_command(event, memory)
    calls, learned = decide(agent, event, memory, where)
    remember(memory, learned)
    if event.asks:
        event.folders = where.of_prompt + where.present(where.of_turn + memory.all("visited"))
    return calls


def decide(agent: str, event: Event, memory: Memory, where: Whereabouts) -> tuple[Calls, Memory]:
    session = memory.session
    subagent = event.subagent or (event.session if event.session != session else "")
    kind, finished = _seen_from_above(event, subagent, memory)
    with_tasks = where.present(memory.all("busy")) + where.of_turn
    ids = [None if task == kinds.UNNAMED else task for task in finished]
    steps: _Steps = [(folder, "end_task", {"id": id}) for folder in dict.fromkeys(with_tasks) for id in ids]
    memory = memory.plus("over", *(pid for pid in _processes(memory) if str(pid) in finished))
    is_the_agents_own = kind == event.kind and not subagent
    if event.reply and is_the_agents_own and kind != kinds.TURN_END and not memory.all("deferred"):
        steps += [(f, "note_reply", {"id": event.turn, "reply": event.reply}) for f in where.of_turn]
    more: _Steps = []
    match kind:
        case kinds.SESSION_START:
            memory = memory.plus("started", event.pid)
        case kinds.TURN_BEGIN:
            more, memory = _begin_turn(agent, event, memory, where)
        case kinds.TURN_RESUME:
            more, memory = _resume_turn(event, memory, where)
        case kinds.TURN_END:
            more, memory = _end_turn(event, memory, where)
        case kinds.ACTION_BEGIN:
            more, memory = _begin_action(agent, event, subagent, memory, where)
        case kinds.PERMISSION:
            more = _note_permission(event, memory, where)
        case kinds.ACTION_END:
            more, memory = _end_action(event, memory, where)
        case kinds.DELEGATION:
            memory = memory.plus("delegated", checksum(event.prompt.strip()))
        case kinds.NEWS if event.kind in (kinds.TURN_BEGIN, kinds.TURN_END):
            memory = memory.plus("relayed", checksum(event.prompt.strip()) if event.prompt else None)
        case kinds.TASK_BEGIN:
            more = [(folder, kind, {"id": subagent}) for folder in where.of_turn]
            if event.prompt_follows and not memory.all("stopped"):
                memory = memory.plus("delegated", None)
            memory = Memory(event.session).plus("parent", session) if event.parent else memory
        case kinds.OWN_UNDO:
            more = [(folder, kind, {"id": event.turn}) for folder in where.of_turn]
        case kinds.SESSION_END:
            more = [(f, kind, {}) for f in dict.fromkeys(with_tasks + where.present(memory.all("visited")))]
            memory = Memory(session)
    # The model is told to do nothing on a command of Hutch's, so notes wait for a prompt of the person's own.
    takes_notes = event.carries_notes and is_the_agents_own and not event.asks
    if takes_notes and (kind == kinds.TURN_RESUME or not memory.last("told")):
        memory = memory.plus("told", True)
        folders = where.of_prompt if kind == kinds.TURN_BEGIN else where.of_turn
        more += [(folder, "take_notices", {}) for folder in folders]
    calls: Calls = {}
    for folder, method, arguments in steps + more:
        calls.setdefault(folder, []).append((method, {"session": session, **arguments}))
    return calls, memory


def _check(event: Event) -> None:
    if not event.session:
        raise HutchError("bad-payload", "The payload names no session.")
    if not all(map(_is_name, (event.session, event.parent, event.subagent, event.turn or ""))):
        raise HutchError("bad-payload", f"An id is unprintable or over {MAX_NAME_LENGTH} characters.")
    if not all(map(is_path, event.folders)):
        raise HutchError("bad-payload", "The payload's working folder is not a path.")
    event.folders = [real_path(folder) for folder in event.folders[:MAX_FOLDERS]]
    event.prompt = event.prompt[:MAX_PROMPT_LENGTH]
    event.command, event.reply = event.command[:MAX_DETAIL_LENGTH], event.reply[:MAX_DETAIL_LENGTH]
    event.tool, event.call, event.replaces = event.tool[:100], event.call[-100:], event.replaces[-100:]
    # Tasks' names are often cut out of free text, and a bad one must not cost the checkpoint.
    event.task = event.task if _is_name(event.task) else ""
    event.finished = [task for task in event.finished[:MAX_OPEN_CALLS] if task and _is_name(task)]
    if event.running:
        event.running = [task for task in event.running if task["id"] and _is_name(str(task["id"]))]


def _is_name(name: str) -> bool:
    return len(name) <= MAX_NAME_LENGTH and name.isprintable()


def _seen_from_above(event: Event, subagent: str, memory: Memory) -> tuple[str, list[str]]:
    """The event's kind, and the tasks that it ends. A subagent's prompt and stop make no turn."""
    if event.kind == kinds.TURN_BEGIN and not subagent and _was_delegated(event.prompt, memory):
        return kinds.NEWS, event.finished
    if not subagent or event.kind in _OF_CALLS:
        return event.kind, event.finished
    if event.kind in (kinds.TURN_BEGIN, kinds.TASK_BEGIN):
        return kinds.TASK_BEGIN, event.finished
    return kinds.NEWS, event.finished + [subagent] * (event.kind == kinds.TURN_END)


def _chat_command(event: Event, memory: Memory) -> str:
    """Only the person's prompts count: a subagent's is written by the model."""
    if event.kind != kinds.TURN_BEGIN or event.subagent or event.session != memory.session:
        return ""
    first_word = "".join(event.prompt.split(maxsplit=1)[:1])
    return "" if _was_delegated(event.prompt, memory) else _CHAT_COMMANDS.get(first_word, "")


def _was_delegated(prompt: str, memory: Memory) -> bool:
    lately = memory.since("stopped")
    known = lately.all("delegated") + lately.all("relayed")
    return bool(known) and (lately.entries[-1][0] == "delegated" or checksum(prompt.strip()) in known)


def _processes(memory: Memory) -> list[int]:
    return [pid for pid in memory.all("process") if pid not in memory.all("over")]


def _begin_turn(agent: str, event: Event, memory: Memory, where: Whereabouts) -> tuple[_Steps, Memory]:
    has_started, last = event.pid in memory.all("started"), memory.last("turn") or {}
    shares_id = bool(event.turn) and event.turn == last.get("id")
    queued = {"queued": True} if shares_id and event.prompt != last["prompt"] else {}
    turn: Payload = {
        "prompt": event.prompt,
        "agent": agent,
        "id": event.turn,
        "pid": event.pid,
        "reports_actions": has_started if event.reports_actions is None else event.reports_actions,
        "anchor": {**event.anchor, **queued, "folder": event.folders[0]},
    }
    is_deferred = bool(event.asks)
    steps: _Steps = [] if is_deferred else [(folder, event.kind, turn) for folder in where.of_prompt]
    if shares_id and not queued:
        return steps, memory  # A repeat begins nothing, so what the turn has done must not be forgotten.
    # A prompt that comes before the stop may be only queued, so the stop must still reach every folder.
    unstopped = list(dict.fromkeys(memory.since("stopped").all("joined")))
    open_calls = list(memory.open_calls().values())
    kept = (
        Memory(memory.session, [("started", event.pid)] * has_started)
        .plus("turn", {**turn, "id": event.turn or f"at-{event.at}"})
        .plus("folder", *where.of_prompt)
        .plus("top", *where.tops)
        .plus("joined", *(folder for folder in unstopped if folder not in where.of_prompt))
        .plus("visited", *where.present(memory.all("visited") + where.of_turn)[-MAX_FOLDERS:])
        .plus("busy", *where.present(memory.all("busy"))[-MAX_FOLDERS:])
        .plus("open", *open_calls[-MAX_OPEN_CALLS:])
        .plus("process", *_processes(memory))
        .plus("blocked", *memory.all("blocked")[-1:])
        .plus("deferred", *[True] * is_deferred)
    )
    return steps, kept


def _resume_turn(event: Event, memory: Memory, where: Whereabouts) -> tuple[_Steps, Memory]:
    if event.turn and (turn := memory.last("turn")):
        memory = memory.plus("turn", {**turn, "id": event.turn})  # The name that its stop will use.
    resumed: Payload = {"id": event.turn, "task": event.task or None}
    return [(folder, event.kind, resumed) for folder in where.of_turn], memory


def _end_turn(event: Event, memory: Memory, where: Whereabouts) -> tuple[_Steps, Memory]:
    before, count = memory.last("blocked"), event.stops_blocked
    ending: Payload = {
        "id": event.turn,
        "reply": event.reply or None,
        "interrupted": event.interrupted,
        "anchor": event.anchor or None,
        "running": event.running,
        "lingering": event.lingering,
        "continued": event.continued or (before is not None and count is not None and count > before),
    }
    memory = memory.plus("stopped", True).plus("blocked", *[count] * (count is not None))
    if event.running:
        memory = memory.including("busy", *where.of_turn)
    steps: _Steps = []
    for folder in where.of_turn:
        # A folder that joined before a queued prompt knows the turn by an earlier id.
        is_unnamed = folder in memory.all("joined") and event.turn == (memory.last("turn") or {}).get("id")
        steps.append((folder, event.kind, ending | {"id": None} if is_unnamed else ending))
    return steps, memory


def _begin_action(
    agent: str, event: Event, subagent: str, memory: Memory, where: Whereabouts
) -> tuple[_Steps, Memory]:
    call, turn, home = _new_id(event, memory), memory.last("turn"), memory.all("folder")
    steps: _Steps = []
    if replaced := memory.open_calls().get(event.replaces):
        steps = [(f, kinds.ACTION_END, {"id": replaced[1], "at": event.at}) for f in replaced[2]]
        memory = memory.plus("ended", event.replaces)
    action: Payload = {
        "tool": event.tool or "tool",
        "id": call,
        "command": event.command or None,
        "agent": agent,
        "turn": event.turn,
        "resumes": turn is not None,
        "subagent": subagent or None,
        "may_be_denied": True,
        "reports_actions": True,
        "may_be_retry": event.call_may_recur,
    }
    if turn and not turn["reports_actions"]:
        memory = memory.including("started", turn["pid"])
    for folder, paths in where.of_call.items():
        if folder not in home or memory.all("deferred"):
            # With every action, since any of several parallel ones may be first. Its id counts it once.
            steps += [(folder, kinds.TURN_BEGIN, turn)] * bool(turn)
            if folder not in memory.since("stopped").all("joined"):
                memory = memory.plus("joined", folder)
        steps.append((folder, event.kind, {**action, "paths": paths}))
    if subagent:
        memory = memory.including("busy", *where.of_call)
    return steps, memory.plus("open", [event.call, call, list(where.of_call)]) if call else memory


def _note_permission(event: Event, memory: Memory, where: Whereabouts) -> _Steps:
    call, folders = _open_call(event, memory, where)
    asked: Payload = {"id": call, "answer": event.answer, "at": event.at}
    if not call:
        asked |= {"tool": event.tool or None, "command": event.command or None, "paths": event.paths or None}
    return [(folder, event.kind, asked) for folder in folders or where.of_turn]


def _end_action(event: Event, memory: Memory, where: Whereabouts) -> tuple[_Steps, Memory]:
    call, folders = _open_call(event, memory, where)
    ending: Payload = {
        "id": call,
        "failed": event.failed,
        "duration_ms": event.duration_ms,
        "at": event.at,
        "background": event.background,
        "task": event.task or None,
    }
    steps: _Steps = []
    for folder in folders or where.of_call:
        if event.granted_at:
            steps.append(
                (folder, kinds.PERMISSION, {"id": call, "answer": "granted", "at": event.granted_at})
            )
        described: Payload = {}
        if call and not event.call_may_recur:
            described = {"tool": event.tool or "tool", "command": event.command or None, "unannounced": True}
            described["paths"] = where.of_call.get(folder, event.paths)
        steps.append((folder, event.kind, ending | described))
    if event.background:
        memory = memory.including("busy", *folders).plus("process", *filter(None, [event.task_pid]))
    return steps, memory.plus("ended", event.call)


def _open_call(event: Event, memory: Memory, where: Whereabouts) -> tuple[str | None, list[str]]:
    """Its id, and the folders that heard it begin."""
    _, call, folders = memory.open_calls().get(event.call) or (None, _new_id(event, memory), [])
    return call, [folder for folder in folders if folder in where.of_turn or where.present([folder])]


def _new_id(event: Event, memory: Memory) -> str | None:
    if not event.call_may_recur:
        return event.call or None
    # A doubled begin gets the same id, and a doubled end one that never began.
    turn = checksum((memory.last("turn") or {}).get("id"))
    return f"{event.call}#{turn}.{memory.all('ended').count(event.call)}"
