"""Lists a large tree's known folders on several cores, ahead of a scan.

The helpers are processes, since threads would hand the interpreter's lock back and forth at every `lstat`.
They only read. A scan lists for itself whatever a survey lacks or shows changed.
"""

import marshal
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from hutch_ls.worktree import system
from hutch_ls.worktree.listing import Listing, listing_of

_MIN_SHARE = 1000
"""Fewer folders than this do not pay for a process."""
_MAX_SHARES = 4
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
    import threading

    found: dict[str, Listing] = {}

    def take(share: list[str], lister: Callable[[list[str]], Iterable[_Outline]]) -> None:
        outlines = lister([prefix + folder for folder in share])
        found.update({folder: Listing(*each) for folder, each in zip(share, outlines, strict=False) if each})

    own, *others = (folders[start::count] for start in range(count))
    threads = [threading.Thread(target=take, args=(share, _ask_helper), daemon=True) for share in others]
    for thread in threads:
        thread.start()
    take(own, _outlines)
    for thread in threads:
        thread.join()
    return found


def _outlines(folders: Iterable[str]) -> Iterator[_Outline]:
    for folder in folders:
        try:
            yield listing_of(system.list_folder(folder))[:3]
        except OSError:
            yield ()


def _ask_helper(folders: list[str]) -> list[_Outline]:
    import subprocess  # Slow to import, and most trees are small.

    with suppress(OSError, subprocess.CalledProcessError, EOFError, ValueError):
        # Neither the workspace nor the current folder may be a place to import from.
        done = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            cwd=os.sep,
            input=b"\0".join(map(os.fsencode, folders)),
            capture_output=True,
            check=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        return list(marshal.loads(done.stdout.partition(_START)[2]))
    return []


if __name__ == "__main__":
    given = map(os.fsdecode, sys.stdin.buffer.read().split(b"\0"))
    sys.stdout.buffer.write(_START + marshal.dumps(list(_outlines(given))))
