"""The headless resident: keeps one workspace's watcher warm for hooks while no editor does."""

import gc
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from hutch_ls import __version__, places
from hutch_ls.link import registry
from hutch_ls.link.listener import Listener
from hutch_ls.link.worker import Worker
from hutch_ls.model.errors import HutchError
from hutch_ls.settings import Settings
from hutch_ls.worktree import homes
from hutch_ls.worktree.lock import file_lock

_LOOK_SECONDS = 2.0
_STORELESS_SECONDS = 30.0


def serve(root: str) -> None:
    with _only_one(root) as is_only:
        if is_only:
            _serve_until_idle(root)


def _serve_until_idle(root: str) -> None:
    gc.set_threshold(50_000)  # A scan makes many objects and no cycles.
    stopped = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopped.set())
    worker = Worker(root)
    listener = Listener(lambda asked: worker if asked == root else None)
    with closing(worker), closing(listener):
        listener.start()
        listener.advertise([root])
        identity = homes.identity_of(root)
        while not stopped.wait(_LOOK_SECONDS):
            try:
                if not identity or homes.identity_of(root) != identity:
                    return
                os.stat(registry.card_file(listener.card["name"]))
                limit = 60 * worker.workspace.settings.resident_idle_minutes
            except OSError:
                return
            except HutchError:
                limit = 60 * Settings().resident_idle_minutes
            if not homes.has_store(root):
                limit = _STORELESS_SECONDS
            idle_since = worker.idle_since
            if limit and idle_since is not None and time.monotonic() - idle_since > limit:
                worker.tidy()
                return


@contextmanager
def _only_one(root: str) -> Iterator[bool]:
    """Each release has its own lock: after an upgrade, the old resident gets no more work and idles out."""
    places.make_private_folder(registry.run_folder())
    file = os.path.join(registry.run_folder(), f"{places.workspace_key(root)}-{__version__}.lock")
    with file_lock(file, 0) as is_only:
        try:
            yield is_only
        finally:
            if is_only:
                with suppress(OSError):
                    os.unlink(file)
