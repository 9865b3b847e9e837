"""What the next session needs in order to pick up a session's work."""

import json
import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from hutch_ls.history import limits, refs
from hutch_ls.history.context import Context
from hutch_ls.history.turns import lifecycle
from hutch_ls.history.turns.catch_up import writing
from hutch_ls.history.versions.summaries import files_of_steps
from hutch_ls.model.as_json import moment, to_json
from hutch_ls.model.errors import HutchError
from hutch_ls.model.turns import Handoff
from hutch_ls.settings import read_text_file
from hutch_ls.store.store import Store
from hutch_ls.store.tables.turns import SessionRow
from hutch_ls.worktree.git import gitfiles, queries

_SETTABLE = ("task", "step", "step_title", "work_item", "notes")
# Gas Town's names for the fields, and Hutch's.
_FOREIGN_NAMES = {
    "molecule_id": "task",
    "current_step": "step",
    "step_title": "step_title",
    "hooked_bead": "work_item",
    "modified_files": "modified_files",
    "last_commit": "last_commit",
    "branch": "branch",
    "timestamp": "updated_at",
    "session_id": "session",
    "notes": "notes",
}


def show(context: Context, id: str | None) -> Handoff | None:
    if not context.has_store:
        return None
    with context.reading() as store:
        session = _find(store, id)
        return describe(context, store, session) if session and session.handoff else None


def set_fields(context: Context, id: str | None, fields: Mapping[str, str]) -> Handoff:
    for name, value in fields.items():
        if name not in _SETTABLE:
            raise HutchError(
                "usage", f"A handoff has no field {name!r}.", f"Set one of: {', '.join(_SETTABLE)}."
            )
        limits.check_text(name, value)
    head = queries.head_of(context.root)
    now = {"branch": head.branch, "last_commit": head.commit, "updated": time.time(), "modified_files": None}
    return _update(context, id, lambda old: old | dict(fields) | now)


def clear(context: Context, id: str | None) -> None:
    if context.has_store:
        with writing(context) as work:
            if session := _find(work.store, id):
                session.handoff = None
                work.store.turns.put_session(session)


def export(context: Context, id: str | None) -> dict[str, Any] | None:
    handoff = show(context, id)
    if handoff is None:
        return None
    return {
        foreign: value
        for foreign, name in _FOREIGN_NAMES.items()
        if (value := to_json(getattr(handoff, name)))
    }


def import_file(context: Context, file: str, id: str | None) -> Handoff:
    fields = _parse(file)
    own_id = fields.pop("session", None)
    return _update(context, id or own_id or "imported", lambda old: {"modified_files": []} | fields)


def describe(context: Context, store: Store, session: SessionRow) -> Handoff:
    stored = session.handoff or {}
    age = max(0, time.time() - stored["updated"])
    last = store.turns.newest(1, family=session.family)
    handoff = Handoff(
        *(session.id, moment(stored["updated"]), int(age)),
        stale=0 < context.settings().handoff_stale_hours * 3600 < age,
        died=bool(last) and last[0].state != "done",
        last_prompt=last[0].prompt if last else "",
    )
    for name in (*_SETTABLE, "last_commit", "branch"):
        setattr(handoff, name, stored.get(name, ""))
    if stored.get("modified_files") is not None:
        handoff.modified_files = stored["modified_files"]
        return handoff
    head = queries.head_of(context.root)
    if last and last[0].state == "open":
        handoff.branch, handoff.last_commit = head[:2]  # It may have committed since it was last heard from.
    # Asking git at every turn would take longer than the checkpoint, so it is asked now.
    uncommitted = queries.uncommitted_paths(context.root) if gitfiles.repository_at(context.root) else None
    if uncommitted is None or head.commit != handoff.last_commit:
        turns = [
            t.number for t in store.turns.active_from(session.family, 0) if t.head == handoff.last_commit
        ]
        uncommitted = [
            file.path for file in files_of_steps(c for c in store.changes.of_turns(turns) if not c.data)
        ]
    handoff.modified_files = uncommitted
    return handoff


def _find(store: Store, id: str | None) -> SessionRow | None:
    limits.check_name("session id", id)
    known = {session.id: session for session in store.turns.sessions()}
    return known.get(refs.whole_generated_id(id, known)) if id else next(reversed(known.values()), None)


def _update(context: Context, id: str | None, change: Callable[[dict[str, Any]], dict[str, Any]]) -> Handoff:
    with writing(context, creating=True) as work:
        known = _find(work.store, id)
        session = lifecycle.heard_from(work.store, known.id if known else id or "cli")
        session.handoff, session.ended = change(session.handoff or {}), bool(known and known.ended)
        work.store.turns.put_session(session)
        return describe(context, work.store, session)


def _parse(file: str) -> dict[str, Any]:
    def bad(problem: str) -> HutchError:
        return HutchError(
            "bad-handoff", f"{file} {problem}.", "It must be in the form that `hutch handoff export` prints."
        )

    try:
        data = json.loads(read_text_file(file, "bad-handoff"))
    except json.JSONDecodeError as error:
        raise bad(f"is not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}") from None
    except (RecursionError, ValueError):
        raise bad("is nested too deeply, or holds too long a number") from None
    if not isinstance(data, dict) or not data.keys() & _FOREIGN_NAMES.keys():
        raise bad("holds no handoff fields")
    fields = {}
    for foreign, name in _FOREIGN_NAMES.items():
        if (value := data.get(foreign)) is None:
            continue
        is_list = name == "modified_files"
        if isinstance(value, list) != is_list or not all(
            isinstance(v, str) for v in (value if is_list else [value])
        ):
            raise bad(f"has `{foreign}` that is not {'a list of strings' if is_list else 'a string'}")
        fields[name] = value
    stamp = fields.pop("updated_at", "")
    try:
        when = datetime.fromisoformat(stamp.strip().upper()) if stamp else datetime.now(UTC)
        if when.tzinfo is None:
            raise ValueError("no offset")
        moment(when.timestamp())
    except (ValueError, OverflowError, OSError):
        raise bad(
            f"has `timestamp` {stamp[:60]!r}, which is not RFC 3339 (as in 2026-01-31T12:00:00Z)"
        ) from None
    return fields | {"updated": when.timestamp()}
