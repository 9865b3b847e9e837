"""What a hook call means, in the same words for every agent."""

import time
import zlib

from hutch_ls.agents.payload import Payload

SESSION_START = "start_session"
SUBAGENT_START = "start_subagent"
TOOL_RESULT = "tool_result"
"""A tool ended that is no action. It matters only as a chance to hand the agent its notes."""
TURN_BEGIN = "begin_turn"
TURN_END = "end_turn"
ACTION_BEGIN = "begin_action"
ACTION_END = "end_action"
SESSION_END = "end_session"


class Event:
    def __init__(self, kind: str, session: str, *folders: str) -> None:
        self.kind = kind
        self.session = session
        self.folders = list(folders)
        """Where the agent works. Only a window with several roots has more than one."""
        self.at = time.time()
        self.pid: int | None = None
        self.parent = ""
        """The session that started this subagent."""
        self.carries_notes = False
        """The answer to this call reaches the model."""
        self.hurried = False
        """The agent will not wait more than 3 seconds for the hook."""

        self.turn: str | None = None
        self.prompt = ""
        self.anchor: Payload = {}
        self.interrupted = False
        self.reports_actions: bool | None = True
        """None: only if this process of the agent reported the start of the session."""

        self.tool = ""
        self.call = ""
        self.call_may_recur = False
        """Another call, after this one ends, may have the same `call`."""
        self.paths: list[str] = []
        self.workdir = ""
        """Where a shell command runs, if the tool says."""

    def name_call_by(self, arguments: Payload) -> None:
        """For agents that give their tool calls no id."""
        self.call = f"{zlib.crc32(ascii([self.tool, arguments]).encode()):08x}"
        self.call_may_recur = True
