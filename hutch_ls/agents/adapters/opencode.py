"""opencode. Hutch's plugin passes on the name and the arguments of each of its hooks."""

import os

from hutch_ls.agents import event as kinds
from hutch_ls.agents.adapters import common_event
from hutch_ls.agents.event import Event
from hutch_ls.agents.payload import Payload, items, part, text

_KINDS = {
    "session.created": kinds.SUBAGENT_START,
    "chat.message": kinds.TURN_BEGIN,
    "tool.execute.before": kinds.ACTION_BEGIN,
    "tool.execute.after": kinds.ACTION_END,
    "session.idle": kinds.TURN_END,
    "session.error": kinds.TURN_END,
    "dispose": kinds.SESSION_END,
}
_EDITS = "edit multiedit write apply_patch patch"
_READ_ONLY = (
    "read glob grep list lsp webfetch websearch codesearch todoread todowrite question skill "
    "plan_enter plan_exit invalid task"
)


def read(payload: Payload) -> Event | None:
    published, output = part(payload, "event"), part(payload, "output")
    hook = text(published, "type") or text(payload, "hook")
    about = part(published, "properties") or part(payload, "input") or payload
    common: Payload = {
        "session_id": about.get("sessionID"),
        "cwd": text(payload, "directory") or os.getcwd(),
        "prompt": _prompt(output),
        "tool_name": about.get("tool"),
        "tool_use_id": about.get("callID"),
        "tool_input": about.get("args") or output.get("args"),
    }
    event = common_event(common, _KINDS.get(hook), _READ_ONLY, _EDITS)
    # After an overflow it compacts the conversation and goes on.
    if event is None or not event.session or text(part(about, "error"), "name") == "ContextOverflowError":
        return None
    event.parent = text(part(about, "info"), "parentID")
    if event.kind == kinds.SUBAGENT_START and not event.parent:
        return None
    pid = payload.get("pid")
    event.pid = pid if isinstance(pid, int) and 1 < pid < 2**31 else None
    # The model's provider chooses call ids, and some count from 0 in each reply.
    event.call, event.call_may_recur = f"{event.session[-8:]}:{event.call}", True
    event.interrupted = hook == "session.error"
    if event.kind == kinds.TURN_BEGIN:
        event.turn = text(part(output, "message"), "id") or None
        event.anchor = {"message": event.turn}
    return event


def answer(notes: str) -> Payload:
    return {"notes": notes}


def _prompt(output: Payload) -> str:
    parts = [item for item in items(output, "parts") if isinstance(item, dict) and not item.get("synthetic")]
    return "\n".join(text(item, "text") for item in parts if item.get("type") == "text")
