"""pi. Hutch's extension passes on pi's events, with the fields that most agents have."""

from hutch_ls.agents import event as kinds
from hutch_ls.agents.adapters import common_event
from hutch_ls.agents.event import Event
from hutch_ls.agents.payload import Payload, count, part, text

_KINDS = {
    "before_agent_start": kinds.TURN_BEGIN,
    "message_start": kinds.TURN_BEGIN,
    "tool_call": kinds.ACTION_BEGIN,
    "ui_prompt_start": kinds.PERMISSION,
    "tool_blocked": kinds.PERMISSION,
    "tool_execution_end": kinds.ACTION_END,
    "agent_settled": kinds.TURN_END,
    "session_shutdown": kinds.SESSION_END,
}
# A `codemode` script writes only through other tools, which have events of their own.
_READ_ONLY = "read grep find ls codemode tool_search"
_ODD_SPACES = "\u00a0\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


def read(payload: Payload) -> Event | None:
    hook = text(payload, "hook_event_name")
    event = common_event(payload, _KINDS.get(hook), _READ_ONLY, "edit write")
    if event is None:
        return None
    event.parent = text(payload, "parent")
    event.pid = pid if (pid := count(payload, "pid")) and pid > 1 else None
    event.failed = payload.get("failed") is True
    event.interrupted = payload.get("interrupted") is True
    event.duration_ms = count(payload, "duration_ms")
    event.answer = "denied" if hook == "tool_blocked" else "asked"
    event.carries_notes = hook == "before_agent_start"
    if event.kind == kinds.TURN_BEGIN:
        event.turn = text(payload, "run") or None
        if payload.get("synthetic") is True:
            event.kind = kinds.TURN_RESUME
    # The model's provider chooses call ids, and some count from 0 in each reply.
    if event.call:
        event.call, event.call_may_recur = f"{event.session[-8:]}:{event.call}", True
    if _is_respelled(text(part(payload, "tool_input"), "path")):
        event.paths = []
    return event


def answer(notes: str) -> Payload:
    return {"notes": notes}


def _is_respelled(path: str) -> bool:
    """pi writes such a path under another name than it was given."""
    return path.startswith(("@", "~", "file:")) or any(space in path for space in _ODD_SPACES)
