"""The listening end of the link."""

import json
import os
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from hutch_ls import __version__, places
from hutch_ls.link import registry, transport, wire
from hutch_ls.link.calls import check_calls
from hutch_ls.link.explain import explain
from hutch_ls.link.peers import state_to_json
from hutch_ls.link.worker import Worker
from hutch_ls.model.editors import BufferUpdate, Editors
from hutch_ls.model.errors import HutchError
from hutch_ls.worktree.root import root_for_events

_MAX_CONNECTIONS = 64
_TRANSFER_SECONDS = 10.0


class Listener:
    def __init__(
        self,
        worker_for: Callable[[str], Worker | None],
        editor_at: Callable[[str], Editors] | None = None,
    ) -> None:
        """Both functions take a root. `worker_for` gives None for one whose events belong elsewhere."""
        self._worker_for = worker_for
        self._editor_at = editor_at
        self.card: registry.Card = {
            "name": f"{os.getpid()}-{os.urandom(3).hex()}",
            "pid": os.getpid(),
            "version": __version__,
            "protocol": registry.PROTOCOL,
            "editor": None,
            "roots": [],
            "folders": [],
        }
        self._entrance: transport.Entrance | None = None
        self._connections = 0
        self._changed = threading.Condition()

    def start(self, editor: str | None = None) -> None:
        """Raises `OSError` if there can be no socket or pipe."""
        self.card["editor"] = editor
        make_run_folder()
        self._entrance = transport.Entrance(registry.socket_file(self.card["name"]))
        threading.Thread(target=self._accept, args=(self._entrance,), daemon=True).start()

    def advertise(self, roots: Iterable[str], folders: Iterable[str] = ()) -> None:
        with self._changed:
            card = self.card.copy()
            card["roots"], card["folders"] = sorted(set(roots)), sorted(set(folders))
            if self._entrance is None or card == self.card:
                return
            file = registry.card_file(card["name"])
            with open(os.open(file + ".new", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as stream:
                json.dump(card, stream)
            _replace(file + ".new", file)
            self.card = card

    def close(self) -> None:
        """Greet nobody else, and let those already greeted finish."""
        with self._changed:
            entrance, self._entrance = self._entrance, None
            if entrance is not None:
                registry.remove(self.card["name"])
                entrance.close()
                self._changed.wait_for(lambda: not self._connections, _TRANSFER_SECONDS)

    def _accept(self, entrance: transport.Entrance) -> None:
        while self._entrance is not None:
            try:
                connection = entrance.accept()
            except OSError:
                time.sleep(0.1)  # Closed, or out of descriptors for now.
                continue
            with self._changed:
                self._changed.wait_for(lambda: self._connections < _MAX_CONNECTIONS)
                if self._entrance is None:
                    connection.close()
                    return
                self._connections += 1
            threading.Thread(target=self._serve, args=(connection,), daemon=True).start()

    def _serve(self, connection: transport.Call) -> None:
        try:
            with connection, suppress(OSError):
                deadline = time.monotonic() + _TRANSFER_SECONDS
                with suppress(OSError):  # Whoever brings news has left it and gone.
                    wire.send(connection, wire.pack({"hutch": __version__}), deadline)
                try:
                    reply = wire.pack(
                        {"result": self._answer(wire.receive(connection, deadline), connection)}
                    )
                except (ConnectionError, TimeoutError):
                    return
                except Exception as error:
                    reply = wire.pack(explain(error).to_json())
                wire.send(connection, reply, time.monotonic() + _TRANSFER_SECONDS)
        finally:
            with self._changed:
                self._connections -= 1
                self._changed.notify_all()

    def _answer(self, request: dict[str, Any], connection: transport.Call) -> object:
        match request:
            case {"method": "events", "folder": str(folder), "calls": given}:
                calls = check_calls(given)
                worker = self._worker_for(root_for_events(folder))
                return worker and worker.submit_events(calls, lambda: transport.is_open(connection)).result()
            case {"method": "dirtyPaths", "root": str(root), "conditions": list(conditions)} if (
                root in self.card["roots"]
            ):
                worker = self._worker_for(root)
                return worker and worker.lend_dirty_paths(tuple(conditions))
            case {"root": str(root)} if self._editor_at and os.path.isabs(root) and "\0" not in root:
                return _answer_as_editor(request, self._editor_at(root))
        raise _unknown_request()


def make_run_folder() -> None:
    places.make_private_folder(registry.run_folder())
    os.chmod(registry.run_folder(), 0o700)


def _replace(new: str, file: str) -> None:
    """Windows refuses while a caller is reading the file."""
    for _ in range(100):
        with suppress(PermissionError):
            return os.replace(new, file)
        time.sleep(0.01)
    return os.replace(new, file)


def _answer_as_editor(request: dict[str, Any], editor: Editors) -> object:
    match request:
        case {"method": "collect"}:
            return state_to_json(editor.collect()[0])
        case {"method": "update", "updates": list(updates)}:
            return editor.update("", [_buffer_update(update) for update in updates])
        case {"method": "historyChanged"}:
            editor.history_changed()
        case {"method": "restored", "result": dict(result)}:
            editor.restored(result)
        case _:
            raise _unknown_request()
    return None


def _buffer_update(update: object) -> BufferUpdate:
    match update:
        case {"path": str(path), "expected": str() | None as expected, "text": str() | None as text} if not (
            "\0" in path or {"", ".", ".."} & set(path.split("/"))
        ):
            match update:
                case {"base": str(base)}:
                    return BufferUpdate(path, expected, text, base)
            return BufferUpdate(path, expected, text)
    raise _unknown_request()


def _unknown_request() -> HutchError:
    return HutchError("bad-message", "A message is not a request that Hutch knows.", "Mend its sender.")
