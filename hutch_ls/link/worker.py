"""One workspace's jobs, done one at a time in the order given."""

import queue
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar

from hutch_ls.link.calls import Call
from hutch_ls.link.explain import explain
from hutch_ls.link.guard import Guard
from hutch_ls.link.peers import Peers
from hutch_ls.model.editors import Editors
from hutch_ls.model.errors import HutchError
from hutch_ls.workspace import Workspace
from hutch_ls.worktree import homes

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
    ) -> None:
        self._guard = Guard(editors or Peers(root))
        self.workspace = Workspace(
            root, editors=self._guard, settings=settings, progress=progress, watch=True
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
        return self.submit(lambda: self._guard.make_calls(self.workspace, calls, is_awaited))

    def lend_dirty_paths(self, conditions: object) -> list[str] | None:
        """Not a job, since those before it may be waiting for the lock that the borrower holds."""
        paths = self.workspace.lend_dirty_paths(conditions)
        self.submit(lambda: None)  # It counts as work, so the watcher catches up at the next idle moment.
        return None if paths is None else list(paths)

    def tidy(self) -> None:
        """Upkeep, once for each spell of work."""
        untidy, self._untidy = self._untidy, False
        try:
            if untidy and homes.has_store(str(self.workspace.root)):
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
