"""Calling `hutch-hook` as an agent would, and reading what it recorded."""

import contextlib
import json
import subprocess
from importlib import import_module

import hutch_ls
from hutch_ls.agents.adapters import caller
from hutch_ls.agents.routing import route
from hutch_ls.link.client import send
from tests.support import write

AGENTS_WAIT = 30
_FOR_THE_PERSON = {"systemMessage", "notice", "isWhole", "continue", "user_message"}


def call(agent, payload, *, may_address_the_person=False, **options):
    """The hook's answer, having checked what must hold for every call."""
    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    command = options.pop("command", ["hutch-hook", agent])
    done = subprocess.run(
        command, input=data, capture_output=True, timeout=AGENTS_WAIT, **{"cwd": "/", **options}
    )
    assert (done.returncode, done.stderr) == (0, b"")
    answer = json.loads(done.stdout or "{}")
    for_the_model = {"hookSpecificOutput", "additionalContext", "additional_context", "notes"}
    assert answer.keys() <= for_the_model | (_FOR_THE_PERSON if may_address_the_person else set())
    assert answer.get("hookSpecificOutput", {}).keys() <= {"hookEventName", "additionalContext"}
    return answer


def call_here(installed_for, payload, cwd="/"):
    """As the hook does, but in this process, and raising what fails. Returns the notes."""
    agent = caller(installed_for, payload)
    with contextlib.chdir(cwd):
        event = import_module(f"hutch_ls.agents.adapters.{agent}").read(payload)
    notes = []
    for folder, calls in (route(agent, event) if event else {}).items():
        results = send(folder, calls, timeout=AGENTS_WAIT)
        notes += results[-1] if calls[-1][0] == "take_notices" else []
    return notes


def turns(root):
    """Each turn's prompt, state, actions' tools and files; `?` follows an uncertain file."""
    with hutch_ls.Workspace(root) as workspace:
        shown = [workspace.show(turn.turn) for turn in workspace.list(all=True).turns]
    assert [turn.failure for turn in shown] == [None] * len(shown)
    return [
        (
            turn.prompt,
            turn.state,
            " ".join(action.tool for action in turn.actions),
            " ".join(sorted(file.path + "?" * file.uncertain for file in turn.files)),
        )
        for turn in shown
    ]


def hutch(folder, *arguments, status=0):
    done = subprocess.run(
        ["hutch", *map(str, arguments), "--json"], cwd=folder, capture_output=True, input=b""
    )
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout)


class Claude:
    """Payloads as Claude Code's documentation gives them."""

    def __init__(self, cwd, session="s1"):
        self.cwd = cwd
        self.session = session
        self.prompts = self.calls = 0

    def payload(self, event, **fields):
        return {
            "session_id": self.session,
            "prompt_id": f"prompt-{self.prompts}",
            "transcript_path": "/nowhere/transcript.jsonl",
            "cwd": str(self.cwd),
            "permission_mode": "default",
            "hook_event_name": event,
            **fields,
        }

    def send(self, event, **fields):
        return call("claude", self.payload(event, **fields))

    def prompt(self, text):
        self.prompts += 1
        answer = self.send("UserPromptSubmit", prompt=text)
        return answer.get("hookSpecificOutput", {}).get("additionalContext")

    def tool(self, name, arguments, files, **fields):
        self.calls += 1
        fields.update(tool_name=name, tool_input=arguments, tool_use_id=f"toolu_{self.calls}")
        self.send("PreToolUse", **fields)
        write(self.cwd, files)
        self.send("PostToolUse", tool_response={}, **fields)

    def write(self, path, content, **fields):
        self.tool("Write", {"file_path": str(self.cwd / path), "content": content}, {path: content}, **fields)

    def shell(self, files):
        self.tool("Bash", {"command": "make"}, files)

    def turn(self, prompt, path, content):
        notes = self.prompt(prompt)
        self.write(path, content)
        self.send("Stop")
        return notes


def gemini_chat(root, transcript, turns, **options):
    """Turns of Gemini CLI, each a prompt and its files. A fork is a new file beside `transcript`."""
    write(transcript.parent, {transcript.name: '{"sessionId": "g1"}\n'})
    common = {"session_id": "g1", "cwd": str(root), "transcript_path": str(transcript)}
    for prompt, files in turns.items():
        call("gemini", {**common, "hook_event_name": "BeforeAgent", "prompt": prompt}, **options)
        write(root, files)
        with open(transcript, "a") as stream:
            for kind in ("user", "gemini"):
                print(json.dumps({"type": kind, "content": [{"text": prompt}]}), file=stream)
        call("gemini", {**common, "hook_event_name": "AfterAgent"}, **options)
