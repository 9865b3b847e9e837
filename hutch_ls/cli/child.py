"""Running a command as if nothing stood between it and its caller.

The command shares this process's group, so the terminal sends it Ctrl-C and the quit key by itself.
Those are not passed on again: agents take a second Ctrl-C to mean "exit".
"""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

if sys.platform == "win32":
    _KEYS = {signal.SIGINT, signal.SIGBREAK}
    _RELAYED = {*_KEYS, signal.SIGTERM}
else:
    import resource

    _KEYS = {signal.SIGINT, signal.SIGQUIT}
    _RELAYED = {*_KEYS, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2}


class Child:
    """While entered, signals that would end this process go to the command instead."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._early: list[int] = []
        self._handlers: dict[int, Any] = {}

    def __enter__(self) -> "Child":
        for number in _RELAYED:
            # What the caller ignores (nohup does), the command must inherit as ignored.
            if signal.getsignal(number) is not signal.SIG_IGN:
                self._handlers[number] = signal.signal(number, self._relay)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def run(self, program: str, command: Sequence[str]) -> int:
        """The exit status, or minus the signal that killed it."""
        self._process = process = subprocess.Popen(command, executable=program, close_fds=False)
        for number in self._early:
            process.send_signal(number)
        if sys.platform == "linux":
            _relay_keys_from_processes(process)
        return process.wait()

    def _relay(self, number: int, _: object) -> None:
        typed = number in _KEYS and (sys.platform == "win32" or os.isatty(0))
        if self._process is None:
            self._early.append(number)
        elif not typed:
            self._process.send_signal(number)


if sys.platform == "linux":

    def _relay_keys_from_processes(process: subprocess.Popen[bytes]) -> None:
        """Linux names a signal's sender, so `kill -INT` can be told from Ctrl-C even at a terminal."""
        awaited = {*_KEYS, signal.SIGCHLD}
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
        try:
            while process.poll() is None:
                # The time-out covers a SIGCHLD that another thread took.
                sent = signal.sigtimedwait(awaited, 1)
                if sent and sent.si_signo in _KEYS and sent.si_pid:
                    process.send_signal(sent.si_signo)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def exit_like(status: int) -> int:
    """Die of the signal that killed the command, so that a shell loop stops as it would have."""
    if status < 0 and sys.platform != "win32":
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    return status if status >= 0 else 128 - status
