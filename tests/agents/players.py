"""The same steps in each agent's payloads. A step that an agent does not report sends nothing."""

import itertools
import json
import os
import time
from datetime import UTC, datetime
from pathlib import Path

from tests.agents.hooks import call_here
from tests.support import write


class Player:
    """What most agents spell alike. A call is the fields that its events share."""

    shell = "Bash"
    writer = ("Write", "file_path")
    has_call_ids = True

    def __init__(self, root):
        self.root = root
        self.turn = 0
        self.ids = itertools.count(1)
        self.transcript = Path(os.environ["HOME"], ".copilot/session-state/s1/events.jsonl")

    def deliver(self, payload):
        call_here(self.agent, payload)

    def note(self, record):
        self.transcript.parent.mkdir(parents=True, exist_ok=True)
        with open(self.transcript, "a") as stream:
            print(json.dumps(record, separators=(",", ":")), file=stream)

    def common(self):
        return {}

    def send(self, event, **fields):
        self.deliver(
            {"session_id": "s1", "cwd": str(self.root), **self.common(), "hook_event_name": event, **fields}
        )

    def prompt(self, text):
        self.turn += 1
        self.send("UserPromptSubmit", prompt=text)

    def stop(self, reply="", **fields):
        self.send("Stop", last_assistant_message=reply, **fields)

    def begin(self, command, **fields):
        return self.announce(self.shell, {"command": command}, **fields)

    def begin_edit(self, path):
        return self.announce(self.writer[0], {self.writer[1]: str(self.root / path)})

    def announce(self, tool, arguments, **fields):
        call = {"tool_name": tool, "tool_input": arguments, **fields}
        call |= {"tool_use_id": f"call-{next(self.ids)}"} if self.has_call_ids else {}
        self.send("PreToolUse", **call)
        return call

    def end(self, call, **fields):
        self.send("PostToolUse", **call, **fields)

    def edit(self, path, content):
        call = self.begin_edit(path)
        write(self.root, {path: content})
        self.end(call)

    def run(self, command, files, **fields):
        call = self.begin(command, **fields)
        write(self.root, files)
        self.end(call)

    def ask(self, call):
        self.send("PermissionRequest", tool_name=call["tool_name"], tool_input=call["tool_input"])

    def grant(self, call):
        pass

    def deny(self, call):
        pass

    def fail(self, call):
        self.end(call)

    def leave_running(self, call):
        pass

    def subagent(self):
        """Starts one, and returns the fields of its events."""
        self.send("SubagentStart", agent_id="a1")
        return {"agent_id": "a1"}

    def end_subagent(self, fields):
        self.send("SubagentStop", last_assistant_message="The subagent's reply", **fields)


class Claude(Player):
    agent = "claude"

    def __init__(self, root):
        super().__init__(root)
        self.running = []

    def common(self):
        return {"prompt_id": f"prompt-{self.turn}", "permission_mode": "default"}

    def stop(self, reply="", **fields):
        super().stop(reply, background_tasks=self.running, **fields)

    def end(self, call, **fields):
        super().end(call, duration_ms=500, **fields)

    def fail(self, call):
        self.send("PostToolUseFailure", error="Exit code 1", **call)

    def leave_running(self, call):
        self.end(call, tool_response={"backgroundTaskId": "b1"})
        self.running.append({"id": "b1", "type": "shell", "status": "running", **call["tool_input"]})

    def finish(self, call=None):
        task = self.running.pop()["id"]
        self.prompt(f"<task-notification>\n<task-id>{task}</task-id>\n</task-notification>")

    def subagent(self):
        self.running.append({"id": "a1", "type": "subagent", "status": "running"})
        return super().subagent()

    def end_subagent(self, fields):
        super().end_subagent(fields)
        self.running.pop()


class Codex(Player):
    agent = "codex"

    def common(self):
        return {"turn_id": f"turn-{self.turn}", "transcript_path": str(self.transcript)}

    def begin_edit(self, path):
        return self.announce(
            "apply_patch", {"command": f"*** Begin Patch\n*** Add File: {path}\n*** End Patch"}
        )

    def end(self, call, status="completed"):
        item = {"id": call["tool_use_id"], "status": status, "duration": {"secs": 0, "nanos": 500_000_000}}
        self.note(
            {"payload": {"type": "item_completed", "item": item, "completed_at_ms": time.time() * 1000}}
        )
        super().end(call, tool_response="")

    def fail(self, call):
        self.end(call, "failed")

    def finish(self, call):
        self.end(call)

    def subagent(self):
        fields = {"agent_id": "a1", "turn_id": "the subagent's turn"}
        self.send("UserPromptSubmit", prompt="Help", **fields)
        return fields


