"""A person at a real agent's own terminal interface, in tmux."""

from contextlib import contextmanager, suppress
from typing import NamedTuple

from tests.agents.real.rig import SECONDS
from tests.support import eventually

_SECONDS_TO_TAKE_A_KEY = 10


class Interface(NamedTuple):
    command: str
    ready: str
    """Words on its screen, as is `dialog`."""
    dialog: str
    interrupt_key: str = "Escape"
    before_unsent: str = ""
    """What stands before a prompt that is not yet sent, if it drops an Enter while it cancels a turn."""


# For a screen reader they draw no animation, which is most of their work.
_INTERFACES = {
    "copilot": Interface(
        "copilot --screen-reader --allow-tool=write",
        "? help",
        "Do you want to run",
        "C-c",
        "Prompt Indicator",
    ),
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
        for _ in range(SECONDS // _SECONDS_TO_TAKE_A_KEY):
            self.tmux("send-keys", "Enter")
            with suppress(AssertionError):
                eventually(lambda: not self._holds_unsent(text), _SECONDS_TO_TAKE_A_KEY)
                return

    def _holds_unsent(self, text):
        return self.interface.before_unsent and self.interface.before_unsent + text in self.screen()

    def dialog(self):
        self.until_shown(self.interface.dialog)

    def answer(self, allow):
        self.tmux("send-keys", "Enter" if allow else "Escape")

    def interrupt(self):
        self.tmux("send-keys", self.interface.interrupt_key)
