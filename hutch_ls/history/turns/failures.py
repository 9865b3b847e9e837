"""Checkpoints that failed. They are noted in plain files, since the store may be what failed."""

import json
import os
import re
import time
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from hutch_ls import places
from hutch_ls.history.capture import snapshots
from hutch_ls.history.context import Context
from hutch_ls.history.limits import MAX_NAME_CHARACTERS
from hutch_ls.history.turns import lifecycle
from hutch_ls.history.work import Work
from hutch_ls.model.as_json import moment
from hutch_ls.model.checkpoints import Failure
from hutch_ls.store.tables.turns import TurnRow

_SHOWN_SECONDS = 24 * 3600
_MAX_NOTES = 200
_TAKEN = ".taken"
_ENDS = ("end_action", "end_turn", "end_session")


class _Note(NamedTuple):
    time: float
    session: str
    event: str
    message: str
    prompt: str
    agent: str | None


def note(context: Context, session: str, event: str, message: str, prompt: str, agent: str | None) -> None:
    def name(text: str) -> str:
        return text.encode(errors="replace").decode().replace("\0", "?")[:MAX_NAME_CHARACTERS] or "?"

    noted = _Note(time.time(), name(session), event, message[:2000], prompt[:2000], agent and name(agent))
    # On a full disk only the file's name can be written, so that says what it can.
    file = f"{time.time_ns()}-{os.getpid()}-{event}-{noted.session.encode()[:100].hex()}"
    with suppress(OSError):
        places.make_private_folder(_folder(context))
        for old in _files(context)[:-_MAX_NOTES]:
            os.unlink(old)
        with open(os.path.join(_folder(context), file), "x") as stream:
            json.dump(noted, stream)


def prepare(context: Context) -> None:
    """A full disk has no room for a new folder."""
    with suppress(OSError):
        places.make_private_folder(_folder(context))


def recent(context: Context) -> list[Failure]:
    notes = filter(None, map(_read, _files(context)))
    return [
        Failure(noted.session, noted.event, noted.message, moment(noted.time))
        for noted in notes
        if time.time() - noted.time < _SHOWN_SECONDS
    ]


def take_into_history(work: Work) -> list[str]:
    """Spoil the turns that new notes concern. Returns the files to `forget` once that is committed."""
    store = work.store
    files = [file for file in _files(work.context) if not file.endswith(_TAKEN)]
    ended = []
    for noted in filter(None, map(_read, files)):
        turn = lifecycle.open_turn(store, noted.session)
        if noted.event == "begin_turn" or (turn is None and noted.event == "begin_action"):
            if turn:
                lifecycle.close_turn(work, turn, store.next_snapshot(), "interrupted")
            session = lifecycle.heard_from(store, noted.session, noted.agent)
            turn = lifecycle.add_turn(work, session, noted.prompt, store.next_snapshot())
        if turn and noted.event != "take_notices":
            # The failure may have hidden a tool call, so the turn may have written anywhere.
            store.turns.update(replace(turn, failure=turn.failure or noted.message, reports_actions=False))
            if noted.event in _ENDS and _was_all_recorded(work, turn, noted.time):
                store.turns.update(turn)
            if noted.event in ("end_turn", "end_session"):
                ended.append(turn.number)
    for turn in store.turns.by_numbers(ended):
        if turn.state == "open":
            lifecycle.close_turn(work, turn, snapshots.capture(work), "interrupted")
    return files


def _was_all_recorded(work: Work, turn: TurnRow, failed_at: float) -> bool:
    """As when a hook stopped waiting for a long checkpoint, which was then finished all the same."""
    store = work.store
    change, changed_at = store.changes.newest_by(turn.number)
    if turn.failure or not change or changed_at > failed_at or store.turns.open_actions(turn.number):
        return False
    snapshots.capture(work)
    return store.changes.last_id() == change


def forget(files: list[str]) -> None:
    for file in files:
        with suppress(OSError):
            os.replace(file, file + _TAKEN)


def _folder(context: Context) -> str:
    return os.path.join(context.folder, "failures")


def _files(context: Context) -> list[str]:
    try:
        return [os.path.join(_folder(context), name) for name in sorted(os.listdir(_folder(context)))]
    except OSError:
        return []


def _read(file: str) -> _Note | None:
    try:
        with open(file) as stream:
            return _Note(*json.load(stream))
    except (OSError, ValueError, TypeError):
        found = re.match(r"(\d+)(?:-\d+-(\w+)-((?:[0-9a-f]{2})+))?", os.path.basename(file))
        if found is None:
            return None
        session = bytes.fromhex(found[3] or "3f").decode(errors="replace")
        message = "A checkpoint failed, and there was no room to note why."
        return _Note(int(found[1]) / 1e9, session, found[2] or "unknown", message, "", None)
