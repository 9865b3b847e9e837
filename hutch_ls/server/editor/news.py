"""Telling the client that history has changed, and the person that a checkpoint has failed."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from hutch_ls.link.explain import explain
from hutch_ls.model.checkpoints import Failure
from hutch_ls.model.errors import HutchError
from hutch_ls.server.editor.client import Client

_GATHER_SECONDS = 0.05
_MAX_BACKLOG = 1000


class News:
    def __init__(
        self,
        client: Client,
        uri: Callable[[str], str],
        failures_at: Callable[[str], list[Failure]],
        missed_at: Callable[[str], set[tuple[str, int]]],
    ) -> None:
        self._client = client
        self._uri = uri
        self._failures_at = failures_at
        self._missed_at = missed_at
        self._told_missed: dict[str, set[tuple[str, int]]] = {}
        self._started = datetime.now(UTC)
        self._told_until: dict[str, datetime] = {}
        self._changed_roots: set[str] = set()
        self._refreshing: Future[Any] | None = None
        self._refresh_is_owed = False
        self._due = threading.Event()
        threading.Thread(target=self._follow_up, daemon=True).start()

    def history_changed(self, root: str) -> None:
        self._changed_roots.add(root)
        self.lenses_changed()

    def lenses_changed(self) -> None:
        self._refresh_is_owed = True
        self._due.set()

    def checkpoint_failed(self, message: str) -> None:
        self._client.complain(f"A checkpoint failed. {message}")

    def _follow_up(self) -> None:
        """Off the checkpoint's path, and once for a burst."""
        while self._due.wait():
            time.sleep(_GATHER_SECONDS)
            self._due.clear()
            try:
                self._refresh_lenses()
                while self._changed_roots:
                    self._tell_of_change(self._changed_roots.pop())
            except Exception as error:
                explain(error)

    def _refresh_lenses(self) -> None:
        is_waiting = self._refreshing and not self._refreshing.done()
        if (
            self._refresh_is_owed
            and not is_waiting
            and self._client.can("workspace.code_lens.refresh_support")
        ):
            self._refresh_is_owed = False
            self._refreshing = self._client.connection.workspace_code_lens_refresh(None)
            self._refreshing.add_done_callback(lambda _: self._due.set())

    def _tell_of_change(self, root: str) -> None:
        if self._client.connection.outbox.backlog < _MAX_BACKLOG:
            self._client.connection.protocol.notify("hutch/didChangeHistory", {"workspace": self._uri(root)})
        with suppress(HutchError):  # Whoever met it has said so.
            self._tell_of_failures(root)
            if self._client.has_plugin:
                self._offer_merges(root)

    def _offer_merges(self, root: str) -> None:
        """Once for each file and turn. Other editors have the code lens and the code action."""
        told, self._told_missed[root] = self._told_missed.get(root, set()), self._missed_at(root)
        for path, turn in sorted(self._told_missed[root] - told):
            message = f"Turn {turn} changed {path} under your unsaved text."
            params = {"workspace": self._uri(root), "path": path, "turn": turn, "message": message}
            self._client.connection.protocol.notify("hutch/unsavedBehind", params)

    def _tell_of_failures(self, root: str) -> None:
        since = self._told_until.get(root, self._started)
        if failures := [failure for failure in self._failures_at(root) if failure.at > since]:
            newest = max(failures, key=lambda failure: failure.at)
            self._told_until[root] = newest.at
            self.checkpoint_failed(newest.message)
