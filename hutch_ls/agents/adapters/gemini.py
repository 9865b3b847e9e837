"""Gemini CLI."""

import os

from hutch_ls.agents import event as kinds
from hutch_ls.agents.adapters import common_event, context_answer
from hutch_ls.agents.event import Event
from hutch_ls.agents.paths import named_paths
from hutch_ls.agents.payload import Payload, between, part, text
from hutch_ls.agents.process import parse_pid

_KINDS = {
    "SessionStart": kinds.SESSION_START,
    "BeforeAgent": kinds.TURN_BEGIN,
    "BeforeTool": kinds.ACTION_BEGIN,
    "Notification": kinds.PERMISSION,
    "AfterTool": kinds.ACTION_END,
    "AfterAgent": kinds.TURN_END,
    "SessionEnd": kinds.SESSION_END,
}
_READ_ONLY = (
    "read_file read_many_files list_directory glob grep_search search_file_content google_web_search "
    "web_fetch get_internal_docs list_mcp_resources read_mcp_resource activate_skill ask_user write_todos "
    "update_topic enter_plan_mode exit_plan_mode invoke_agent complete_task "
    "list_background_processes read_background_output"
)


def read(payload: Payload) -> Event | None:
    kind = _KINDS.get(text(payload, "hook_event_name"))
    event = common_event(payload, kind, _READ_ONLY, "replace write_file")
    if event is None:
        return None
    if kind == kinds.PERMISSION:
        return _dialog(event, payload)
    if event.kind == kinds.ACTION_END:
        _read_result(event, part(payload, "tool_input"), part(payload, "tool_response"))
    event.continued = payload.get("stop_hook_active") is True
    # Under ACP it fires neither tool hooks nor SessionStart.
    event.reports_actions = None
    # Other hooks' context comes before what the person typed.
    if event.prompt.startswith("<hook_context>"):
        event.prompt = event.prompt.rpartition("</hook_context>")[2].lstrip()
    # `replace` searches the project for a name that it does not find where it was told.
    if event.tool == "replace" and not all(map(os.path.lexists, event.paths)):
        event.paths = []
    transcript = text(payload, "transcript_path")
    size = os.path.getsize(transcript) if os.path.isfile(transcript) else 0
    if kind == kinds.TURN_BEGIN:
        event.anchor = {"transcript": transcript[:4096], "start": size}
    elif kind == kinds.TURN_END:
        event.anchor = {"end": size}
    return event


def answer(notes: str) -> Payload:
    return context_answer("BeforeAgent", notes)


def _dialog(event: Event, payload: Payload) -> Event | None:
    details = part(payload, "details")
    match text(payload, "notification_type"), text(details, "type"):
        case "ToolPermission", "exec":
            event.tool, event.command = "run_shell_command", text(details, "command")
        case "ToolPermission", "edit":
            event.paths = named_paths(details, event.folders[0])
        case "ToolPermission", "mcp":
            event.tool = f"mcp_{text(details, 'serverName')}_{text(details, 'toolName')}"
        case "ToolPermission", "":
            pass
        case _:
            return None
    return event


def _read_result(event: Event, arguments: Payload, response: Payload) -> None:
    event.failed = bool(response.get("error"))
    if event.tool != "run_shell_command":
        return
    result = text(response, "llmContent").removeprefix("<untrusted_context>").lstrip()
    # One that is over at once gives the usual result, though it was meant for the background.
    has_exited = event.failed or "Process Group PGID:" in result
    was_moved = result.startswith(("Command moved to background", "Command is running in background"))
    if was_moved or (arguments.get("is_background") is True and not has_exited):
        event.background, event.task = True, between(result, "PID:", ")", ".")
        event.task_pid = parse_pid(event.task)
    # The status comes after the output, and only if it is not 0.
    last_lines = result.rsplit("\n", 5)[1:]
    event.failed |= result.startswith("Command was ") or any(
        line.startswith(("Exit Code: ", "Signal: ")) and line != "Exit Code: 0" for line in last_lines
    )
