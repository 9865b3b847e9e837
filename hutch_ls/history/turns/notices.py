"""What an agent has to be told, once: restores that its conversation missed, and a dead session's work."""

from collections.abc import Sequence

from hutch_ls.history import limits
from hutch_ls.history.context import Context
from hutch_ls.history.turns import handoff
from hutch_ls.history.turns.catch_up import writing
from hutch_ls.history.versions.summaries import files_of_steps
from hutch_ls.store.store import Store
from hutch_ls.store.tables.restores import RestoreRow
from hutch_ls.store.tables.turns import SessionRow
from hutch_ls.text.printable import printable

_MAX_PATHS = 20
_MAX_CHARACTERS = 600


def take(context: Context, id: str) -> list[str]:
    limits.check_name("session id", id)
    if not context.has_store:
        return []
    with context.reading() as store:
        session = store.turns.session(id)
        if session is None or (
            session.told == store.restores.last_number() and not _predecessor(store, session)
        ):
            return []
    with writing(context, alive=id) as work:
        store, notices = work.store, []
        session = store.turns.session(id) or session
        if work.settings.restore_notes:
            notices.append(_restore_notice(store, session))
        session.told = store.restores.last_number()
        store.turns.put_session(session)
        if dead := _predecessor(store, session):
            if work.settings.handoff_notes:
                notices.append(_handoff_notice(context, store, dead))
            dead.handoff = (dead.handoff or {}) | {"passed_on": dead.seen}
            store.turns.put_session(dead)
        return [notice for notice in notices if notice]


def has_news_of_review(context: Context, id: str) -> bool:
    limits.check_name("session id", id)
    if not context.has_store:
        return False
    with context.reading() as store:
        return bool(store.turns.session(id) and (store.comments.all() or untold_rejects(store, id)))


def untold_rejects(store: Store, id: str) -> list[RestoreRow]:
    session = store.turns.session(id)
    return (
        [each for each in store.restores.after(session.told) if each.operation == "reject"] if session else []
    )


def skip_newest(context: Context, id: str) -> None:
    with writing(context, alive=id) as work:
        count_as_told(work.store, id)


def count_as_told(store: Store, id: str) -> None:
    """The newest restore was the session's own doing. If it has missed earlier ones, it hears of them all."""
    if (session := store.turns.session(id)) and session.told == store.restores.last_number() - 1:
        session.told += 1
        store.turns.put_session(session)


def _restore_notice(store: Store, session: SessionRow) -> str:
    changes = [
        c for restore in store.restores.after(session.told) for c in store.changes.at(restore.post or 0)
    ]
    files = [f"{file.path} ({file.change})" for file in files_of_steps(changes)]
    if not files:
        return ""
    return (
        "Hutch: since your last turn the user took back or restored changes, so these files are not as you "
        f"left them: {_listed(files)}. Read them again before relying on them; do not redo that work unasked."
    )


def _predecessor(store: Store, session: SessionRow) -> SessionRow | None:
    """For a new session, the one just before it, if that stopped mid-turn and nobody has been told."""
    own = store.turns.newest(2, family=session.family)
    last = store.turns.get(own[0].number - 1) if len(own) == 1 else None
    # An open turn whose process is known to live has not died.
    if last is None or last.state == "done" or (last.state == "open" and last.pid):
        return None
    dead = store.turns.session(last.session)
    return dead if dead and dead.handoff and dead.handoff.get("passed_on") != dead.seen else None


def _handoff_notice(context: Context, store: Store, dead: SessionRow) -> str:
    left = handoff.describe(context, store, dead)
    if left.stale:
        return ""
    facts = {
        "Its last prompt": left.last_prompt,
        "Task": left.task,
        "Step": " ".join(filter(None, (left.step, left.step_title))),
        "Work item": left.work_item,
        "Notes": left.notes,
        "Branch": left.branch,
        "Last commit": left.last_commit[:12],
    }
    lines = [
        f"Hutch: the previous session here did not finish its turn, {left.age_seconds // 60} minutes ago."
    ]
    lines += [f"{label}: {printable(value[:_MAX_CHARACTERS])}" for label, value in facts.items() if value]
    if left.modified_files:
        lines.append(f"Modified since the last commit: {_listed(left.modified_files)}")
    return "\n".join(lines)


def _listed(items: Sequence[str]) -> str:
    more = f" and {len(items) - _MAX_PATHS} more" if len(items) > _MAX_PATHS else ""
    return ", ".join(map(printable, items[:_MAX_PATHS])) + more
