"""Cursor. Its hooks before a tool must answer with a permission, so Hutch sees whole turns only."""

import os
import sys

from hutch_ls.agents import event as kinds
from hutch_ls.agents.event import Event
from hutch_ls.agents.payload import Payload, items, text

_KINDS = {
    "beforesubmitprompt": kinds.TURN_BEGIN,
    "userpromptsubmit": kinds.TURN_BEGIN,
    "posttooluse": kinds.TOOL_RESULT,
    "stop": kinds.TURN_END,
    "sessionend": kinds.SESSION_END,
}


def read(payload: Payload) -> Event | None:
    kind = _KINDS.get(text(payload, "hook_event_name").lower())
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
    event.carries_notes = kind == kinds.TOOL_RESULT
    event.interrupted = text(payload, "status") in ("aborted", "error")
    return event


def answer(notes: str) -> Payload:
    return {"additional_context": notes}
