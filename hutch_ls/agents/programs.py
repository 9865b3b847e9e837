"""Run an agent's own program for a bounded time."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from hutch_ls.model.errors import HutchError
from hutch_ls.worktree.programs import find_program

SECONDS = 60


@contextmanager
def running(command: Sequence[str], folder: str, env: Mapping[str, str]) -> Iterator[subprocess.Popen[str]]:
    """The process and its children end with the block, or after `SECONDS`, which closes its output."""
    program = find_program(command[0])
    if program is None:
        raise HutchError("agent-failed", f"`{command[0]}` is not on the PATH")
    process = subprocess.Popen(
        [program, *command[1:]],
        cwd=folder,
        env={**os.environ, "PWD": folder, **env},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    )
    timer = threading.Timer(SECONDS, _kill, [process])
    timer.start()
    try:
        with process:
            try:
                yield process
            finally:
                timer.cancel()
                _kill(process)
    except BrokenPipeError:
        raise HutchError("agent-failed", f"`{command[0]}` stopped without answering") from None


def _kill(process: subprocess.Popen[str]) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
        else:
            os.killpg(process.pid, signal.SIGKILL)
