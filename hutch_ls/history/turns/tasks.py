"""Work that a turn leaves running. A background command claims what nothing else explains, but never for
certain. A subagent claims nothing itself: its calls do, for the turn that started it.

| state | event | next |
|---|---|---|
| | a call ends and goes on running; a subagent is first heard of; a stop lists an unknown one | live |
| live | it is reported as over; a stop lists what runs, without it; its session or process ends | over |
| over | a stop lists it again; the subagent makes a call | live |
"""

from collections.abc import Sequence

from hutch_ls.history.turns import calls
from hutch_ls.model.checkpoints import Task
from hutch_ls.model.entries import Author
from hutch_ls.store.store import Store
from hutch_ls.store.tables.changes import Claim
from hutch_ls.store.tables.tasks import TaskRow
from hutch_ls.store.tables.turns import ActionRow, TurnRow


def leave_running(store: Store, call: ActionRow, key: str | None) -> None:
    store.tasks.put(TaskRow(call.turn, "command", key, call.number, call.command))


def note_subagent(store: Store, turn: TurnRow, key: str) -> None:
    task = store.tasks.by_key(turn.session, key) or TaskRow(turn.number, "subagent", key, live=False)
    if not task.live:
        task.live = True
        store.tasks.put(task)


def find(store: Store, session: str, key: str | None) -> TaskRow | None:
    """Where the report or the task has no name, it is only found if nothing else runs."""
    if key and (task := store.tasks.by_key(session, key)):
        return task
    live = store.tasks.live(session)
    return live[0] if len(live) == 1 and None in (key, live[0].key) else None


def end(store: Store, session: str, task: TaskRow) -> None:
    store.tasks.end(task)
    if task.kind == "subagent":
        calls.lapse(
            store, [call for call in store.turns.open_actions_of(session) if call.subagent == task.key]
        )


def agree_with(store: Store, turn: TurnRow, running: Sequence[Task]) -> None:
    """`running` is all that still runs in the turn's session, as its agent says."""
    unlisted = {task.id: task for task in store.tasks.live(turn.session)}
    for listed in running:
        key, command = listed["id"], listed.get("command")
        unnamed = [task for task in unlisted.values() if task.key is None and task.kind == listed["kind"]]
        unnamed.sort(key=lambda task: task.command != command)
        task = store.tasks.by_key(turn.session, key) or next(iter(unnamed), None)
        task = task or TaskRow(turn.number, listed["kind"], key, command=command, live=False)
        if task.kind == "command" and not task.live:
            _claim_missed(store, turn, task)
        unlisted.pop(task.id, None)
        task.key, task.live = key, True
        store.tasks.put(task)
    for task in unlisted.values():
        end(store, turn.session, task)


def _claim_missed(store: Store, turn: TurnRow, task: TaskRow) -> None:
    """It has been running unknown to Hutch, so what passed for the person's may be its work."""
    starters = (c for c in store.turns.actions(turn.number) if task.command and c.command == task.command)
    missed = store.changes.open_to_doubt(next((call.pre for call in starters), turn.pre))
    claim = Claim(task.turn, task.action, False, doubted=True, background=True)
    store.changes.claim_late([(change.id, claim) for change in missed if change.author is Author.PERSON])
