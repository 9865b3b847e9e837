"""Codex CLI."""

import os

from hutch_ls.agents.adapters import COMMON_KINDS, common_event, context_answer
from hutch_ls.agents.event import TURN_BEGIN, TURN_END, Event
from hutch_ls.agents.payload import Payload, text

_KINDS = {**COMMON_KINDS, "Interrupt": TURN_END}
_READ_ONLY = (
    "update_plan view_image request_user_input web_search tool_search read_mcp_resource list_mcp_resources "
    "list_mcp_resource_templates spawn_agent wait_agent send_input resume_agent close_agent "
    "multi_agent_v1wait_agent multi_agent_v1send_input multi_agent_v1resume_agent multi_agent_v1close_agent"
)


def read(payload: Payload) -> Event | None:
    hook = text(payload, "hook_event_name")
    event = common_event(payload, _KINDS.get(hook), _READ_ONLY, "apply_patch")
    # A subagent has prompts of its own, under its parent's session id.
    if event is None or (text(payload, "agent_id") and not event.tool):
        return None
    event.turn = text(payload, "turn_id") or None
    event.interrupted = hook == "Interrupt"
    event.hurried = hook in ("Interrupt", "SessionEnd")
    if event.kind == TURN_BEGIN:
        event.anchor = {"turn": event.turn, "home": os.environ.get("CODEX_HOME")}
    return event


def answer(notes: str) -> Payload:
    return context_answer("UserPromptSubmit", notes)
