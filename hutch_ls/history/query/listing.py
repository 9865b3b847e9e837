"""Lists of turns and sessions, and one turn in full."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from hutch_ls.history import refs
from hutch_ls.history.context import Context
from hutch_ls.history.following.renamed import note_old_names, old_names, steps_of_changes
from hutch_ls.history.following.trail import Trail
from hutch_ls.history.turns.lifecycle import find_session, is_abandoned, is_live
from hutch_ls.history.versions import comparing
from hutch_ls.history.versions.draft import Draft
from hutch_ls.history.versions.summaries import (
    claimed_files,
    data_files,
    summarise_restore,
    summarise_turn,
)
from hutch_ls.model.as_json import moment
from hutch_ls.model.checkpoints import Checkpoint, Skipped
from hutch_ls.model.turns import Action, History, Session, Turn
from hutch_ls.present.reasons import why
from hutch_ls.store.store import Store
from hutch_ls.store.turns import TurnRow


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
                a.command,
                a.failed,
            )
            for a in actions
        ]
        trail = Trail(store, Draft(store.contents))
        for action in turn.actions:
            note_old_names(action.files, old_names(trail, by_action[row.number, action.action]))
        lost = {c.path: why(side.note) for c in changes for side in (c.after, c.before) if not side.known}
        lost |= {path: "it lies outside what Hutch records" for action in actions for path in action.outside}
        turn.data = data_files(changes)
        turn.skipped = [Skipped(*item) for item in sorted(lost.items())]
        return turn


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
        trail = Trail(store, Draft(store.contents))
        note_old_names(turn.files, old_names(trail, by_turn[row.number]))
        if stats:
            steps, names = steps_of_changes(trail, by_turn[row.number])
            left = set(names.values())
            turn.added_lines, turn.removed_lines = comparing.count_lines(
                trail.draft, (step for step in steps if step.path not in left)
            )
        turns.append(turn)
    return turns
