"""Sending events from a short-lived process, such as a hook."""

import os
import time

from hutch_ls import __version__
from hutch_ls.link import registry, transport, wire
from hutch_ls.model.errors import HutchError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any


def send(folder: str, calls: "Sequence[tuple[str, Mapping[str, Any]]]", *, timeout: float) -> "list[Any]":
    """Call `Workspace`'s event methods in order, through a resident if one answers, and return their JSON.

    The first failure ends the series. Noting it with `record_failure` is left to the caller.
    """
    deadline = time.monotonic() + timeout
    folder = os.path.realpath(folder) if "\0" not in os.fspath(folder) else folder
    request = wire.pack({"method": "events", "folder": folder, "calls": calls})
    for card in _nearest_first(folder):
        connection = _greeted_by(card, deadline)
        if connection is None:
            continue
        with connection:
            try:
                wire.send(connection, request, deadline)
            except OSError:
                continue  # It did not get the whole request.
            results: list[Any] | None = wire.result_of(_await_reply(connection, card, deadline))
        if results is not None:
            return results
    import gc

    gc.set_threshold(50_000)  # Collections would slow the imports that follow, and find nothing.
    from hutch_ls.link.alone import work_alone

    return work_alone(folder, wire.parse(request[4:])["calls"], deadline)


def residents(root: "str | os.PathLike[str]") -> "list[dict[str, Any]]":
    """Each listener's `pid`, `version`, `editor` (None if headless), and whether it is `answering`."""
    found = []
    for card in registry.cards():
        if not registry.concerns(card, os.path.realpath(root)):
            continue
        try:
            connection = registry.dial(card)
            if connection is None:
                continue
            with connection:
                wire.receive(connection, time.monotonic() + registry.GREETING_SECONDS)
            answering = True
        except (OSError, HutchError):
            answering = False
        found.append(
            {"pid": card["pid"], "version": card["version"], "editor": card["editor"], "answering": answering}
        )
    return found


def _nearest_first(folder: str) -> "list[registry.Card]":
    """Those whose root holds the folder. Finding its true root takes imports, so that is left to them."""
    ranked = [
        (-len(root), card["editor"] is None, card["name"], card)
        for card in registry.cards()
        if card["version"] == __version__
        and (root := max((root for root in card["roots"] if registry.is_under(folder, root)), default=None))
    ]
    return [card for *_, card in sorted(ranked)]


def _greeted_by(card: "registry.Card", deadline: float) -> transport.Call | None:
    connection = None
    try:
        if connection := registry.dial(card):
            # Leave most of the time for working alone.
            now = time.monotonic()
            wire.receive(connection, now + min(registry.GREETING_SECONDS, (deadline - now) / 4))
        return connection
    except (OSError, HutchError):
        if connection:
            connection.close()
        return None


def _await_reply(connection: transport.Call, card: "registry.Card", deadline: float) -> "dict[str, Any]":
    # The events may have been applied by now, so nobody else may be given them.
    hint = "`hutch list` shows whether the event was recorded."
    try:
        return wire.receive(connection, deadline)
    except TimeoutError:
        raise HutchError("timeout", f"Hutch (process {card['pid']}) did not answer in time.", hint) from None
    except OSError:
        raise HutchError("resident", f"Hutch (process {card['pid']}) ended at work.", hint) from None
