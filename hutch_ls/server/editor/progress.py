"""The engine's progress, as LSP's."""

import threading
import time
import uuid

from lsprotocol import types

from hutch_ls.server.editor.client import Client
from hutch_ls.server.rpc.connection import answer_of

_QUIET_SECONDS = 0.1
_LONG_WORK = 1000


class Progress:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._token: str | None = None
        self._due: float | None = None
        self._lock = threading.Lock()

    def report(self, label: str, done: int, total: int) -> None:
        with self._lock:
            now = time.monotonic()
            if self._due is None:
                self._due = now if total >= _LONG_WORK else now + _QUIET_SECONDS
            if now < self._due or not self._client.can("window.work_done_progress"):
                return
            self._due = now + _QUIET_SECONDS
            message = f"{label}: {done:,}" + (f" of {total:,}" if total else "")
            percentage = min(100, 100 * done // total) if total else None
            if self._token is None:
                self._token = str(uuid.uuid4())
                params = types.WorkDoneProgressCreateParams(token=self._token)
                answer_of(self._client.connection.window_work_done_progress_create(params), _QUIET_SECONDS)
                self._send(
                    types.WorkDoneProgressBegin(title="Hutch", message=message, percentage=percentage or 0)
                )
            else:
                self._send(types.WorkDoneProgressReport(message=message, percentage=percentage))

    def end(self) -> None:
        with self._lock:
            self._send(types.WorkDoneProgressEnd())
            self._token = self._due = None

    def _send(self, value: object) -> None:
        if self._token is not None:
            self._client.connection.progress(types.ProgressParams(self._token, value))
