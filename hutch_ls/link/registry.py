"""Who is listening, and how to reach them.

Each listener has a socket or a pipe, and a card in a folder that only its user can enter. The card says what
it is there for, so that one which is stopped holds up no other workspace.

A listener speaks first, and a caller makes its request only once greeted. So a caller that was not greeted in
time may do the work itself: the listener, should it wake, has been asked nothing.
"""

import os
import sys

from hutch_ls import places, quick_json
from hutch_ls.link.transport import Call, available, connect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class Card(TypedDict):
        name: str
        pid: int
        version: str
        protocol: int
        editor: str | None
        roots: list[str]
        """It takes events for these."""
        folders: list[str]
        """Where its editor has folders or files open."""


PROTOCOL = 1
"""Editors of another release can still be asked for their buffers while this stays the same."""
GREETING_SECONDS = 1.0
_CARD = {"name": str, "pid": int, "version": str, "protocol": int, "roots": list, "folders": list}


def run_folder() -> str:
    return os.path.join(places.data_folder(), "run")


def socket_file(name: str) -> str:
    return os.path.join(run_folder(), name + ".sock")


def card_file(name: str) -> str:
    return os.path.join(run_folder(), name + ".json")


def is_under(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder.rstrip(os.sep) + os.sep)


def concerns(card: "Card", root: str) -> bool:
    return root in card["roots"] or any(is_under(folder, root) for folder in card["folders"])


def cards(without: str | None = None) -> "list[Card]":
    """Dead listeners' cards too, until `dial` finds them out."""
    folder = run_folder()
    try:
        # On Windows the owner of each pipe is checked instead.
        if not available() or (sys.platform != "win32" and os.stat(folder).st_uid != os.geteuid()):
            return []
        names = sorted(name for name in os.listdir(folder) if name.endswith(".json") and name[:-5] != without)
    except OSError:
        return []
    return [card for name in names if (card := _read_card(folder, name))]


def dial(card: "Card") -> Call | None:
    """None if the listener is dead. Raises `OSError` if it is there but takes no more calls."""
    try:
        return connect(socket_file(card["name"]))
    except (FileNotFoundError, ConnectionRefusedError):
        from hutch_ls.worktree.system import is_running

        # macOS also refuses when a stopped listener's queue is full.
        if not is_running(card["pid"]):
            remove(card["name"])
        return None


def remove(name: str) -> None:
    for file in (card_file(name), socket_file(name)):
        try:  # noqa: SIM105 (contextlib would be one more import for every hook)
            os.unlink(file)
        except OSError:
            pass


def _read_card(folder: str, name: str) -> "Card | None":
    try:
        with open(os.path.join(folder, name), "rb") as stream:
            card: Card = quick_json.loads(stream.read().decode())
        whole = (
            all(isinstance(card.get(key), kind) for key, kind in _CARD.items())
            and all(isinstance(path, str) for path in card["roots"] + card["folders"])
            and isinstance(card["editor"], str | None)
        )
    except (OSError, ValueError, AttributeError, KeyError, RecursionError):
        return None
    return card if whole and card["name"] + ".json" == name else None
