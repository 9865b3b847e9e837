"""One module an agent, of which a hook imports only its caller's. Each has:

- `read(payload)`: the `Event`, or None for a call that means nothing to Hutch;
- `answer(notes)`: the JSON that gives the model Hutch's notes.
"""

import os

from hutch_ls.agents import event as kinds
from hutch_ls.agents.event import Event
from hutch_ls.agents.paths import named_paths
from hutch_ls.agents.payload import Payload, between, part, text

# Claude Code's names, which Codex and Copilot share.
COMMON_KINDS = {
    "UserPromptSubmit": kinds.TURN_BEGIN,
    "PreToolUse": kinds.ACTION_BEGIN,
    "PostToolUse": kinds.ACTION_END,
    "PostToolUseFailure": kinds.ACTION_END,
    "Stop": kinds.TURN_END,
    "SubagentStart": kinds.TASK_BEGIN,
    "SubagentStop": kinds.TURN_END,
    "SessionEnd": kinds.SESSION_END,
}
# The tools of `hutch mcp` that write no file, as each agent names them.
_OWN_READ_ONLY = {
    prefix + tool
    for prefix in ("mcp__hutch__", "mcp_hutch_", "hutch_", "hutch-")
    for tool in ("list", "show", "diff", "blame", "grep", "cat", "save")
}


def caller(installed_for: str, payload: Payload) -> str:
    """Cursor and Copilot run the hooks in Claude Code's settings; Codex and Gemini CLI can import them."""
    if "cursor_version" in payload or "conversation_id" in payload:
        return "cursor"
    if installed_for != "claude" or "prompt_id" in payload:
        return installed_for
    if "turn_id" in payload:
        return "codex"
    if payload.get("session_id") == os.environ.get("GEMINI_SESSION_ID", ""):
        return "gemini"
    return "copilot" if "timestamp" in payload and "permission_mode" not in payload else "claude"


def common_event(payload: Payload, kind: str | None, read_only: str, edits: str) -> Event | None:
    """From the fields that most agents spell alike. A tool in neither list of names may write anywhere."""
    if kind is None:
        return None
    folder = text(payload, "cwd") or os.getcwd()
    event = Event(kind, text(payload, "session_id"), folder)
    event.subagent = text(payload, "agent_id")
    if text(payload, "hook_event_name").startswith("Subagent") and not event.subagent:
        return None
    event.prompt = text(payload, "prompt")
    event.reply = text(payload, "last_assistant_message", "prompt_response")
    event.failed = text(payload, "hook_event_name") == "PostToolUseFailure"
    event.carries_notes = kind == kinds.TURN_BEGIN
    event.tool = text(payload, "tool_name")
    event.call = text(payload, "tool_use_id")
    if event.tool in read_only.split() or event.tool in _OWN_READ_ONLY:
        event.kind = kinds.NEWS
        return event if kind == kinds.ACTION_END else None
    arguments = part(payload, "tool_input")
    if event.tool in edits.split():
        event.paths = named_paths(arguments, text(payload, "workspace_cwd") or folder)
    else:
        event.command = text(arguments, "command")
        if workdir := text(arguments, "workdir", "dir_path"):
            event.workdir = os.path.join(folder, workdir)
    if event.tool and not event.call and kind != kinds.PERMISSION:
        event.name_call_by(arguments)
    return event


def read_notification(event: Event, tag: str, before_id: str, after_id: str, unnamed: str = "") -> None:
    """A prompt that opens with `tag` is not the person's: it tells the agent of its tasks.

    One that gives no id ends the task `unnamed`.
    """
    if event.kind == kinds.TURN_BEGIN and event.prompt.lstrip().startswith(tag):
        event.kind = kinds.TURN_RESUME
        named = [between(each, before_id, after_id) for each in event.prompt.split(tag, 100)[1:]]
        event.task, event.finished = named[0], [task or unnamed for task in named]


def context_answer(hook: str, notes: str) -> Payload:
    return {"hookSpecificOutput": {"hookEventName": hook, "additionalContext": notes}}
