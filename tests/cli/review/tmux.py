"""A program in a tmux server of its own."""

import subprocess
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from tests.support import eventually

PATIENCE = 60
_NUMBERS = count()


class Tmux:
    def __init__(self):
        # A socket's path must be short, and that of a server which is still ending cannot be used again.
        self._socket = f"tmux-{next(_NUMBERS)}"

    def __call__(self, *arguments):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self._socket, *map(str, arguments)]
        return subprocess.run(command, cwd=Path.home(), check=True, capture_output=True, text=True).stdout

    def press(self, *keys):
        self("send-keys", *keys)

    def screen(self, *flags):
        return self("capture-pane", "-p", *flags)

    def sees(self, *texts):
        try:
            return eventually(
                lambda: (screen := self.screen()) and all(text in screen for text in texts) and screen,
                PATIENCE,
            )
        except AssertionError as error:
            error.add_note(f"{texts} not in:\n{self.screen()}")
            raise


@contextmanager
def in_tmux(folder, command, size=(80, 24), background="default"):
    """tmux answers a program's question about the background with that of the window's style."""
    tmux = Tmux()
    tmux(
        *("start-server", ";", "set", "-g", "window-style", f"bg={background}", ";"),
        *("set", "-g", "status", "off", ";", "set", "-g", "default-terminal", "tmux-256color", ";"),
        *("new-session", "-d", "-c", folder, "-x", size[0], "-y", size[1], "sh", "-c", command),
    )
    try:
        yield tmux
    finally:
        tmux("kill-server")
