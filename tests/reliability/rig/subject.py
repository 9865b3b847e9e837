"""Runs `Workspace` methods in other processes, which ask before each of their changes to the disk.

Starting Python for every trial would take too long, so one process with the shim forks a child for each.
"""

import importlib
import json
import os
import socket
import struct
import subprocess
import sys
import traceback
from pathlib import Path
from typing import NamedTuple

from hutch_ls import HutchError, Workspace
from hutch_ls.model.as_json import to_json

GO, DIE = 0, -1
CHECKOUT = Path(__file__).parents[3]


class Call(NamedTuple):
    method: str
    arguments: tuple = ()
    options: dict | None = None
    settings: dict | None = None

    def on(self, root):
        with Workspace(root, settings=self.settings) as workspace:
            return self.through(workspace)

    def through(self, workspace):
        return getattr(workspace, self.method)(*self.arguments, **self.options or {})


class Step(NamedTuple):
    number: int
    call: str
    path: str


class Ending(NamedTuple):
    steps: list
    answer: dict | None
    """`{"result": ...}` or `{"error": ...}`; None if it died first."""

    @property
    def acknowledged(self):
        return "result" in (self.answer or {})


class Subject:
    def __init__(self, folder):
        library = folder / "shim.so"
        source = Path(__file__).with_name("shim.c")
        subprocess.run(
            ["cc", "-shared", "-fPIC", "-o", library, source, "-ldl"], env={"PATH": os.defpath}, check=True
        )
        self._channel, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._channel.settimeout(60)
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "tests.reliability.rig.subject"],
                cwd=CHECKOUT,
                env={"LD_PRELOAD": str(library), "SHIM_CHANNEL": str(theirs.fileno()), "HOME": str(folder)},
                pass_fds=[theirs.fileno()],
            )

    def close(self):
        self._channel.close()
        self._process.wait(30)

    def run(self, base, root, call, decide=lambda step: GO, on_answer=lambda: None):
        """`decide` answers each step under `base` with `GO`, `DIE` or an errno, while the process waits."""
        environment = {**os.environ, "SHIM_UNDER": str(base)}
        self._channel.send(json.dumps([environment, str(root), call]).encode())
        steps, answer, verdict = [], None, GO
        try:
            while (message := self._receive())[0] != "exit":
                if message[0] == "answer":
                    answer = json.loads(message[1])
                    on_answer()
                else:
                    steps.append(Step(len(steps), message[0], os.path.relpath(message[1], base)))
                    verdict = DIE
                    try:
                        verdict = decide(steps[-1])
                    finally:
                        self._channel.send(struct.pack("i", verdict))
        except BaseException:
            while (kind := self._receive()[0]) != "exit":
                if kind != "answer":
                    self._channel.send(struct.pack("i", DIE))
            raise
        assert int(message[1]) == (-9 if verdict == DIE else 0), "it raised something other than HutchError"
        return Ending(steps, answer)

    def _receive(self):
        return os.fsdecode(self._channel.recv(1 << 16)).split(" ", 1)


def import_engine():
    """Does now the imports that Hutch puts off until they are needed."""
    for name in ("diff_match_patch", "rapidfuzz.distance", "hutch_ls.worktree.watch.inotify"):
        importlib.import_module(name)


def _serve():
    import_engine()
    channel = socket.socket(fileno=int(os.environ["SHIM_CHANNEL"]))
    while order := channel.recv(1 << 16):
        if child := os.fork():
            channel.send(b"exit %d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
            continue
        try:
            _obey(channel, *json.loads(order))
            os._exit(0)
        finally:
            traceback.print_exc()
            os._exit(1)


def _obey(channel, environment, root, fields):
    os.environ.update(environment)
    call = Call(*fields)
    with Workspace(root, settings=call.settings) as workspace:
        try:
            answer = {"result": to_json(call.through(workspace))}
        except HutchError as error:
            answer = error.to_json()
        channel.send(b"answer " + json.dumps(answer).encode())


if __name__ == "__main__":
    _serve()
