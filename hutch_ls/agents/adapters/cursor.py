"""Cursor. Its hooks before a tool must answer with a permission, so its whole turns are claimed."""

import os
import sys

from hutch_ls.agents import event as kinds
from hutch_ls.agents.event import Event
from hutch_ls.agents.payload import Payload, count, embedded, items, part, text

_KINDS = {
    "beforesubmitprompt": kinds.TURN_BEGIN,
    "userpromptsubmit": kinds.TURN_BEGIN,
    "posttooluse": kinds.NEWS,
    "posttoolusefailure": kinds.NEWS,
    "afteragentresponse": kinds.NEWS,
    "stop": kinds.TURN_END,
    "sessionend": kinds.SESSION_END,
}


def read(payload: Payload) -> Event | None:
    hook = text(payload, "hook_event_name").lower()
    kind = _KINDS.get(hook)
    roots = [root for root in items(payload, "workspace_roots") if isinstance(root, str)]
    if sys.platform == "win32":
        roots = [root.removeprefix("/") if root[2:3] == ":" else root for root in roots]
    # The hook's own folder is Cursor's settings, never the project.
    roots = roots or [text(payload, "cwd") or os.environ.get("CURSOR_PROJECT_DIR", "")]
    if kind is None or not any(roots):
        return None
    event = Event(kind, text(payload, "conversation_id", "session_id"), *roots)
    event.turn = text(payload, "generation_id") or None
    event.prompt = text(payload, "prompt")
    event.reports_actions = False
    event.carries_notes = hook == "posttooluse"
    event.interrupted = text(payload, "status") in ("aborted", "error")
    event.stops_blocked = count(payload, "loop_count")
    event.reply = text(payload, "text")
    command, call = text(part(payload, "tool_input"), "command"), text(payload, "tool_use_id")
    # The turn claims every change anyway, so a command is recorded only to be shown.
    if kind == kinds.NEWS and text(payload, "tool_name") == "Shell" and call:
        event.kind, event.tool, event.command = kinds.ACTION_END, "Shell", command
        event.call = call
        event.duration_ms = count(payload, "duration")
        status = embedded(text(payload, "tool_output")).get("exitCode")
        event.failed = hook == "posttoolusefailure" or bool(status)
    return event


def answer(notes: str) -> Payload:
    return {"additional_context": notes}
