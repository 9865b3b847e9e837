"""What a hook call means, in the same words for every agent."""

import time
import zlib

from hutch_ls.agents.payload import Payload

SESSION_START = "start_session"
DELEGATION = "delegate"
"""The agent hands `prompt` to a subagent, which will report it as if the person had typed it. The next
prompt is taken for that one, if nothing comes between."""
NEWS = "news"
"""No action. It matters only for a reply, for tasks that are over, or to hand the agent its notes."""
# The rest are named after the methods that record them.
TURN_BEGIN = "begin_turn"
TURN_RESUME = "resume_turn"
TURN_END = "end_turn"
ACTION_BEGIN = "begin_action"
PERMISSION = "note_permission"
ACTION_END = "end_action"
TASK_BEGIN = "begin_task"
SESSION_END = "end_session"
OWN_UNDO = "note_own_undo"

UNNAMED = "?"
"""Stands for a task whose name the agent leaves out."""


class Event:
    def __init__(self, kind: str, session: str, *folders: str) -> None:
        self.kind = kind
        self.session = session
        self.folders = list(folders)
        """Where the agent works. Only a window with several roots has more than one."""
        self.at = time.time()
        self.pid: int | None = None
        self.subagent = ""
        """The one that this event comes from."""
        self.parent = ""
        """The session that started it, if it has a session of its own."""
        self.prompt_follows = False
        """The subagent that starts will report its prompt as if the person had typed it."""
        self.finished: list[str] = []
        """Subagents and background commands that are now over."""
        self.carries_notes = False
        """The answer to this call reaches the model."""
        self.hurried = False
        """The agent will not wait more than 3 seconds for the hook."""

        # Of a turn. `Recorder.end_turn` explains those that it shares.
        self.turn: str | None = None
        self.prompt = ""
        self.asks = ""
        """`undo` or `redo`, if the prompt is one of Hutch's commands."""
        self.anchor: Payload = {}
        self.reports_actions: bool | None = True
        """None: only if this process of the agent reported the start of the session, or a tool call."""
        self.reply = ""
        """What the agent said last. With a prompt, that was in the turn before."""
        self.interrupted = False
        self.running: list[Payload] | None = None
        self.lingering = False
        self.continued = False
        self.stops_blocked: int | None = None
        """A running count, from an agent that does not say whether the last one was."""

        # Of a tool call.
        self.tool = ""
        self.call = ""
        self.call_may_recur = False
        """Another call, after this one ends, may have the same `call`."""
        self.replaces = ""
        """An open call that turns out to be this one, and will have no end of its own."""
        self.paths: list[str] = []
        self.command = ""
        self.workdir = ""
        """Where a shell command runs, if the tool says."""
        self.answer = "asked"
        self.granted_at: float | None = None
        """When the person allowed it, from an agent that tells only afterwards."""
        self.failed = False
        self.duration_ms: int | None = None
        self.background = False
        self.task = ""
        """The name under which it goes on in the background."""
        self.task_pid: int | None = None
        """Its process, from an agent that will not say when it is over."""

    def name_call_by(self, arguments: Payload) -> None:
        """For agents that give their tool calls no id."""
        self.call = checksum([self.tool, arguments])
        self.call_may_recur = True


def checksum(value: object) -> str:
    return f"{zlib.crc32(ascii(value).encode()):08x}"
