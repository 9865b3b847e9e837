"""Claude Code."""

from hutch_ls.agents.adapters import COMMON_KINDS, common_event, context_answer, read_notification
from hutch_ls.agents.event import ACTION_END, PERMISSION, TURN_END, UNNAMED, Event
from hutch_ls.agents.payload import Payload, count, items, part, text

_KINDS = {
    **COMMON_KINDS,
    "StopFailure": TURN_END,
    "PermissionRequest": PERMISSION,
    "PermissionDenied": PERMISSION,
}
# The others, such as a session in the cloud, write nothing here.
_TASK_KINDS = {
    "shell": "command",
    "monitor": "command",
    "subagent": "subagent",
    "teammate": "subagent",
    "workflow": "subagent",
}
_STOPS_A_TASK = ("TaskStop", "KillShell")
_EDITS = "Write Edit MultiEdit NotebookEdit"
# A subagent's own tools fire hooks, so the tool that starts it writes nothing itself.
_READ_ONLY = (
    "Read Glob Grep LS LSP NotebookRead WebFetch WebSearch ToolSearch ListMcpResourcesTool "
    "ReadMcpResourceTool AskUserQuestion EnterPlanMode ExitPlanMode EnterWorktree ExitWorktree "
    "TodoWrite TaskCreate TaskGet TaskList TaskUpdate Task Agent SendMessage "
    "TaskOutput BashOutput TaskStop KillShell"
)


def read(payload: Payload) -> Event | None:
    hook = text(payload, "hook_event_name")
    event = common_event(payload, _KINDS.get(hook), _READ_ONLY, _EDITS)
    if event is None:
        return None
    event.turn = text(payload, "prompt_id") or None
    event.interrupted = hook == "StopFailure"
    event.answer = "denied" if hook == "PermissionDenied" else "asked"
    read_notification(event, "<task-notification>", "<task-id>", "<", UNNAMED)
    if hook == "Stop" and isinstance(payload.get("background_tasks"), list):
        event.running = [
            {"id": text(task, "id"), "kind": kind, "command": text(task, "command") or None}
            for task in items(payload, "background_tasks")
            if isinstance(task, dict) and (kind := _TASK_KINDS.get(text(task, "type")))
        ]
    arguments, response = part(payload, "tool_input"), part(payload, "tool_response")
    if event.tool in _STOPS_A_TASK and not event.failed:
        event.finished = [text(arguments, "task_id", "shell_id")]
    if event.kind == ACTION_END:
        event.duration_ms = count(payload, "duration_ms")
        # A command that outlasts its time-out goes to the background unasked.
        event.task = text(response, "taskId" if event.tool == "Monitor" else "backgroundTaskId")
        event.background = not event.failed and bool(event.task or arguments.get("run_in_background"))
    return event


def answer(notes: str) -> Payload:
    return context_answer("UserPromptSubmit", notes)
