"""Lists of turns and sessions, and one turn in full."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

from hutch_ls.history import refs
from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context
from hutch_ls.history.following.renamed import note_old_names, old_names, steps_of_changes
from hutch_ls.history.following.trail import Trail
from hutch_ls.history.query import selecting
from hutch_ls.history.query.committed import committed_turns
from hutch_ls.history.turns.catch_up import trying
from hutch_ls.history.turns.lifecycle import find_session, is_abandoned, is_live
from hutch_ls.history.versions import comparing, taken_back
from hutch_ls.history.versions.draft import Draft
from hutch_ls.history.versions.summaries import (
    claimed_files,
    data_files,
    summarise_restore,
    summarise_turn,
)
from hutch_ls.model.as_json import moment
from hutch_ls.model.checkpoints import Checkpoint, Skipped
from hutch_ls.model.editors import NoEditors
from hutch_ls.model.errors import HutchError
from hutch_ls.model.turns import Action, History, Session, Turn
from hutch_ls.present.reasons import why
from hutch_ls.store.store import Store
from hutch_ls.store.tables.turns import TurnRow


class Wanted(NamedTuple):
    """Which turns to list."""

    everything: bool = False
    session: str | None = None
    limit: int | None = None
    paths: Sequence[str] = ()
    since: float | None = None
    max_files: int | None = None

    def has_time(self, at: float) -> bool:
        return self.since is None or at >= self.since


def history(context: Context, wanted: Wanted, stats: bool) -> History:
    if not context.has_store:
        return History()
    with context.reading() as store:
        family = find_session(store, wanted.session).family if wanted.session else None
        rows, total = _rows(context, store, wanted, family)
        huge = _larger_than(store, rows, None if stats else wanted.max_files)
        small = [row for row in rows if row.number not in huge]
        counted = [_counted(context, store, row) for row in rows if row.number in huge]
        restores = store.restores.after(0) if wanted.everything and not wanted.paths else []
        return History(
            sorted([*_summaries(context, store, small, stats), *counted], key=lambda turn: turn.turn),
            [Checkpoint(n.name, moment(n.time)) for n in store.restores.named() if wanted.has_time(n.time)],
            [
                summarise_restore(r)
                for r in restores
                if family in (None, r.family) and wanted.has_time(r.time)
            ],
            earlier=total - len(rows),
        )


def history_everywhere(context: Context, wanted: Wanted, stats: bool) -> History:
    """The turns of all the repository's worktrees, by time. Restores and checkpoints are this one's."""
    result, unknown = History(), []
    for root in (context.root, *selecting.other_worktrees(context.root)):
        try:
            if root == context.root:
                found = history(context, wanted, stats)
                result.checkpoints, result.restores = found.checkpoints, found.restores
            else:
                with closing(Context(root, NoEditors(), {}, None, False)) as other:
                    found = history(other, wanted, stats)
        except HutchError as error:
            if error.kind != "no-such-session":
                raise
            unknown.append(error)
            continue
        result.turns += [replace(turn, root=root) for turn in found.turns]
        result.earlier += found.earlier
    if unknown and not (result.turns or result.earlier):
        raise unknown[0]
    result.turns.sort(key=lambda turn: turn.started_at)
    extra = 0 if wanted.limit is None else max(0, len(result.turns) - wanted.limit)
    result.turns, result.earlier = result.turns[extra:], result.earlier + extra
    return result


def show(context: Context, ref: int | str | None, scan: bool) -> Turn:
    with context.reading() as store:
        row = refs.find_part(store, refs.newest_turn(store) if ref is None else ref).turn
        if not (scan and row.state == "open"):
            return _in_full(context, store, row)
    with trying(context) as work:
        capture(work)
        return _in_full(context, work.store, refs.find_part(work.store, row.number).turn)


def sessions(context: Context) -> list[Session]:
    if not context.has_store:
        return []
    with context.reading() as store:
        counts = store.turns.counts_by_session()
        working = {turn.session: turn.number for turn in open_turns(context, store)}
        return [
            Session(
                s.id, s.agent, is_live(s), counts.get(s.id, 0), working.get(s.id), moment(s.seen), s.parent
            )
            for s in store.turns.sessions()
        ]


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


def open_turns(context: Context, store: Store) -> list[TurnRow]:
    turns = store.turns.open()
    return [turn for turn in turns if not is_abandoned(store, context.settings(), turn)]


def _in_full(context: Context, store: Store, row: TurnRow) -> Turn:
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
            a.command,
            a.failed,
        )
        for a in actions
    ]
    trail = Trail(store, Draft(store.contents))
    for action in turn.actions:
        note_old_names(action.files, old_names(trail, by_action[row.number, action.action]))
        taken_back.note_in_files(store, action.files, by_action[row.number, action.action])
    lost = {c.path: why(side.note) for c in changes for side in (c.after, c.before) if not side.known}
    lost |= {path: "it lies outside what Hutch records" for action in actions for path in action.outside}
    turn.data = data_files(changes)
    turn.skipped = [Skipped(*item) for item in sorted(lost.items())]
    return turn


def _rows(context: Context, store: Store, wanted: Wanted, family: str | None) -> tuple[list[TurnRow], int]:
    """Those within the limit, and how many there are in all."""
    limit = None if wanted.limit is None else max(0, min(wanted.limit, 2**31))
    active_only = not wanted.everything
    if not wanted.paths and wanted.since is None:
        rows = store.turns.newest(limit, family=family, active_only=active_only)
        return rows, store.turns.count(family=family, active_only=active_only)
    working = {turn.number for turn in open_turns(context, store)}
    rows = store.turns.newest(None, family=family, active_only=active_only)
    rows = [row for row in rows if row.number in working or wanted.has_time(row.finished or row.started)]
    if wanted.paths:
        numbers = selecting.turns_at(context.root, store, wanted.paths)
        rows = [row for row in rows if row.number in numbers]
    return rows if limit is None else rows[max(0, len(rows) - limit) :], len(rows)


def _summaries(context: Context, store: Store, rows: Sequence[TurnRow], stats: bool) -> list[Turn]:
    changes = store.changes.of_turns(row.number for row in rows)
    claims = store.changes.claims(changes)
    by_turn = defaultdict(list)
    for change in changes:
        for number in {claim.turn for claim in claims[change.id]}:
            by_turn[number].append(change)
    committed = committed_turns(context.root, store, rows)
    turns = []
    for row in rows:
        turn = summarise_turn(_as_it_stands(context, store, row), by_turn[row.number], claims)
        trail = Trail(store, Draft(store.contents))
        note_old_names(turn.files, old_names(trail, by_turn[row.number]))
        taken_back.note_in_files(store, turn.files, by_turn[row.number])
        turn.taken_back = taken_back.of_files(turn.files)
        if stats:
            steps, names = steps_of_changes(trail, by_turn[row.number])
            left = set(names.values())
            turn.added_lines, turn.removed_lines = comparing.count_lines(
                trail.draft, (step for step in steps if step.path not in left)
            )
        turn.committed = row.number in committed
        turns.append(turn)
    return turns


def _larger_than(store: Store, rows: Sequence[TurnRow], limit: int | None) -> set[int]:
    return {row.number for row in rows if limit is not None and store.changes.has_claims(row.number, limit)}


def _counted(context: Context, store: Store, row: TurnRow) -> Turn:
    turn = summarise_turn(_as_it_stands(context, store, row))
    turn.file_count = store.changes.count_files(row.number)
    if store.changes.has_marks(row.number):
        turn.taken_back = "part" if store.changes.has_standing(row.number) else "all"
    return turn


def _as_it_stands(context: Context, store: Store, row: TurnRow) -> TurnRow:
    if row.state == "open" and is_abandoned(store, context.settings(), row):
        row.state = "interrupted"  # As the next writing operation will record.
    return row
