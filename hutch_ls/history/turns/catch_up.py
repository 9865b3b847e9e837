"""How every writing operation begins: the lock, a store, and whatever earlier processes left undone."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from hutch_ls.history.capture import snapshots
from hutch_ls.history.capture.saves import ask_editors, take_saves
from hutch_ls.history.context import Context
from hutch_ls.history.journal import finish_pending
from hutch_ls.history.turns import failures, lifecycle
from hutch_ls.history.work import Work
from hutch_ls.model.errors import HutchError
from hutch_ls.store.database import Database
from hutch_ls.store.store import Store
from hutch_ls.worktree import system
from hutch_ls.worktree.homes import upward_from
from hutch_ls.worktree.root import is_forbidden_root


@contextmanager
def writing(context: Context, *, creating: bool = False, alive: str | None = None) -> Iterator[Work]:
    """Commits at the end of the block. `alive` is a session that has just been heard from."""
    with locked_work(context, creating) as work:
        context.settle(work.settings)
        if work.store.restores.pending():
            work.recovered = finish_pending(work)
            work.editors = ask_editors(context)
        take_saves(work)
        noted = failures.take_into_history(work)
        _close_abandoned_turns(work, alive)
        yield work
        work.commit()
        failures.forget(noted)
    context.editors.history_changed()


@contextmanager
def trying(context: Context) -> Iterator[Work]:
    """As `writing`, but nothing done in the block is kept, and a pending restore stays pending."""
    with locked_work(context) as work:
        take_saves(work)
        failures.take_into_history(work)
        _close_abandoned_turns(work, None)
        yield work


@contextmanager
def locked_work(context: Context, creating: bool = False) -> Iterator[Work]:
    settings = context.settings()
    if not creating:
        context.require_store()
    elif is_forbidden_root(context.root):
        message = f"{context.root} is a home, top or shared temporary folder, which Hutch never records."
        raise HutchError("bad-root", message, "Work in the project's own folder.")
    with context.locked(creating):
        editors = ask_editors(context)
        is_new = creating and not context.has_store
        if is_new:
            context.require_root()
            context.settle(settings)
            with Database.create(context.folder) as database:
                database.set("root", context.root)
                database.set("tidied", time.time())
                database.set("created", time.time())
                snapshots.first_snapshot(Work(context, Store(database), settings))
            for folder in upward_from(context.folder):
                with suppress(PermissionError):
                    system.sync_folder(folder)
        with context.connected() as store:
            store.database.begin_writing()
            work = Work(context, store, settings, editors, scanned=is_new)
            if is_new:
                work.skipped = snapshots.not_captured(store)
                work.prepare_for_watching()
            yield work


def _close_abandoned_turns(work: Work, alive: str | None) -> None:
    for turn in work.store.turns.at_work():
        if turn.session != alive:
            lifecycle.close_if_abandoned(work, turn)
