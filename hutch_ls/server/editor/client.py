"""The editor at the other end: what it can do, and ways to speak to its person."""

import os
import time
from collections.abc import Sequence
from concurrent.futures import CancelledError, Future
from functools import lru_cache
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcMethodNotFound

from hutch_ls.model.errors import HutchError
from hutch_ls.server.rpc.connection import Connection
from hutch_ls.text.printable import printable

_REPEAT_SECONDS = 60.0


class CannotAskError(Exception):
    """The editor has no way to put a question, as in Helix."""


class Client:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.name = "an editor"
        self.has_plugin = False
        self.capabilities = types.ClientCapabilities()
        self.unanswered: Future[Any] | None = None
        """A request for buffers that ran out of time."""
        self.proposal: tuple[object, float] | None = None
        """Where it cannot ask: the restore last described to the person, and when."""
        self._complaints: dict[str, float] = {}

    @property
    def id(self) -> str:
        return f"{self.name} ({os.getpid()})"

    @property
    def is_suspended(self) -> bool:
        return self.unanswered is not None and not self.unanswered.done()

    @property
    def keeps_warnings(self) -> bool:
        """Whether its plugin obeys `behind` in an update."""
        declared = self.capabilities.experimental
        return isinstance(declared, dict) and declared.get("hutchBehind") is True

    def can(self, capability: str) -> bool:
        """Takes a dotted name, such as `window.work_done_progress`."""
        found: object = self.capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return bool(found)

    def show(self, message: str, level: types.MessageType = types.MessageType.Info) -> None:
        params = types.ShowMessageParams(type=level, message=inert(f"Hutch: {message}"))
        self.connection.window_show_message(params)

    def complain(self, message: str) -> None:
        """Show an error, but not the same one at every tool call."""
        now = time.monotonic()
        recent = {text: at for text, at in list(self._complaints.items())[-20:] if now - at < _REPEAT_SECONDS}
        self._complaints = {message: now, **recent}
        if message not in recent:
            self.show(message, types.MessageType.Error)

    def complain_of(self, error: HutchError) -> None:
        self.complain(f"{error.message} {error.hint}".strip())

    def choose(self, question: str, choices: Sequence[str]) -> str | None:
        """Waits for as long as the person takes. None if they pick nothing."""
        titles = {inert(choice): choice for choice in choices}
        params = types.ShowMessageRequestParams(
            type=types.MessageType.Warning,
            message=inert(question),
            actions=[types.MessageActionItem(title=title) for title in titles],
        )
        try:
            answer: object = self.connection.window_show_message_request(params).result()
        except JsonRpcMethodNotFound:
            raise CannotAskError from None
        except (CancelledError, JsonRpcException):
            return None
        match answer:
            case {"title": str(title)}:
                return titles.get(title)
        return None


@lru_cache(maxsize=256)
def inert(text: str) -> str:
    """One line in which VS Code finds neither an `$(icon)` nor a `[link](command:…)`."""
    return printable(text).replace("$(", "$\u200a(").replace("](", "]\u200a(")
