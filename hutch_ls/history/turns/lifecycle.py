"""The life of sessions and of their open turns."""

import time

from hutch_ls.history.limits import check_name
from hutch_ls.history.work import Work
from hutch_ls.model.checkpoints import TurnState
from hutch_ls.model.errors import HutchError
from hutch_ls.settings import Settings
from hutch_ls.store.store import Store
from hutch_ls.store.turns import SessionRow, TurnRow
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
    session = store.turns.session(id)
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
    store.database.set("turn began", work.began_ns)
    clear_redo(store, session.family, None)
    _update_handoff(work, turn)
    return turn


def close_turn(work: Work, turn: TurnRow, snapshot: int, state: TurnState) -> None:
    for action in work.store.turns.open_actions(turn.number):
        action.post = snapshot
        work.store.turns.put_action(action)
    turn.state, turn.post, turn.finished = state, snapshot, time.time()
    work.store.turns.update(turn)
    _update_handoff(work, turn)


def confirm(store: Store, turn: TurnRow) -> None:
    """The agent has shown that it was still at work, so what the turn has claimed so far is its own."""
    if not turn.failure:
        store.changes.confirm(turn.number)


def clear_redo(store: Store, *families: str | None) -> None:
    store.restores.drop_redo(row.number for row in store.restores.redoable() if row.family in families)


def _update_handoff(work: Work, turn: TurnRow) -> None:
    session = work.store.turns.session(turn.session)
    if session:
        head = head_of(work.context.root)
        kept = {key: value for key, value in (session.handoff or {}).items() if key != "modified_files"}
        session.handoff = kept | {"branch": head.branch, "last_commit": head.commit, "updated": session.seen}
        work.store.turns.put_session(session)
