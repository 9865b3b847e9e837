"""The life of sessions and turns. A session has at most one open turn: the one that its agent is at.

| state | event | next |
|---|---|---|
| | a prompt of the person's; a call that belongs to no known turn | open |
| open | the agent stops | done, or interrupted if it says so |
| open | the next prompt | interrupted; done once one of its calls ends after all |
| open | the session ends, its process dies, it is long silent, or a restore takes it back | interrupted |
| done, interrupted | the agent goes on with no new prompt, as after a notification or a blocked stop | open |
| done, interrupted | a call that outlived it ends | the same, and its end moves to now |

Calls (`calls`) and what is left running (`tasks`) have lives of their own.
"""

import time

from hutch_ls.history.capture.arrivals import note_turn_start
from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.limits import check_name
from hutch_ls.history.refs import whole_id
from hutch_ls.history.turns import calls
from hutch_ls.history.work import Work
from hutch_ls.model.checkpoints import TurnState
from hutch_ls.model.errors import HutchError
from hutch_ls.settings import Settings
from hutch_ls.store.store import Store
from hutch_ls.store.tables.turns import SessionRow, TurnRow
from hutch_ls.worktree import system
from hutch_ls.worktree.git import gitfiles
from hutch_ls.worktree.git.queries import head_of

_LIVE_SECONDS = 24 * 3600


def heard_from(store: Store, id: str, agent: str | None = None) -> SessionRow:
    session = store.turns.session(id) or SessionRow(id, family=id, told=store.restores.last_number())
    session.seen, session.ended, session.agent = time.time(), False, agent or session.agent
    store.turns.put_session(session)
    return session


def find_session(store: Store, id: str) -> SessionRow:
    check_name("session id", id)
    session = store.turns.session(id) or store.turns.session(
        whole_id(id, (each.id for each in store.turns.sessions()))
    )
    if session is None:
        raise HutchError("no-such-session", f"There is no session {id}.", "`hutch session list` shows them.")
    return session


def is_live(session: SessionRow) -> bool:
    return not session.ended and time.time() - session.seen < _LIVE_SECONDS


def open_turn(store: Store, session: str) -> TurnRow | None:
    return next((turn for turn in store.turns.open() if turn.session == session), None)


def is_abandoned(store: Store, settings: Settings, turn: TurnRow) -> bool:
    """Whether an open turn's process has died, or its session has long been silent."""
    if turn.pid and not system.is_running(turn.pid):
        return True
    session = store.turns.session(turn.session)
    silence = time.time() - (session.seen if session else turn.started)
    return not turn.supervised and 0 < settings.silence_minutes * 60 < silence


def add_turn(work: Work, session: SessionRow, prompt: str, snapshot: int) -> TurnRow:
    store = work.store
    parents = store.turns.newest(1, family=session.family, active_only=True)
    turn = TurnRow(
        *(0, session.id, session.family, session.agent, prompt, "open"),
        active=True,
        parent=parents[0].number if parents else None,
        pre=snapshot,
        post=None,
        started=time.time(),
        head=head_of(work.context.root).commit,
        stash="".join(gitfiles.stashes(work.context.root)[-1:]),
    )
    store.turns.add(turn)
    note_turn_start(work)
    clear_redo(store, session.family, None)
    _update_handoff(work, turn)
    return turn


def close_turn(work: Work, turn: TurnRow, snapshot: int, state: TurnState) -> None:
    """Nothing more is expected of the turn, nor of the calls that its agent was waiting for."""
    open_calls = work.store.turns.open_actions_of(turn.session)
    is_open = turn.state == "open"
    calls.lapse(work.store, [c for c in open_calls if c.turn == turn.number or (is_open and not c.subagent)])
    if is_open:
        leave_turn(work, turn, snapshot, state)


def leave_turn(work: Work, turn: TurnRow, snapshot: int, state: TurnState) -> None:
    """The agent has moved on, whatever becomes of the turn's calls."""
    turn.state, turn.post, turn.finished = state, snapshot, time.time()
    work.store.turns.update(turn)
    _update_handoff(work, turn)


def reopen(store: Store, turn: TurnRow) -> TurnRow:
    turn.state, turn.post, turn.finished, turn.active = "open", None, None, True
    store.turns.update(turn)
    return turn


def close_if_abandoned(work: Work, turn: TurnRow) -> None:
    """Silence does not end a background command whose agent is known to live."""
    store = work.store
    if not is_abandoned(store, work.settings, turn):
        return
    lives = bool(turn.pid and system.is_running(turn.pid))
    if turn.state == "open" or store.turns.open_actions(turn.number):
        close_turn(work, turn, capture(work), "interrupted")
    elif not lives:
        capture(work)
    for task in () if lives else store.tasks.live(turn.session):
        if task.turn == turn.number:
            store.tasks.end(task)


def clear_redo(store: Store, *families: str | None) -> None:
    store.restores.drop_redo(row.number for row in store.restores.redoable() if row.family in families)


def _update_handoff(work: Work, turn: TurnRow) -> None:
    session = work.store.turns.session(turn.session)
    if session:
        head = head_of(work.context.root)
        kept = {key: value for key, value in (session.handoff or {}).items() if key != "modified_files"}
        session.handoff = kept | {"branch": head.branch, "last_commit": head.commit, "updated": session.seen}
        work.store.turns.put_session(session)
