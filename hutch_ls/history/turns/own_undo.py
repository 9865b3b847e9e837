"""An agent's own undo or redo has written files. History gets the restore that would have written them.

Only the files count as evidence. One that is not exactly as it was keeps its change, and its turn stays.
"""

import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context
from hutch_ls.history.turns import notices
from hutch_ls.history.turns.catch_up import writing
from hutch_ls.history.turns.events import accepts
from hutch_ls.history.versions import standing
from hutch_ls.model.entries import Author, Change
from hutch_ls.store.store import Store
from hutch_ls.store.tables.restores import Mark, RestoreRow, Undone
from hutch_ls.store.tables.turns import TurnRow


class _Deed(NamedTuple):
    operation: str
    target: str
    reversed: list[Change]
    marks: dict[Mark, bool]
    redone: Sequence[RestoreRow] = ()


def note(context: Context, session: str, key: str | None) -> None:
    if not accepts(context, session, key) or not context.has_store:
        return
    with writing(context, alive=session) as work:
        store = work.store
        if not (latest := store.turns.latest(session)):
            return
        before = store.snapshot
        seen = [c for c in store.changes.at(capture(work)) if c.author is Author.PERSON and not c.holder]
        first = store.turns.by_key(session, key) if key else None
        if deed := _redo(store, latest, {c.path for c in seen}) or (first and _undo(store, first)):
            paths = {change.path for change in deed.reversed}
            _record(store, deed, latest.family, before, [change for change in seen if change.path in paths])
            notices.count_as_told(store, session)


def _undo(store: Store, first: TurnRow) -> _Deed | None:
    turns = [turn.number for turn in store.turns.active_from(first.family, first.number)]
    back = _put_back(store, standing.not_undone(store, store.changes.of_turns(turns)))
    marks = [Mark(Undone.CHANGE, change.id) for change in back] + [Mark(Undone.TALK, turn) for turn in turns]
    return _Deed("undo", str(first.number), back, dict.fromkeys(marks, True)) if back else None


def _redo(store: Store, latest: TurnRow, just_changed: set[str]) -> _Deed | None:
    """The longest run of the session's newest undos whose files are all as before them."""
    # Not Hutch's redo stack, which is emptied when the agent quits.
    stack = [
        restore
        for restore in store.restores.after(0)
        if (restore.family, restore.operation) == (latest.family, "undo")
        and restore.pre >= latest.pre
        and standing.not_undone(store, store.changes.at(restore.post or 0))
    ]
    for redone in (stack[start:] for start in range(len(stack))):
        written = [change for restore in redone for change in store.changes.at(restore.post or 0)]
        if any(c.path in just_changed for c in written) and len(_put_back(store, written)) == len(written):
            marks = {Mark(Undone.CHANGE, change.id): True for change in written}
            for restore in reversed(redone):
                marks |= store.restores.marks_before(restore.post or 0, restore.post or 0)
            return _Deed("redo", redone[0].id, written, marks, redone)
    return None


def _put_back(store: Store, changes: Iterable[Change]) -> list[Change]:
    """Those whose path is now as it was before the first of them."""
    by_path = standing.by_path(change for change in changes if not change.holder)
    return [
        change
        for path, group in by_path.items()
        if group[0].before.known and store.present.state(path) == group[0].before
        for change in group
    ]


def _record(store: Store, deed: _Deed, family: str, before: int, written: list[Change]) -> None:
    restore = RestoreRow(
        *(0, deed.operation, deed.target, family, "both"),
        pre=before,
        post=store.next_snapshot(),
        time=time.time(),
        redoable=deed.operation == "undo",
        conversation=None,
    )
    store.restores.begin(restore, {})
    store.changes.give_to_restore(written, store.snapshot)
    standing.set_marks(store, store.snapshot, deed.marks)
    store.restores.finish(restore)
    store.restores.drop_redo(each.number for each in deed.redone)
