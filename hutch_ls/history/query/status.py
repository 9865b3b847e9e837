"""The state of the workspace now."""

import shlex

from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context
from hutch_ls.history.query.away import INTERRUPTED, interrupted_bisect
from hutch_ls.history.query.listing import open_turns
from hutch_ls.history.turns import failures
from hutch_ls.history.turns.catch_up import trying
from hutch_ls.history.versions import taken_back
from hutch_ls.history.versions.summaries import (
    files_of_steps,
    summarise_restore,
)
from hutch_ls.model.checkpoints import Skipped
from hutch_ls.model.entries import BUILT_IN, VERSION_CONTROLLED, Author
from hutch_ls.model.turns import Status, TakenBack
from hutch_ls.present.reasons import UNRECORDABLE, why, why_dead
from hutch_ls.present.storage import on_network
from hutch_ls.store.store import Store
from hutch_ls.store.tables.turns import TurnRow
from hutch_ls.store.upkeep import folder_bytes
from hutch_ls.worktree.mounts import network_kind
from hutch_ls.worktree.rules.includes import dead_includes


def quick_status(context: Context) -> Status:
    result = Status(context.root, enabled=context.settings().enabled, failures=failures.recent(context))
    result.dead_includes = [
        Skipped(pattern, why_dead(code, obstacle))
        for pattern, code, obstacle in dead_includes(context.root, context.settings().include)
    ]
    result.warnings = _warnings(context)
    if not context.has_store:
        return result
    with context.reading() as store:
        result.store, result.store_bytes = context.folder, folder_bytes(context.folder)
        result.captured_files = store.present.totals()[0]
        _count_data(store, result)
        for turn in store.turns.newest(1, active_only=True):
            result.turn, result.taken_back = turn.number, _taken_back(store, turn)
        result.open_turns = [turn.number for turn in open_turns(context, store)]
        result.redo = [summarise_restore(row) for row in reversed(store.restores.redoable())]
        is_pending = bool(store.restores.pending())
    if is_pending:
        # While its process holds the lock, a restore is running and not interrupted.
        with context.locked_if_free() as is_free, context.reading() as store:
            result.pending_restore = _pending_restore(store) if is_free else None
    return result


def status(context: Context) -> Status:
    result = quick_status(context)
    if result.store is None:
        return result
    with trying(context) as work:
        result.pending_restore = _pending_restore(work.store)
        last = work.store.snapshot
        capture(work)
        _count_data(work.store, result)
        result.changes = files_of_steps(
            c for c in work.store.changes.after(last) if c.author is not Author.NOBODY and not c.data
        )
        result.unsaved = sorted({buffer.path for state in work.editors for buffer in state.buffers})
        result.unprotected = [
            Skipped(path, "Hutch always leaves it out" if seen.entry == BUILT_IN else why(seen.entry.note))
            for path, seen in sorted(work.store.present.unprotected().items())
            if seen.entry != VERSION_CONTROLLED
        ]
        result.unprotected += [
            Skipped(path, UNRECORDABLE) for state in work.editors for path in state.unrecordable
        ]
    return result


def _taken_back(store: Store, turn: TurnRow) -> TakenBack | None:
    if not store.restores.marks_before(turn.pre):
        return None  # Nothing has been since it began, so its changes need not be read.
    changes = [change for change in store.changes.of_turns([turn.number]) if not change.data]
    files = files_of_steps(changes)
    taken_back.note_in_files(store, files, changes)
    return taken_back.of_files(files)


def _count_data(store: Store, result: Status) -> None:
    _, result.guarded_files, result.guarded_bytes = store.present.data_totals()
    result.unguarded = [
        Skipped(path, why(seen.entry.note)) for path, seen in sorted(store.present.unguarded().items())
    ]


def _warnings(context: Context) -> list[str]:
    warnings = [] if context.has_store else [context.history_nearby()]
    if context.is_gone:
        warnings.append(f"The folder is gone. `hutch -C {shlex.quote(context.root)} undo` brings it back.")
    if kind := network_kind(context.folder):
        warnings.append(" ".join(on_network(kind)))
    if interrupted_bisect(context):
        warnings.append(INTERRUPTED)
    return list(filter(None, warnings))


def _pending_restore(store: Store) -> str | None:
    pending = store.restores.pending()
    return pending.id if pending else None
