"""Qwen Code. It announces a tool only once that is allowed, so neither a dialog nor a denial needs a hook."""

from hutch_ls.agents import event as kinds
from hutch_ls.agents.adapters import COMMON_KINDS, common_event, context_answer, read_notification
from hutch_ls.agents.event import Event
from hutch_ls.agents.payload import Payload, between, part, text
from hutch_ls.agents.process import parse_pid

_KINDS = {**COMMON_KINDS, "StopFailure": kinds.TURN_END, "Notification": kinds.TURN_END}
_EDITS = "edit write_file notebook_edit"
# A subagent's own tools fire hooks, so the tool that starts it writes nothing itself.
_READ_ONLY = (
    "read_file grep_search glob list_directory lsp web_fetch web_search zoom_image display_image tool_search "
    "read_mcp_resource skill todo_write ask_user_question enter_plan_mode exit_plan_mode enter_worktree "
    "exit_worktree agent list_agents send_message task_create task_update task_list task_stop cron_create "
    "cron_list cron_delete loop_wakeup get_goal update_goal propose_goal structured_output report_findings"
)


def read(payload: Payload) -> Event | None:
    hook = text(payload, "hook_event_name")
    # Esc fires no `Stop`. The agent only says that it waits for the person, as it also does after a `Stop`.
    if hook == "Notification" and text(payload, "notification_type") != "idle_prompt":
        return None
    event = common_event(payload, _KINDS.get(hook), _READ_ONLY, _EDITS)
    if event is None:
        return None
    if typed := text(payload, "submitted_prompt"):
        event.prompt = typed
    elif event.kind == kinds.TURN_BEGIN:
        # The hook fires again with each tool result, and brings only what has been queued meanwhile.
        event.prompt = event.prompt.partition("<teammate_message")[0].strip()
        if not event.prompt:
            return None
        read_notification(event, "<task-notification>", "<task-id>", "<")
    # `prompt_id` names no turn: it is a count, which also goes up when a background task reports.
    event.interrupted = hook in ("StopFailure", "Notification")
    event.continued = payload.get("stop_hook_active") is True
    if event.kind == kinds.ACTION_END and not event.failed:
        _read_result(event, text(part(payload, "tool_response"), "llmContent"))
    return event


def answer(notes: str) -> Payload:
    return context_answer("UserPromptSubmit", notes)


def _read_result(event: Event, result: str) -> None:
    """No hook tells when a background command is over, so Hutch watches its process."""
    if event.tool == "monitor":
        event.background, event.task = True, between(result, "\nid:", "\n")
    elif event.tool == "run_shell_command" and result.startswith(("Background shell", "Foreground command")):
        # The person can move one that began in the foreground.
        event.task = between(result, "\npid:", "\n") or between(result, ". PID:", ".")
        event.background, event.task_pid = True, parse_pid(event.task)
