"""A real agent, in a network namespace that holds only the scripted model."""

import json
import os
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.agents.hooks import turns
from tests.agents.real.fake_model import PORT
from tests.support import eventually, write

PROGRAMS = Path(__file__).parents[3] / ".tools" / "agents" / "bin"
URL = f"http://127.0.0.1:{PORT}"
SECONDS = 180
LINES = "one\nmiddle\ntwo\nmiddle\nthree\n"


class Network:
    """Loopback alone, with the model listening on it."""

    def __init__(self, folder):
        self.folder = folder
        is_root = os.geteuid() == 0
        serve = shlex.join([sys.executable, str(Path(__file__).with_name("fake_model.py")), str(folder)])
        command = ["unshare", "-n" if is_root else "-rn", "sh", "-c", f"ip link set lo up && exec {serve}"]
        self.model = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert self.model.stdout.readline() == "ready\n", "cannot make a network namespace"
        user = [] if is_root else ["-U", "--preserve-credentials"]
        self.enter = ["nsenter", "-t", str(self.model.pid), "-n", *user]

    def close(self):
        self.model.kill()
        self.model.communicate()


class RealAgent:
    messages_key = "messages"
    command_sign = "/"

    def __init__(self, network, root):
        assert (PROGRAMS / self.name).exists(), "install the agents first: bash .ci/agents install"
        self.network = network
        self.root = root
        self.home = Path(os.environ["HOME"])
        self.env = {**os.environ, **self.variables, "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
        write(self.home, self.settings())

    @contextmanager
    def started(self, command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE):
        """The command in a process group of its own, of which nothing outlives the block."""
        process = subprocess.Popen(
            [*self.network.enter, *command],
            cwd=self.root,
            env={**self.env, "PWD": str(self.root)},
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
            start_new_session=True,
        )
        with process:
            try:
                yield process
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    def run(self, *command):
        with self.started(command) as process:
            output, errors = process.communicate(timeout=SECONDS)
        assert process.returncode == 0, output + errors
        return output

    def install(self, *options, program="hutch"):
        self.run(str(program), "install", self.name, *options)

    def diagnosis(self):
        return next(each for each in self.hutch("doctor")["agents"] if each["name"] == self.name)

    def hutch(self, *arguments):
        return json.loads(self.run("hutch", *arguments, "--json"))

    def transcripts(self):
        found = {file: file.read_bytes() for file in self.home.glob(self.transcript_files)}
        assert found
        return found

    def conversation(self, request):
        """Without the tools and the instructions."""
        return json.dumps(json.loads(request)[self.messages_key])

    def mcp(self, tool, **arguments):
        return {"name": self.mcp_name.format(tool), "input": arguments}

    def requests(self):
        """Those since the script was set."""
        return (self.network.folder / "requests.jsonl").read_text().splitlines()

    def script(self, *calls):
        write(self.network.folder, {"script.new": json.dumps(calls), "requests.jsonl": ""})
        (self.network.folder / "script.new").replace(self.network.folder / "script.json")

    def turn(self, prompt, *calls, resume=None):
        """Run one prompt where the interactive command `resume` would. Returns the model's first request."""
        self.script(*calls)
        self.run(*self.command(prompt, shlex.split(resume or self.name)[1:]))
        requests = self.requests()
        assert len(requests) == len(calls) + 1
        return requests[0]


def run_by(*kinds):
    return pytest.mark.parametrize("agent", kinds, indirect=True, ids=lambda kind: kind.name)


def contents(root):
    return {file.name: file.read_text() for file in root.iterdir() if file.is_file()}


def until_turns(root, *states):
    eventually(lambda: [state for _, state, _, _ in turns(root)] == list(states), SECONDS)
