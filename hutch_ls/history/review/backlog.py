"""Works the log's new changes into the ledgers, so that each is worked in only once.

After many turns with no review that takes seconds. So it is done with no lock, and only storing it takes one.
"""

from hutch_ls.history.context import Context
from hutch_ls.history.review.book import Book
from hutch_ls.store.store import Store
from hutch_ls.store.tables.review import CommitRow

_Start = tuple[int, list[CommitRow]]
"""Whoever else takes anything in, or notes a commit, changes this."""


def size(store: Store) -> int:
    return store.changes.last_id() - store.ledgers.through


def take_in(context: Context) -> None:
    if worked_out := _work_out(context):
        with context.locked():
            _store(context, *worked_out)


def take_in_without_waiting(context: Context, at_most: int) -> None:
    with context.reading() as store:
        is_small = size(store) <= at_most
    if is_small and (worked_out := _work_out(context)):
        with context.locked_if_free() as is_free:
            if is_free:
                _store(context, *worked_out)


def _work_out(context: Context) -> tuple[Book, _Start] | None:
    if not context.has_store:
        return None
    with context.reading() as store:
        return (Book(context.root, store), _start(store)) if store.ledgers.is_behind() else None


def _store(context: Context, book: Book, start: _Start) -> None:
    with context.connected() as store:
        store.database.begin_writing()
        if _start(store) == start:
            book.save_in(store)
            store.database.commit()


def _start(store: Store) -> _Start:
    return store.ledgers.through, store.ledgers.commits()
