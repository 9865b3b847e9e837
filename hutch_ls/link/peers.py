"""The editors that other processes serve, as the engine's `Editors`."""

import binascii
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Any

from hutch_ls.link import registry, transport, wire
from hutch_ls.model.editors import Buffer, BufferUpdate, EditorState, Save
from hutch_ls.model.errors import HutchError

_COLLECT_SECONDS = 4.0
_UPDATE_SECONDS = 60.0
_NO_ANSWER = (OSError, HutchError, KeyError, TypeError, ValueError)


class Peers:
    def __init__(self, root: str, without: str | None = None) -> None:
        """`without` names this process's own listener."""
        self.root = root
        self._without = without

    def collect(self) -> list[EditorState]:
        cards = self._cards()
        states = {card["name"]: EditorState(editor_id(card), reachable=False) for card in cards}
        asked: dict[str, transport.Call] = {}
        with ExitStack() as stack:
            # All are rung before any is waited for, so that stopped ones cost one wait between them.
            rung = {}
            for card in cards:
                with suppress(OSError):
                    if (connection := registry.dial(card)) is None:
                        del states[card["name"]]
                    else:
                        stack.enter_context(connection)
                        if card["protocol"] == registry.PROTOCOL:
                            rung[card["name"]] = connection
            started = time.monotonic()
            for name, connection in rung.items():
                with suppress(*_NO_ANSWER):
                    wire.receive(connection, started + registry.GREETING_SECONDS)
                    wire.send(connection, self._request("collect"), started + _COLLECT_SECONDS)
                    asked[name] = connection
            for name, connection in asked.items():
                with suppress(*_NO_ANSWER):
                    reply = wire.receive(connection, started + _COLLECT_SECONDS)
                    states[name] = _state_from_json(wire.result_of(reply))
        return list(states.values())

    def update(self, editor: str, updates: Sequence[BufferUpdate]) -> dict[str, str]:
        card = next((card for card in self._cards() if editor_id(card) == editor), None)
        with suppress(*_NO_ANSWER):
            if card is None or (connection := registry.dial(card)) is None:
                return {update.path: "its editor has closed" for update in updates if update.text is not None}
            with connection:
                request = self._request("update", updates=[vars(update) for update in updates])
                return dict(ask(connection, request, _UPDATE_SECONDS))
        return {update.path: "its editor did not answer" for update in updates}

    def history_changed(self) -> None:
        self._tell("historyChanged")

    def restored(self, result: dict[str, object]) -> None:
        self._tell("restored", result=result)

    def _tell(self, method: str, **params: object) -> None:
        """News does no harm if it comes late, so it waits for neither greeting nor reply."""
        deadline = time.monotonic() + registry.GREETING_SECONDS
        for card in self._cards():
            with suppress(OSError, HutchError):
                if card["protocol"] == registry.PROTOCOL and (connection := registry.dial(card)):
                    with connection:
                        wire.send(connection, self._request(method, **params), deadline)

    def _request(self, method: str, **params: object) -> bytes:
        return wire.pack({"method": method, "root": self.root, **params})

    def _cards(self) -> "list[registry.Card]":
        others = registry.cards(self._without)
        return [card for card in others if card["editor"] and registry.concerns(card, self.root)]


def ask(connection: transport.Call, request: bytes, seconds: float) -> Any:
    """Wait to be greeted, make the request, and return its result."""
    started = time.monotonic()
    wire.receive(connection, started + registry.GREETING_SECONDS)
    wire.send(connection, request, started + seconds)
    return wire.result_of(wire.receive(connection, started + seconds))


def editor_id(card: "registry.Card") -> str:
    return f"{card['editor']} ({card['pid']})"


def state_to_json(state: EditorState) -> dict[str, Any]:
    saves = [
        {**vars(save), "data": binascii.b2a_base64(save.data, newline=False).decode()} for save in state.saves
    ]
    return {**vars(state), "buffers": list(map(vars, state.buffers)), "saves": saves}


def _state_from_json(state: dict[str, Any]) -> EditorState:
    buffers = [Buffer(each["path"], each["text"], each["loaded"]) for each in state["buffers"]]
    saves = [*map(_save_from_json, state["saves"])]
    return EditorState(state["editor"], buffers, saves, state["reachable"], state.get("unrecordable", []))


def _save_from_json(save: dict[str, Any]) -> Save:
    """An older server sends neither times nor an id."""
    added = {name: save[name] for name in ("loaded_at", "written_at", "id") if name in save}
    return Save(save["path"], binascii.a2b_base64(save["data"]), save["loaded"], **added)
