"""What a file watcher does, on any system."""

from typing import Protocol

from hutch_ls.worktree.rules.ignore import Rules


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
