"""opencode. Hutch's plugin passes on the name and the arguments of each of its hooks."""

import os

from hutch_ls.agents import event as kinds
from hutch_ls.agents.adapters import common_event
from hutch_ls.agents.event import Event
from hutch_ls.agents.payload import Payload, count, items, part, seconds, text

_KINDS = {
    "session.created": kinds.TASK_BEGIN,
    "chat.message": kinds.TURN_BEGIN,
    "tool.execute.before": kinds.ACTION_BEGIN,
    "permission.asked": kinds.PERMISSION,
    "permission.replied": kinds.PERMISSION,
    "tool.execute.after": kinds.ACTION_END,
    "message.part.updated": kinds.ACTION_END,
    "session.idle": kinds.TURN_END,
    "session.error": kinds.TURN_END,
    "revert": kinds.OWN_UNDO,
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
    if hook == "message.part.updated":
        # A tool that fails or is denied gets no `tool.execute.after`.
        about = part(about, "part")
        if text(part(about, "state"), "status") != "error":
            return None
    # An answer names only its dialog, so the plugin adds the call.
    call = text(about, "callID") or text(part(about, "tool"), "callID") or text(payload, "callID")
    common: Payload = {
        "session_id": about.get("sessionID") or part(about, "info").get("id"),
        "cwd": text(payload, "directory") or os.getcwd(),
        "prompt": _prompt(output),
        "tool_name": about.get("tool"),
        "tool_use_id": call,
        "last_assistant_message": payload.get("reply"),
        "tool_input": about.get("args") or output.get("args") or part(about, "state").get("input"),
    }
    event = common_event(common, _KINDS.get(hook), _READ_ONLY, _EDITS)
    # After an overflow it compacts the conversation and goes on.
    if event is None or not event.session or text(part(about, "error"), "name") == "ContextOverflowError":
        return None
    event.parent = text(part(about, "info"), "parentID")
    if event.kind == kinds.TASK_BEGIN and not event.parent:
        return None
    event.pid = pid if (pid := count(payload, "pid")) and pid > 1 else None
    # The plugin's calls wait in a queue.
    event.at = seconds(payload, "at") or event.at
    event.failed = hook == "message.part.updated" or bool(part(output, "metadata").get("exit"))
    if hook == "permission.replied":
        event.answer = "denied" if text(about, "reply", "response") == "reject" else "granted"
    # The model's provider chooses call ids, and some count from 0 in each reply.
    if event.call:
        event.call, event.call_may_recur = f"{event.session[-8:]}:{event.call}", True
    event.interrupted = hook == "session.error"
    if event.kind == kinds.OWN_UNDO:
        event.turn = text(about, "messageID") or None
    if event.kind == kinds.TURN_BEGIN:
        event.turn = text(part(output, "message"), "id") or None
        event.anchor = {"message": event.turn}
        if output.get("synthetic") is True:
            event.kind = kinds.TURN_RESUME
    return event


def answer(notes: str) -> Payload:
    return {"notes": notes}


def _prompt(output: Payload) -> str:
    parts = [item for item in items(output, "parts") if isinstance(item, dict) and not item.get("synthetic")]
    return "\n".join(text(item, "text") for item in parts if item.get("type") == "text")
