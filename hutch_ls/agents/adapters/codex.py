"""Codex CLI."""

import os

from hutch_ls.agents.adapters import COMMON_KINDS, common_event, context_answer
from hutch_ls.agents.event import ACTION_END, PERMISSION, TURN_BEGIN, TURN_END, Event
from hutch_ls.agents.payload import Payload, between, count, last_record, part, seconds, text, transcript_end

_KINDS = {**COMMON_KINDS, "Interrupt": TURN_END, "PermissionRequest": PERMISSION}
_READ_ONLY = (
    "update_plan view_image request_user_input web_search tool_search read_mcp_resource list_mcp_resources "
    "list_mcp_resource_templates spawn_agent wait_agent send_input resume_agent close_agent "
    "multi_agent_v1wait_agent multi_agent_v1send_input multi_agent_v1resume_agent multi_agent_v1close_agent"
)


def read(payload: Payload) -> Event | None:
    hook = text(payload, "hook_event_name")
    event = common_event(payload, _KINDS.get(hook), _READ_ONLY, "apply_patch")
    if event is None:
        return None
    event.turn = text(payload, "turn_id") or None
    event.interrupted = hook == "Interrupt"
    event.hurried = hook in ("Interrupt", "SessionEnd")
    # A command that is still running when the model moves on has no end, until a later poll sees it exit.
    event.lingering = True
    # A patch that is sent through the shell is announced again as a patch, and ends only as that.
    event.replaces = text(payload, "parent_tool_use_id")
    if event.kind == ACTION_END and event.tool == "apply_patch":
        _read_patch_result(event, text(payload, "tool_response").partition("Output:")[0])
    elif event.kind == ACTION_END and event.command:
        _read_command_result(event, text(payload, "transcript_path"))
    elif event.kind == TURN_BEGIN:
        event.anchor = {"turn": event.turn, "home": os.environ.get("CODEX_HOME")}
    return event


def answer(notes: str) -> Payload:
    return context_answer("UserPromptSubmit", notes)


def _read_patch_result(event: Event, heading: str) -> None:
    event.failed = between(heading, "Exit code:", "\n") not in ("", "0")
    whole, _, fraction = between(heading, "Wall time:", "seconds").partition(".")
    if (whole + fraction).isdecimal() and 0 < len(whole) < 7:
        event.duration_ms = int(whole + fraction[:3].ljust(3, "0"))


def _read_command_result(event: Event, transcript: str) -> None:
    """The hook is told only a command's output. The transcript already has the rest."""
    record = last_record(transcript_end(transcript), f'"id":"{event.call}"', '"item_completed"')
    item = part(part(record, "payload"), "item")
    event.failed = text(item, "status") == "failed"
    duration = part(item, "duration")
    whole, nanos = count(duration, "secs"), count(duration, "nanos")
    if whole is not None and nanos is not None and whole < 10**6:
        event.duration_ms = whole * 1000 + nanos // 10**6
        event.at = min(event.at, seconds(part(record, "payload"), "completed_at_ms") or event.at)
