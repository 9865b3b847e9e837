"""Lists a large tree's known folders on several cores, ahead of a scan.

The helpers are processes, since threads would hand the interpreter's lock back and forth at every `lstat`.
They only read. A scan lists for itself whatever a survey lacks or shows changed.
"""

import marshal
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from hutch_ls.worktree import system
from hutch_ls.worktree.listing import Listing, listing_of

_MIN_SHARE = 1000
"""Fewer folders than this do not pay for a process."""
_MAX_SHARES = 4
_PATIENCE_PER_FOLDER = 0.001
"""In seconds, and about ten times what a listing takes. After that the scan goes on alone."""
_START = b"\0listings\0"
"""A `sitecustomize` may have printed before this."""

_Outline = tuple[Any, ...]
"""A listing without its statuses, as `marshal` can carry it. Empty for a folder that cannot be listed."""


def survey(prefix: str, folders: list[str]) -> dict[str, Listing]:
    """Empty where it would not pay. `prefix` makes a folder's path absolute."""
    count = min(_MAX_SHARES, system.usable_cores(), len(folders) // _MIN_SHARE)
    # In a program that embeds Python, the executable is that program.
    if count < 2 or not os.path.basename(sys.executable or "").lower().startswith("python"):
        return {}
    own, *others = (folders[start::count] for start in range(count))
    deadline = time.monotonic() + len(own) * _PATIENCE_PER_FOLDER
    found: dict[str, Listing] = {}

    def take(share: list[str], outlines: Iterable[_Outline]) -> None:
        for folder, outline in zip(share, outlines, strict=False):
            if time.monotonic() > deadline:
                break
            if outline:
                found[folder] = Listing(*outline)

    # Its own share too is listed in a thread: a folder that is ignored by now may be on a dead mount.
    jobs = [(share, _ask_helper([prefix + folder for folder in share], deadline)) for share in others]
    jobs.append((own, _outlines(prefix + folder for folder in own)))
    threads = [threading.Thread(target=take, args=job, daemon=True) for job in jobs]
    with suppress(RuntimeError):  # The limit on processes is reached.
        for thread in threads:
            thread.start()
    for thread in filter(threading.Thread.is_alive, threads):
        thread.join(max(deadline - time.monotonic(), 0))
    return found.copy()


def _outlines(folders: Iterable[str]) -> Iterator[_Outline]:
    for folder in folders:
        try:
            yield listing_of(system.list_folder(folder))[:3]
        except OSError:
            yield ()


def _ask_helper(folders: list[str], deadline: float) -> Iterator[_Outline]:
    with suppress(OSError, subprocess.SubprocessError, EOFError, ValueError):
        # Neither the workspace nor the current folder may be a place to import from.
        done = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            cwd=os.sep,
            input=b"\0".join(map(os.fsencode, folders)),
            capture_output=True,
            check=True,
            timeout=deadline - time.monotonic(),
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        yield from marshal.loads(done.stdout.partition(_START)[2])


if __name__ == "__main__":
    given = map(os.fsdecode, sys.stdin.buffer.read().split(b"\0"))
    sys.stdout.buffer.write(_START + marshal.dumps(list(_outlines(given))))
