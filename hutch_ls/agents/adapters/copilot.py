"""GitHub Copilot, in its CLI and in VS Code."""

import os
import time

from hutch_ls import quick_json
from hutch_ls.agents import event as kinds
from hutch_ls.agents.adapters import COMMON_KINDS, common_event, context_answer, read_notification
from hutch_ls.agents.event import Event
from hutch_ls.agents.paths import named_paths
from hutch_ls.agents.payload import Payload, between, last_record, part, text, transcript_end

# `PermissionRequest` is left out: it fires even when nobody is asked.
_KINDS = {**COMMON_KINDS, "Notification": kinds.NEWS}
_SPELLINGS = {
    "hookEventName": "hook_event_name",
    "sessionId": "session_id",
    "agentId": "agent_id",
    "parentAgentId": "parent_agent_id",
    "toolName": "tool_name",
    "toolArgs": "tool_input",
    "toolResult": "tool_result",
    "transcriptPath": "transcript_path",
}
# The CLI's camelCase dialect does not name the event. The first field present tells it.
_TELLING_FIELDS = {
    "hookName": "",
    "toolResult": "PostToolUse",
    "error": "PostToolUseFailure",
    "toolName": "PreToolUse",
    "prompt": "UserPromptSubmit",
    "agentName": "",
    "stopReason": "Stop",
    "reason": "SessionEnd",
}
_EDITS = (
    "Write Edit create edit str_replace_editor apply_patch create_file replace_string_in_file "
    "multi_replace_string_in_file insert_edit_into_file edit_notebook_file"
)
_READ_ONLY = (
    "Read Grep Glob WebFetch WebSearch AskUserQuestion TodoWrite Agent Task view grep rg glob web_fetch "
    "web_search ask_user update_todo task report_intent read_file list_dir file_search grep_search "
    "semantic_search get_errors get_changed_files fetch_webpage manage_todo_list runSubagent "
    "read_bash stop_bash list_bash read_powershell stop_powershell list_powershell read_agent write_agent "
    "list_agents skill sql session_store_sql get_terminal_output await_terminal kill_terminal"
)
_INVOKED = 'The user explicitly invoked the "'
_STOPS_A_TASK = ("stop_bash", "stop_powershell", "kill_terminal")


def read(payload: Payload) -> Event | None:
    hook = text(payload, "hook_event_name", "hookEventName")
    hook = hook or next((name for field, name in _TELLING_FIELDS.items() if field in payload), "")
    payload = {_SPELLINGS.get(key, key): value for key, value in payload.items()}
    if arguments := text(payload, "tool_input"):
        try:
            payload["tool_input"] = quick_json.loads(arguments)
        except (ValueError, RecursionError):
            payload["tool_input"] = {"patch": arguments}
    payload["hook_event_name"] = hook
    if hook == "PreToolUse" and text(payload, "tool_name") == "runSubagent":
        handed = Event(kinds.DELEGATION, text(payload, "session_id"), text(payload, "cwd") or os.getcwd())
        handed.prompt = text(part(payload, "tool_input"), "prompt")
        return handed
    event = common_event(payload, _KINDS.get(hook), _READ_ONLY, _EDITS)
    if event is None:
        return None
    # In the CLI a subagent has a session of its own, and may run the same command as its parent.
    if event.subagent and (parent := text(payload, "parent_agent_id")) not in ("", event.session):
        event.parent = parent
        event.call = event.call and f"{event.session[-8:]}:{event.call}"
    event.prompt = _as_typed(event.prompt)
    event.prompt_follows = hook == "SubagentStart"
    event.carries_notes = hook == "PostToolUse" or (
        hook == "UserPromptSubmit" and _heeds_prompt_hook(payload)
    )
    event.continued = payload.get("stop_hook_active") is True
    read_notification(event, "<system_notification>", "(shellId:", ")")
    if hook == "Notification":
        return _notification(event, text(payload, "notification_type"), text(payload, "message"))
    if hook == "PostToolUse":
        _read_result(event, payload)
    if event.kind == kinds.ACTION_END and event.command and event.call_may_recur:
        event.granted_at = _granted_at(event, _transcript(event, payload))
    # The CLI writes its reply a moment after it stops. Rather than wait, look again at what comes next.
    if hook in ("Stop", "UserPromptSubmit", "SessionEnd") and not event.subagent:
        event.reply = _reply(_transcript(event, payload))
    return event


