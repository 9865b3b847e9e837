"""Another process's watcher, so that the command line need not scan.

That process names all that changed since its own last checkpoint, and goes on remembering it. History is at
least as new as that checkpoint, so the answer may be too long but is never too short.
"""

from contextlib import suppress

from hutch_ls import __version__
from hutch_ls.link import registry, wire
from hutch_ls.link.peers import ask
from hutch_ls.model.errors import HutchError
from hutch_ls.worktree.rules.ignore import Rules

_ANSWER_SECONDS = 2.0


class BorrowedWatcher:
    active = False

    def __init__(self, root: str) -> None:
        self.entered: dict[str, Rules] = {}
        self._root = root
        self._trusted = True

    def dirty_paths(self, conditions: object) -> set[str] | None:
        self.entered.clear()  # Nothing here hears when a folder is touched.
        request = wire.pack({"method": "dirtyPaths", "root": self._root, "conditions": conditions})
        for card in registry.cards() if self._trusted else ():
            is_lender = card["version"] == __version__ and self._root in card["roots"]
            if is_lender and (paths := _answer_of(card, request)) is not None:
                return set(paths)
        return None

    def watch(self, folder: str) -> None:
        pass

    def caught_up(self) -> None:
        self._trusted = True

    def distrust(self) -> None:
        self._trusted = False

    def close(self) -> None:
        pass


def _answer_of(card: "registry.Card", request: bytes) -> list[str] | None:
    with suppress(OSError, HutchError):
        if connection := registry.dial(card):
            with connection:
                paths: list[str] | None = ask(connection, request, _ANSWER_SECONDS)
                return paths
    return None
