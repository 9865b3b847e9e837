"""GitHub Copilot, in its CLI and in VS Code."""

from hutch_ls import quick_json
from hutch_ls.agents.adapters import COMMON_KINDS, common_event, context_answer
from hutch_ls.agents.event import Event
from hutch_ls.agents.payload import Payload, text

_SPELLINGS = {
    "hookEventName": "hook_event_name",
    "sessionId": "session_id",
    "toolName": "tool_name",
    "toolArgs": "tool_input",
}
# The CLI's camelCase dialect does not name the event. The first field present tells it.
_TELLING_FIELDS = {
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
    "semantic_search get_errors get_changed_files fetch_webpage manage_todo_list runSubagent"
)


def read(payload: Payload) -> Event | None:
    hook = text(payload, "hook_event_name", "hookEventName")
    hook = hook or next((name for field, name in _TELLING_FIELDS.items() if field in payload), "")
    payload = {_SPELLINGS.get(key, key): value for key, value in payload.items()}
    if arguments := text(payload, "tool_input"):
        try:
            payload["tool_input"] = quick_json.loads(arguments)
        except (ValueError, RecursionError):
            payload["tool_input"] = {"patch": arguments}
    event = common_event(payload, COMMON_KINDS.get(hook), _READ_ONLY, _EDITS)
    if event is None or (text(payload, "agent_id") and not event.tool):
        return None
    # The CLI may drop the answer to a prompt hook.
    event.carries_notes = hook == "PostToolUse"
    return event


def answer(notes: str) -> Payload:
    return {"additionalContext": notes, **context_answer("PostToolUse", notes)}
