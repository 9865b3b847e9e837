"""What a file watcher does, on any system, and what it needs of a back end."""

import sys
from typing import Protocol

from hutch_ls.worktree.rules.ignore import Rules

HAS_BARRIER = sys.platform == "linux"
"""Whether a watcher is sure to have heard of every write that ended before it was asked.

macOS may send events late and out of order, and Windows may hold one back until its file is closed.
"""


class Watcher(Protocol):
    """Whenever its answer could be incomplete it gives none, and the caller scans everything."""

    entered: dict[str, Rules]
    """The rules in each folder that a scan entered, and that has not been touched since."""

    @property
    def active(self) -> bool: ...

    def dirty_paths(self, conditions: object) -> set[str] | None:
        """None also when `conditions`, whatever else decides what is captured, are not as they were."""

    def watch(self, folder: str) -> None:
        """Call before listing the folder, so that nothing falls between the listing and the events."""

    def caught_up(self) -> None:
        """All that the last `dirty_paths` called for has been captured, durably."""

    def distrust(self) -> None: ...

    def close(self) -> None: ...


class Backend(Protocol):
    """Hears of changes under one root, from when it is made. It raises `OSError` once it cannot go on."""

    def watch(self, folder: str) -> None:
        """From now on, what happens directly in this folder matters."""

    def changes(self) -> set[str] | None:
        """The paths that changed since the last call, as `Scan.look` takes them. None if in doubt."""

    def close(self) -> None: ...
