"""A hook's events when no resident takes them."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from typing import Any

from hutch_ls import places
from hutch_ls.link import transport
from hutch_ls.link.calls import check_calls
from hutch_ls.link.explain import explain
from hutch_ls.link.guard import Guard
from hutch_ls.link.peers import Peers
from hutch_ls.model.errors import HutchError
from hutch_ls.recorder import Recorder
from hutch_ls.worktree import homes
from hutch_ls.worktree.root import is_forbidden_root, root_for_events


def work_alone(folder: str, given: object, deadline: float) -> list[Any]:
    calls = check_calls(given)
    root = root_for_events(folder)
    if homes.has_store(root) or any(method.startswith("begin_") for method, _ in calls):
        _start_resident(root)

    def in_time() -> bool:
        return time.monotonic() < deadline

    too_late = HutchError(
        "timeout", "The checkpoint took too long.", "Run `hutch init` once in a large project."
    )

    def stop_if_late(*_: object) -> None:
        if not in_time():
            raise too_late

    outcome: list[Any] | HutchError = too_late

    def work() -> None:
        nonlocal outcome
        guard = Guard(Peers(root))
        try:
            with Recorder(root, editors=guard, progress=stop_if_late) as workspace:
                outcome = guard.make_calls(workspace, calls, in_time)
        except Exception as error:
            outcome = explain(error)

    # A thread, so that the deadline holds even while the lock or the disk does not answer.
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    thread.join(max(deadline - time.monotonic(), 0))
    if isinstance(outcome, HutchError):
        raise outcome
    return outcome


def _start_resident(root: str) -> None:
    if os.environ.get("HUTCH_RESIDENT") == "0" or not transport.available() or is_forbidden_root(root):
        return
    if not os.path.isdir(root):
        return
    moved_home = {"HUTCH_HOME": places.data_folder()} if os.environ.get("HUTCH_HOME") else {}
    # Neither the workspace nor the current folder may be a place to import from.
    start = partial(
        subprocess.Popen,
        [sys.executable, "-P", "-m", "hutch_ls.link", root],
        cwd="/",
        env={**os.environ, **moved_home},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    with suppress(OSError, subprocess.TimeoutExpired):
        if sys.platform == "win32":
            apart = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
            try:  # An agent may end its hook's whole job, and may not let a process leave that.
                start(creationflags=apart | subprocess.CREATE_BREAKAWAY_FROM_JOB)
            except PermissionError:
                start(creationflags=apart)
        else:
            start(start_new_session=True).wait(2)  # It forks at once.
