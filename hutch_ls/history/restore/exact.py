"""Plans making files and buffers exactly what they were at a snapshot, whoever changed them since."""

import os
from collections.abc import Sequence
from dataclasses import replace

from hutch_ls.history.restore.data.choice import DataChoice, is_data
from hutch_ls.history.restore.data.databases import Database, State, by_unit, find_databases
from hutch_ls.history.restore.merged import selective
from hutch_ls.history.restore.plan import Plan
from hutch_ls.history.versions.states import States, states_before
from hutch_ls.model.checkpoints import Skipped
from hutch_ls.model.entries import ABSENT, BUILT_IN, DISK, UNSEEN, Change, Entry, Kind, Step
from hutch_ls.present.reasons import why
from hutch_ls.store.tables.restores import Mark, Undone
from hutch_ls.worktree.rules.ignore import Rules


def plan_snapshot(plan: Plan, snapshot: int) -> None:
    store = plan.view.store
    later = store.changes.after(snapshot)
    marks = store.restores.marks_before(snapshot + 1)
    marks |= {Mark(Undone.CHANGE, change): True for change in store.changes.claims(later)}
    marks |= {Mark(Undone.TALK, turn.number): True for turn in store.turns.begun_from(snapshot)}
    selective.add_marks(plan, marks)
    if not plan.options.with_files:
        return
    states = states_before(later)
    _unsee_what_was_ignored(plan, states)
    databases, choice = find_databases(plan, later), DataChoice(plan)
    for path, changes in by_unit(later, databases).items():
        if database := databases.get(path):
            if database.is_chosen:
                _plan_database(plan, choice, database, database.at(snapshot), states, changes)
        elif changes := [change for change in changes if selective.covers(plan, change)]:
            wanted = {holder: states[path, holder] for holder in {change.holder for change in changes}}
            if DISK not in wanted or _goes_back(plan, choice, path, wanted[DISK], changes):
                selective.look_again(plan, changes)
                _plan_path(plan, path, wanted, changes)
    choice.conclude()


def plan_version(plan: Plan, change: Change, entry: Entry) -> None:
    if not plan.options.covers(change.path):
        change = change._replace(path=plan.trail.path_now(change))
    if not (plan.options.with_files and plan.options.covers(change.path)):
        return
    selective.look_again(plan, [change])
    if database := find_databases(plan, [change]).get(change.path):
        database.plan_state(database.at(change.snapshot - (entry != change.after)), change.data)
    elif change.holder and not plan.view.editors:
        disk = plan.view.store.present.state(change.path)
        _plan_path(
            plan, change.path, {DISK: plan.draft.on_disk(plan.draft.text(entry) or "", disk)}, [change]
        )
    else:
        _plan_path(plan, change.path, {change.holder: entry}, [change])


def _goes_back(plan: Plan, choice: DataChoice, path: str, wanted: Entry, changes: Sequence[Change]) -> bool:
    """Code always does. So does ignored data that is missing, since that overwrites nothing."""
    present = plan.view.store.present.state(path)
    if not is_data(changes) or present in (ABSENT, wanted) or not wanted.known:
        return True
    return choice.allows(path, wanted, present)


def _plan_database(
    plan: Plan,
    choice: DataChoice,
    database: Database,
    wanted: State,
    states: States,
    changes: Sequence[Change],
) -> None:
    path = database.path
    first = states.get((path, DISK), wanted[0])
    if not first.known:
        _plan_path(plan, path, {DISK: first}, changes)
    elif not database.is_same(wanted, database.present):
        guarded, present = is_data(changes), database.present[0]
        if not guarded or present == ABSENT or choice.allows(path, first, present):
            selective.look_again(plan, changes)
            database.plan_state(wanted, guarded)
    database.share_its_fate()


def _unsee_what_was_ignored(plan: Plan, states: States) -> None:
    """No file is deleted because an ignore rule has gone since."""
    root = plan.view.root
    old_texts = {
        os.path.join(root, path): os.fsdecode(plan.draft.data(entry))
        for (path, holder), entry in states.items()
        if not holder and path.rpartition("/")[2] in (".gitignore", ".hutchignore")
    }
    rules = replace(Rules.above(plan.view.settings.include), instead=old_texts)
    for (path, holder), entry in states.items() if old_texts else ():
        now = plan.view.store.present.get(path) if entry == ABSENT and not holder else None
        if now and not now.pinned and rules.first_ignored(root, path, now.entry.kind is Kind.FOLDER):
            states[path, holder] = UNSEEN


def _plan_path(plan: Plan, path: str, wanted: dict[str, Entry], changes: Sequence[Change]) -> None:
    present = plan.view.store.present.state(path)
    disk = wanted.pop(DISK, present)
    if not disk.known:
        seen_to_change = any(change.before.content and change.after.known for change in changes)
        removed = disk.kind is Kind.IGNORED and disk != BUILT_IN and present == ABSENT
        if seen_to_change or removed or (disk.kind is not Kind.IGNORED and disk.note):
            plan.result.skipped.append(Skipped(path, f"it was not captured then: {why(disk.note)}"))
        return
    if not present.known:
        if present.kind is Kind.UNCAPTURED or disk.content:
            plan.leave(path, f"it cannot be saved first: {why(present.note)}")
        return
    steps = [Step(path, DISK, present, disk)] if disk != present else []
    steps += _buffer_steps(plan, path, wanted, present, disk)
    steps = [step._replace(data=is_data(changes)) for step in steps]
    if any(step.before != step.after for step in steps):
        plan.steps[path], plan.back_to[path] = steps, changes[0].id


def _buffer_steps(
    plan: Plan, path: str, wanted: dict[str, Entry], old_disk: Entry, disk: Entry
) -> list[Step]:
    draft = plan.draft
    editors = [state.editor for state in plan.view.editors if state.reachable]
    for holder in sorted(wanted.keys() - editors):
        if (entry := wanted.pop(holder)).kind is not Kind.UNSAVED:
            continue
        if editors:
            wanted[editors[0]] = entry
        else:
            plan.result.skipped.append(Skipped(path, "its unsaved text needs an open editor"))
    steps = []
    for editor in editors:
        buffer = plan.view.buffer(editor, path)
        before = draft.buffer(buffer.text) if buffer else draft.buffer(draft.text(old_disk) or "", Kind.CLEAN)
        after = wanted.get(editor, before)
        if after.kind is Kind.CLEAN:
            after = draft.buffer(draft.text(disk, buffer.text if buffer else "") or "", Kind.CLEAN)
        if Kind.UNSAVED in (before.kind, after.kind):
            steps.append(Step(path, editor, before, after))
    return steps
