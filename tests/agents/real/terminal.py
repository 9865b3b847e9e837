"""A person at a real agent's own terminal interface, in tmux."""

from contextlib import contextmanager
from typing import NamedTuple

from tests.agents.real.rig import SECONDS
from tests.support import eventually


class Interface(NamedTuple):
    command: str
    ready: str
    """Words on its screen, as is `dialog`."""
    dialog: str
    interrupt_key: str = "Escape"


# For a screen reader they draw no animation, which is most of their work.
_INTERFACES = {
    "copilot": Interface("copilot --screen-reader --allow-tool=write", "? help", "Do you want to run", "C-c"),
    "qwen": Interface(
        "qwen --screen-reader --approval-mode auto-edit", "Type your message", "Allow execution"
    ),
    "pi": Interface("pi", "(auto)", "Run it?"),
}


@contextmanager
def at_the_terminal(agent):
    terminal = Terminal(agent)
    terminal.tmux("new-session", "-d", "-x", "200", "-y", "50", terminal.interface.command)
    try:
        terminal.until_shown(terminal.interface.ready)
        yield terminal
    except AssertionError as error:
        error.add_note(terminal.screen())
        raise
    finally:
        terminal.tmux("kill-server")


class Terminal:
    def __init__(self, agent):
        self.agent, self.interface = agent, _INTERFACES[agent.name]

    def tmux(self, *arguments):
        return self.agent.run("tmux", "-S", str(self.agent.home / "tmux"), *arguments)

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def until_shown(self, words):
        eventually(lambda: words in self.screen(), SECONDS)

    def prompt(self, text):
        """Typed keys that come too fast are taken for a paste, in which Enter only starts a line."""
        self.tmux("set-buffer", text, ";", "paste-buffer", "-p")
        self.until_shown(text)
        self.tmux("send-keys", "Enter")

    def dialog(self):
        self.until_shown(self.interface.dialog)

    def answer(self, allow):
        self.tmux("send-keys", "Enter" if allow else "Escape")

    def interrupt(self):
        self.tmux("send-keys", self.interface.interrupt_key)
