"""One workspace's jobs, done one at a time in the order given."""

import queue
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar

from hutch_ls import places
from hutch_ls.editors import BufferUpdate, Editors, EditorState
from hutch_ls.errors import HutchError
from hutch_ls.link.events import Call
from hutch_ls.link.failures import explain
from hutch_ls.link.peers import Peers
from hutch_ls.recorded import to_json
from hutch_ls.workspace import Workspace

_T = TypeVar("_T")
_TIDY_AFTER_SECONDS = 30.0


class Worker:
    def __init__(
        self,
        root: str,
        *,
        editors: Editors | None = None,
        settings: Mapping[str, object] | None = None,
        progress: Callable[[str, int, int], None] | None = None,
        after_job: Callable[[], None] = lambda: None,
        watch: bool = True,
    ) -> None:
        self._guard = _Guard(editors or Peers(root))
        self.workspace = Workspace(
            root, editors=self._guard, settings=settings, progress=progress, watch=watch
        )
        self.idle_since: float | None = time.monotonic()
        """None while it is at a job."""
        self._after_job = after_job
        self._untidy = self._closed = False
        self._closing = threading.Lock()
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def submit(self, job: Callable[[], _T]) -> Future[_T]:
        """The future fails only with a `HutchError`, and cannot be cancelled."""
        future: Future[_T] = Future()
        future.set_running_or_notify_cancel()
        with self._closing:
            if self._closed:
                raise HutchError("closed", "The workspace has just been closed.", "Try again.")
            self._jobs.put((job, future))
        return future

    def submit_events(self, calls: Sequence[Call], is_awaited: Callable[[], bool]) -> Future[list[Any]]:
        """An event whose sender has given up is dropped: the agent has gone on, and it would come late."""

        def apply() -> list[Any]:
            self._guard.is_awaited = is_awaited
            try:
                results = []
                for method, arguments in calls:
                    self._guard.check()
                    results.append(to_json(getattr(self.workspace, method)(**arguments)))
                return results
            finally:
                self._guard.is_awaited = None

        return self.submit(apply)

    def tidy(self) -> None:
        """Upkeep, once for each spell of work."""
        untidy, self._untidy = self._untidy, False
        try:
            if untidy and places.has_store(str(self.workspace.root)):
                self._do(self.workspace.tidy)
        except Exception as error:
            explain(error)

    def close(self, timeout: float | None = None) -> None:
        """Finish the jobs already given, then close the workspace."""
        with self._closing:
            self._closed = True
            self._jobs.put(None)
        self._thread.join(timeout)

    def _work(self) -> None:
        while item := self._next():
            job, future = item
            self.idle_since, self._untidy = None, True
            try:
                future.set_result(self._do(job))
            except Exception as error:
                future.set_exception(explain(error))
            self.idle_since = time.monotonic()
            del item, job, future  # They may hold whole files, for as long as this thread sleeps.
        self.workspace.close()

    def _do(self, job: Callable[[], _T]) -> _T:
        try:
            return job()
        finally:
            self._after_job()

    def _next(self) -> tuple[Callable[[], Any], Future[Any]] | None:
        try:
            return self._jobs.get(timeout=_TIDY_AFTER_SECONDS)
        except queue.Empty:
            self.tidy()
            return self._jobs.get()


class _Guard:
    """Checks on the sender again under the workspace's lock, from when no later event can overtake."""

    def __init__(self, editors: Editors) -> None:
        self._editors = editors
        self.is_awaited: Callable[[], bool] | None = None

    def check(self) -> None:
        if self.is_awaited and not self.is_awaited():
            raise HutchError("timeout", "The event's sender stopped waiting for it.", "Run `hutch doctor`.")

    def collect(self) -> list[EditorState]:
        self.check()
        return self._editors.collect()

    def update(self, editor: str, updates: Sequence[BufferUpdate]) -> dict[str, str]:
        return self._editors.update(editor, updates)

    def history_changed(self) -> None:
        self._editors.history_changed()

    def restored(self, result: dict[str, object]) -> None:
        self._editors.restored(result)
