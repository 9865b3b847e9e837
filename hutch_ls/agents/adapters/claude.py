"""Claude Code."""

from hutch_ls.agents.adapters import COMMON_KINDS, common_event, context_answer
from hutch_ls.agents.event import TURN_END, Event
from hutch_ls.agents.payload import Payload, text

_KINDS = {**COMMON_KINDS, "StopFailure": TURN_END}
_EDITS = "Write Edit MultiEdit NotebookEdit"
# A subagent's own tools fire hooks, so the tool that starts it writes nothing itself.
_READ_ONLY = (
    "Read Glob Grep LS LSP NotebookRead WebFetch WebSearch ToolSearch ListMcpResourcesTool "
    "ReadMcpResourceTool AskUserQuestion EnterPlanMode ExitPlanMode EnterWorktree ExitWorktree "
    "TodoWrite TaskCreate TaskGet TaskList TaskUpdate Task Agent SendMessage"
)


def read(payload: Payload) -> Event | None:
    hook = text(payload, "hook_event_name")
    event = common_event(payload, _KINDS.get(hook), _READ_ONLY, _EDITS)
    if event is None or (text(payload, "agent_id") and not event.tool):
        return None
    event.turn = text(payload, "prompt_id") or None
    event.interrupted = hook == "StopFailure"
    return event


def answer(notes: str) -> Payload:
    return context_answer("UserPromptSubmit", notes)