class Gemini(Player):
    agent = "gemini"
    shell = "run_shell_command"
    writer = ("write_file", "file_path")
    has_call_ids = False
    pid = os.getpid() if os.name == "nt" else os.getpgrp()

    def send(self, event, **fields):
        names = {"UserPromptSubmit": "BeforeAgent", "PreToolUse": "BeforeTool", "PostToolUse": "AfterTool"}
        super().send(names.get(event, event), **fields)

    def prompt(self, text):
        if not self.turn:
            self.send("SessionStart")
        super().prompt(text)

    def stop(self, reply="", **fields):
        self.send("AfterAgent", prompt_response=reply, **fields)

    def ask(self, call):
        details = {"type": "exec", **call["tool_input"]}
        self.send("Notification", notification_type="ToolPermission", details=details)

    def fail(self, call):
        result = (
            "<untrusted_context>\nOutput: (empty)\nExit Code: 3\nProcess Group PGID: 9\n</untrusted_context>"
        )
        self.end(call, tool_response={"llmContent": result})

    def leave_running(self, call):
        self.end(call, tool_response={"llmContent": f"Command moved to background (PID: {self.pid}). Output"})


class Copilot(Player):
    """Its CLI."""

    agent = "copilot"
    writer = ("Write", "path")
    has_call_ids = False

    def stop(self, reply="", **fields):
        self.note({"type": "assistant.turn_start"})
        self.note({"type": "assistant.message", "data": {"content": reply, "toolRequests": []}})
        self.send("Stop", transcript_path=str(self.transcript), **fields)

    def end(self, call, state="shellId: 0 completed with exit code 0"):
        super().end(call, tool_result={"result_type": "success", "text_result_for_llm": f"a < b\n<{state}>"})

    def ask(self, call):
        command, self.request = call["tool_input"]["command"], f"request-{next(self.ids)}"
        asked = {"requestId": self.request, "permissionRequest": {"fullCommandText": command}}
        self.note({"type": "permission.requested", "data": asked})
        self.send("Notification", notification_type="permission_prompt", message=f"Run command: {command}")

    def grant(self, call):
        now = (
            datetime.fromtimestamp(time.time(), UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        )
        answer = {"requestId": self.request, "result": {"kind": "approved"}}
        self.note({"type": "permission.completed", "data": answer, "timestamp": now})

    def fail(self, call):
        self.end(call, "shellId: 0 completed with exit code 3")

    def leave_running(self, call):
        self.end(call, "command started in background with shellId: 7")

    def finish(self, call=None):
        message = 'Shell command "x" (shellId: 7) has completed successfully.'
        self.prompt(f"<system_notification>\n{message}\n</system_notification>")
        self.send("Notification", notification_type="shell_completed", message=message)

    def subagent(self, id="a1", parent="s1"):
        fields = {"session_id": id, "agent_id": id, "parent_agent_id": parent}
        self.send("UserPromptSubmit", prompt="Help", **fields)
        return fields

    def end_subagent(self, fields):
        self.send("Stop", **fields)


class VSCode(Copilot):
    shell = "run_in_terminal"
    writer = ("create_file", "filePath")
    has_call_ids = True

    def end(self, call, **fields):
        Player.end(self, call, **fields)

    ask = grant = fail = Player.grant

    def leave_running(self, call):
        call["tool_input"]["isBackground"] = True
        self.end(call, tool_response="Command is running in terminal with ID=t1")

    def finish(self, call=None):
        self.end({"tool_name": "kill_terminal", "tool_input": {"id": "t1"}, "tool_use_id": "kill"})

    def subagent(self):
        self.announce("runSubagent", {"prompt": "Help", "description": "Help"})
        self.send("UserPromptSubmit", prompt="Help")
        return {}


class Opencode(Player):
    """As Hutch's plugin reports it."""

    agent = "opencode"
    shell = "bash"
    writer = ("write", "filePath")

    def report(self, hook, call, output=None, **more):
        about = {"sessionID": call.get("session", "s1"), "callID": call.get("tool_use_id"), **more}
        about |= {"tool": call.get("tool_name"), "args": call.get("tool_input")}
        self.deliver({"directory": str(self.root), "hook": hook, "input": about, "output": output})

    def publish(self, kind, reply="", **properties):
        event = {"type": kind, "properties": {"sessionID": "s1", **properties}}
        self.deliver({"directory": str(self.root), "hook": "event", "event": event, "reply": reply})

    def send(self, event, **call):
        self.report({"PreToolUse": "tool.execute.before", "PostToolUse": "tool.execute.after"}[event], call)

    def prompt(self, text, session="s1", **more):
        output = {"message": {"id": f"m{next(self.ids)}"}, "parts": [{"type": "text", "text": text}], **more}
        self.report("chat.message", {"session": session}, output)

    def stop(self, reply=""):
        self.publish("session.idle", reply)

    def ask(self, call):
        self.publish("permission.asked", id="per_1", tool={"callID": call["tool_use_id"]})

    def answer(self, reply):
        event = {"type": "permission.replied", "properties": {"sessionID": "s1", "reply": reply}}
        self.deliver({"directory": str(self.root), "hook": "event", "event": event})

    def grant(self, call):
        self.answer("once")

    def deny(self, call):
        self.answer("reject")
        self.throw(call)

    def throw(self, call):
        part = {"sessionID": "s1", "tool": call["tool_name"], "callID": call["tool_use_id"]}
        state = {"status": "error", "input": call["tool_input"]}
        self.publish("message.part.updated", part=part | {"state": state})

    def fail(self, call):
        self.report("tool.execute.after", call, {"metadata": {"exit": 3}})

    def subagent(self):
        self.publish("session.created", sessionID="a1", info={"parentID": "s1"})
        self.prompt("Help", "a1")
        return {"session": "a1"}

    def end_subagent(self, fields):
        self.publish("session.idle", "The subagent's reply", sessionID="a1")


class Cursor(Player):
    agent = "cursor"
    shell = "Shell"

    def common(self):
        return {
            "conversation_id": "s1",
            "generation_id": f"g{self.turn}",
            "workspace_roots": [str(self.root)],
        }

    def send(self, event, **fields):
        if event not in ("PreToolUse", "PermissionRequest"):
            super().send(
                {"UserPromptSubmit": "beforeSubmitPrompt"}.get(event, event[0].lower() + event[1:]), **fields
            )

    def stop(self, reply="", loop_count=0):
        self.send("afterAgentResponse", text=reply)
        self.send("stop", status="completed", loop_count=loop_count)

    def fail(self, call):
        self.end(call, tool_output='{"exitCode":3}', duration=12.5)


class Qwen(Player):
    agent = "qwen"
    shell = "run_shell_command"
    writer = ("write_file", "file_path")
    pid = os.getpgrp()

    def common(self):
        return {"prompt_id": "s1########0"}

    def end(self, call, **fields):
        super().end(call, **fields)
        if "agent_id" not in call:
            self.send("UserPromptSubmit", prompt="")

    def stop(self, reply="", **fields):
        super().stop(reply, **fields)
        self.send("Notification", notification_type="idle_prompt")

    def fail(self, call):
        self.send("PostToolUseFailure", error="Exit Code: 3", **call)

    def leave_running(self, call):
        result = f"Background shell started.\nid: bg_1\npid: {self.pid}\noutput file: /nowhere"
        self.end(call, tool_response={"llmContent": result})

    def finish(self, call=None):
        pass


class Pi(Player):
    """As Hutch's extension reports it."""

    agent = "pi"
    shell = "bash"
    writer = ("write", "path")
    run_name = None

    def send(self, event, **fields):
        names = {"PreToolUse": "tool_call", "PostToolUse": "tool_execution_end", "Stop": "agent_settled"}
        super().send(names.get(event, event), **fields)

    def prompt(self, text, **fields):
        event = "message_start" if self.run_name else "before_agent_start"
        self.run_name = self.run_name or f"run-{next(self.ids)}"
        self.send(event, prompt=text, run=self.run_name, **fields)

    def stop(self, reply=""):
        self.run_name = None
        super().stop(reply)

    def end(self, call, **fields):
        super().end(call, duration_ms=500, **fields)

    def ask(self, call):
        self.send("ui_prompt_start", **call)

    def deny(self, call):
        self.send("tool_blocked", **call)
        super().end(call, failed=True)

    def fail(self, call):
        self.end(call, failed=True)


PLAYERS = [Claude, Codex, Gemini, Copilot, VSCode, Opencode, Cursor, Qwen, Pi]