def answer(notes: str) -> Payload:
    """The CLI reads the first, and VS Code the second."""
    return {"additionalContext": notes, **context_answer("UserPromptSubmit", notes)}


def _as_typed(prompt: str) -> str:
    """The CLI's prompt for `/NAME ARGUMENTS` is that skill's whole text."""
    if not prompt.startswith(_INVOKED):
        return prompt
    name, skill = between(prompt, _INVOKED, '"'), prompt.rpartition("\n</skill-context>")[0]
    _, has_arguments, arguments = skill.rpartition("\nARGUMENTS: ")
    return f"{name} {arguments}" if has_arguments else name


def _heeds_prompt_hook(payload: Payload) -> bool:
    """VS Code does, and only it names its transcript there. An older CLI gets its notes after a tool."""
    version = os.environ.get("COPILOT_CLI_BINARY_VERSION", "").partition("-")[0].split(".")
    return "transcript_path" in payload or [int(n) for n in version[:3] if n.isdecimal()] >= [1, 0, 65]


def _notification(event: Event, kind: str, message: str) -> Event | None:
    if kind.startswith("shell_") and kind.endswith("completed"):
        event.finished = [between(message, "(shellId:", ")") or kinds.UNNAMED]
    elif kind == "permission_prompt":
        event.kind = kinds.PERMISSION
        action, _, subject = message.partition(": ")
        event.command = subject if action == "Run command" else ""
        event.paths = named_paths({"path": subject}, event.folders[0]) if action == "Edit file" else []
    else:
        return None
    return event


def _read_result(event: Event, payload: Payload) -> None:
    arguments, result = part(payload, "tool_input"), part(payload, "tool_result")
    if event.tool in _STOPS_A_TASK:
        event.finished = [text(arguments, "shellId", "id")]
    elif event.tool == "run_in_terminal":
        event.background = arguments.get("isBackground") is True or arguments.get("mode") == "async"
        event.task = between(text(payload, "tool_response"), "ID=", " ", "\n") if event.background else ""
    elif event.tool.lower().endswith(("bash", "powershell")):
        # A command that fails is still a success. Its state follows its output, in angle brackets.
        state = text(result, "text_result_for_llm", "textResultForLlm").rpartition("<")[2]
        shell, status = between(state, "shellId: ", " ", ">"), between(state, "exit code ", ">")
        event.failed = status not in ("", "0")
        if event.kind == kinds.NEWS:
            event.finished = [shell] if status else []
        elif not status and (shell or arguments.get("mode") == "async"):
            event.background, event.task = True, shell


def _transcript(event: Event, payload: Payload) -> bytes:
    home = os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")
    usual = os.path.join(home, "session-state", event.parent or event.session, "events.jsonl")
    return transcript_end(text(payload, "transcript_path") or usual)


def _granted_at(event: Event, lines: bytes) -> float | None:
    """No hook tells when the person answered the dialog."""
    asked = part(last_record(lines, '"type":"permission.requested"'), "data")
    if text(part(asked, "permissionRequest"), "fullCommandText") != event.command:
        return None
    answered = last_record(lines, '"type":"permission.completed"', text(asked, "requestId"))
    is_granted = text(part(part(answered, "data"), "result"), "kind").startswith("approved")
    return _recent_time(text(answered, "timestamp"), event.at) if is_granted else None


def _recent_time(stamp: str, now: float) -> float | None:
    """Of one like 2026-01-01T10:00:00.000Z in the last day. Importing `datetime` would slow every hook."""
    try:
        hours, minutes, rest = map(float, stamp[11:-1].split(":"))
        at = now - (now - hours * 3600 - minutes * 60 - rest) % 86400
        return at if stamp.startswith(time.strftime("%Y-%m-%dT", time.gmtime(at))) else None
    except ValueError:
        return None


def _reply(lines: bytes) -> str:
    """Only a message that closes the record is the last: the rest may not have been written yet."""
    start = max(lines.rfind(b'"type":"assistant.turn_start"'), 0)
    message = part(last_record(lines[start:], '"type":"assistant.message"'), "data")
    return "" if message.get("toolRequests") or message.get("parentToolCallId") else text(message, "content")
