"""Reading history: lists, one turn, sessions, status, a file's versions and the turn log."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from hutch_ls.history import refs
from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context
from hutch_ls.history.query import diffs
from hutch_ls.history.turns import failures
from hutch_ls.history.turns.catch_up import trying
from hutch_ls.history.turns.lifecycle import find_session, is_abandoned, is_live
from hutch_ls.history.versions import standing
from hutch_ls.history.versions.draft import Draft
from hutch_ls.history.versions.summaries import (
    change_kind,
    claimed_files,
    files_of_steps,
    summarise_restore,
    summarise_turn,
)
from hutch_ls.model.entries import ABSENT, BUILT_IN, IGNORED, VERSION_CONTROLLED, Author, Change, Kind
from hutch_ls.model.recorded import Checkpoint, Skipped, moment
from hutch_ls.model.results import Action, FileLog, History, Session, Status, Turn, Version
from hutch_ls.store.store import Store
from hutch_ls.store.turns import TurnRow
from hutch_ls.store.upkeep import folder_bytes


def history(
    context: Context, everything: bool, session: str | None, limit: int | None, stats: bool
) -> History:
    if not context.has_store:
        return History()
    with context.reading() as store:
        family = find_session(store, session).family if session else None
        limit = None if limit is None else max(0, min(limit, 2**31))
        rows = store.turns.newest(limit, family=family, active_only=not everything)
        restores = store.restores.after(0) if everything else []
        return History(
            _summaries(context, store, rows, stats),
            [Checkpoint(named.name, moment(named.time)) for named in store.restores.named()],
            [summarise_restore(row) for row in restores if family is None or row.family == family],
            earlier=store.turns.count(family=family, active_only=not everything) - len(rows),
        )


def show(context: Context, ref: int | str) -> Turn:
    with context.reading() as store:
        row = refs.find_part(store, ref).turn
        [turn] = _summaries(context, store, [row], stats=True)
        changes = store.changes.of_turns([row.number])
        claims = store.changes.claims(changes)
        by_action = defaultdict(list)
        for change in changes:
            for claim in claims[change.id]:
                by_action[claim[:2]].append(change)
        actions = store.turns.actions(row.number)
        turn.actions = [
            Action(
                a.number,
                a.tool,
                a.paths + a.outside,
                a.post is None,
                claimed_files(row, by_action[a.turn, a.number], claims),
            )
            for a in actions
        ]
        lost = {
            c.path: side.note or IGNORED.note
            for c in changes
            for side in (c.after, c.before)
            if not side.known
        }
        lost |= {path: "it lies outside what Hutch records" for action in actions for path in action.outside}
        turn.skipped = [Skipped(*item) for item in sorted(lost.items())]
        return turn


def sessions(context: Context) -> list[Session]:
    if not context.has_store:
        return []
    with context.reading() as store:
        counts = store.turns.counts_by_session()
        working = {turn.session: turn.number for turn in _open_turns(context, store)}
        return [
            Session(
                s.id, s.agent, is_live(s), counts.get(s.id, 0), working.get(s.id), moment(s.seen), s.parent
            )
            for s in store.turns.sessions()
        ]


def quick_status(context: Context) -> Status:
    result = Status(context.root, enabled=context.settings().enabled, failures=failures.recent(context))
    if not context.has_store:
        return result
    with context.reading() as store:
        result.store, result.store_bytes = context.folder, folder_bytes(context.folder)
        result.captured_files = store.present.totals()[0]
        result.turn = next((turn.number for turn in store.turns.newest(1, active_only=True)), None)
        result.open_turns = [turn.number for turn in _open_turns(context, store)]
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
        result.changes = files_of_steps(
            c for c in work.store.changes.after(last) if c.author is not Author.NOBODY
        )
        result.unsaved = sorted({buffer.path for state in work.editors for buffer in state.buffers})
        result.unprotected = [
            Skipped(path, "Hutch always leaves it out" if seen.entry == BUILT_IN else seen.entry.note)
            for path, seen in sorted(work.store.present.unprotected().items())
            if seen.entry != VERSION_CONTROLLED
        ]
    return result


def log(context: Context, path: str) -> FileLog:
    result = FileLog(context.relative(path), [])
    with context.reading() as store:
        changes = store.changes.of_path(result.path)
        claims, times = store.changes.claims(changes), store.changes.times(result.path)
        names = store.checkpoints()
        on_disk = [change for change in changes if not change.holder]
        first = on_disk[0].before if on_disk else store.present.state(result.path)
        if first.content:
            name = _name_within(names, 0, on_disk[0].snapshot if on_disk else 2**62)
            name = name or (refs.version_id(on_disk[0], old=True) if on_disk else refs.NOW)
            created = moment(store.database.get("created"))
            result.versions.append(Version(name, "added", "first", None, created, first.size, False))
        until = {a.id: b.snapshot for a, b in pairwise(on_disk)}
        for change in filter(_is_version, changes):
            name = (
                None if change.holder else _name_within(names, change.snapshot, until.get(change.id, 2**62))
            )
            claimed = claims.get(change.id, [])
            result.versions.append(
                Version(
                    name or refs.version_id(change, old=False),
                    change_kind(change.before if change.before.known else ABSENT, change.after),
                    "uncertain" if claimed and standing.is_doubtful(claimed) else _AUTHORS[change.author],
                    claimed[0].turn if claimed else None,
                    moment(times[change.id]),
                    change.after.size if change.after.content else None,
                    bool(change.holder),
                )
            )
    return result


def export(context: Context, session: str) -> list[dict[str, Any]]:
    with context.reading() as store:
        rows = store.turns.active_from(find_session(store, session).family, 0)
        return [
            {
                "turn": index,
                "pre": str(turn.turn),
                "post": f"{turn.turn}.end" if turn.finished_at else None,
                "touched_files": [file.path for file in turn.files],
                "touched_via": turn.touched_via,
                "started_at": int(turn.started_at.timestamp()),
                "finished_at": int(turn.finished_at.timestamp()) if turn.finished_at else None,
            }
            for index, turn in enumerate(_summaries(context, store, rows, stats=False))
        ]


_AUTHORS: dict[Author, Any] = {
    Author.PERSON: "person",
    Author.AGENT: "agent",
    Author.GIT: "git",
    Author.RESTORE: "restore",
    Author.NOBODY: "first",
}


def _name_within(checkpoints: list[tuple[int, str]], first: int, end: int) -> str | None:
    index = bisect_left(checkpoints, (first, ""))
    return checkpoints[index][1] if index < len(checkpoints) and checkpoints[index][0] < end else None


def _is_version(change: Change) -> bool:
    if change.holder:
        return change.after.kind is Kind.UNSAVED and change.before != change.after
    return bool(change.after.content or (change.before.content and change.after.known))


def _pending_restore(store: Store) -> str | None:
    pending = store.restores.pending()
    return pending.id if pending else None


def _open_turns(context: Context, store: Store) -> list[TurnRow]:
    turns = store.turns.open()
    return [turn for turn in turns if not is_abandoned(store, context.settings(), turn)]


def _summaries(context: Context, store: Store, rows: Sequence[TurnRow], stats: bool) -> list[Turn]:
    changes = store.changes.of_turns(row.number for row in rows)
    claims = store.changes.claims(changes)
    by_turn = defaultdict(list)
    for change in changes:
        for number in {claim.turn for claim in claims[change.id]}:
            by_turn[number].append(change)
    turns = []
    for row in rows:
        if row.state == "open" and is_abandoned(store, context.settings(), row):
            row.state = "interrupted"  # As the next writing operation will record.
        turn = summarise_turn(row, by_turn[row.number], claims)
        if stats:
            draft = Draft(store.contents)
            turn.added_lines, turn.removed_lines = diffs.count_lines(
                draft, diffs.net_steps(draft, by_turn[row.number])
            )
        turns.append(turn)
    return turns
