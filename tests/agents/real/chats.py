"""A person at a real agent's server, who queues prompts and answers its permission dialogs."""

import itertools
import json
import subprocess
import sys
import threading
from contextlib import contextmanager

from tests.agents.real.rig import SECONDS
from tests.support import eventually

_FETCH = """
import sys, urllib.request
headers = {"Content-Type": "application/json"}
request = urllib.request.Request(sys.argv[1], sys.argv[2].encode() or None, headers)
print(urllib.request.urlopen(request).read().decode())
"""


@contextmanager
def chatting(agent):
    kind = {"codex": CodexChat, "opencode": OpencodeChat}[agent.name]
    with agent.started(kind.command, subprocess.PIPE, subprocess.DEVNULL) as server:
        yield kind(agent, server)


class CodexChat:
    command = ("codex", "app-server")

    def __init__(self, agent, server):
        self.server, self.heard, self.ids = server, [], itertools.count(1000)
        threading.Thread(
            target=lambda: self.heard.extend(map(json.loads, server.stdout)), daemon=True
        ).start()
        self.request("initialize", clientInfo={"name": "test", "version": "1"})
        self.send(method="initialized")
        self.thread = self.request("thread/start", approvalPolicy="on-request")["thread"]["id"]

    def send(self, **message):
        print(json.dumps(message), file=self.server.stdin, flush=True)

    def take(self, fits):
        message = eventually(lambda: next(filter(fits, list(self.heard)), None), SECONDS)
        self.heard.remove(message)
        return message

    def request(self, method, **params):
        self.send(id=(id := next(self.ids)), method=method, params=params)
        return self.take(lambda message: message.get("id") == id)["result"]

    def guarded(self, command):
        arguments = {"cmd": command, "sandbox_permissions": "require_escalated", "justification": "A test"}
        return {"name": "exec_command", "input": arguments}

    def prompt(self, text):
        started = self.request("turn/start", threadId=self.thread, input=[{"type": "text", "text": text}])
        self.turn = started["turn"]["id"]

    def queue(self, text):
        typed = [{"type": "text", "text": text}]
        self.request("turn/steer", threadId=self.thread, expectedTurnId=self.turn, input=typed)

    def dialog(self):
        return self.take(lambda message: message.get("method", "").endswith("requestApproval"))["id"]

    def answer(self, dialog, allow):
        self.send(id=dialog, result={"decision": "accept" if allow else "decline"})


class OpencodeChat:
    command = ("opencode", "serve", "--port", "4096")

    def __init__(self, agent, server):
        self.agent = agent
        assert any("listening" in line for line in server.stdout)
        self.session = self.request("/session", {})["id"]

    def request(self, path, body=None):
        data = "" if body is None else json.dumps(body)
        answer = self.agent.run(sys.executable, "-c", _FETCH, f"http://127.0.0.1:4096{path}", data)
        return json.loads(answer.strip() or "null")

    def guarded(self, command):
        return self.agent.shell(f"uname && {command}")

    def prompt(self, text):
        self.request(f"/session/{self.session}/prompt_async", {"parts": [{"type": "text", "text": text}]})

    queue = prompt

    def dialog(self):
        return eventually(lambda: self.request("/permission"), SECONDS)[0]["id"]

    def answer(self, dialog, allow):
        self.request(f"/permission/{dialog}/reply", {"reply": "once" if allow else "reject"})

    def abort(self):
        self.request(f"/session/{self.session}/abort", {})

    def undo(self):
        """What its own /undo does."""
        messages = [message["info"] for message in self.request(f"/session/{self.session}/message")]
        last_prompt = [message for message in messages if message["role"] == "user"][-1]
        self.request(f"/session/{self.session}/revert", {"messageID": last_prompt["id"]})
