"""What is pending now."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context
from hutch_ls.history.following.unrecorded import recorded_name
from hutch_ls.history.review import comments, commits
from hutch_ls.history.review.book import Book
from hutch_ls.history.review.views import FileView, review_of, views
from hutch_ls.history.turns.catch_up import trying
from hutch_ls.model.entries import Author
from hutch_ls.model.review import Review


def review(context: Context, given: Sequence[str], texts: bool) -> Review:
    """The person's own new edits are not recorded, so asking often adds nothing to history."""
    paths, is_shown = context.relative_paths(given), context.settings().review
    if not context.has_store or not is_shown:
        return Review(hidden=not is_shown)
    _catch_up_if_free(context)
    with trying(context) as work:
        store = work.store
        found = store.changes.at(capture(work))
        # An id names its hunk's change, which must therefore be in the log.
        is_news = bool(store.ledgers.commits()) or any(c.author is Author.AGENT and not c.data for c in found)
        book = Book(context.root, store)
        if is_news := is_news and not store.restores.pending():
            book.save()
            work.commit()
        remarks = comments.placed(store, work.editors, paths)
        result = review_of(book, views(book, work.editors, paths), remarks, texts)
    if is_news:
        context.editors.history_changed()
    return result


def review_file(context: Context, path: str, text: str) -> Review:
    path, is_shown = context.relative(path), context.settings().review
    if not context.has_store or not is_shown:
        return Review(hidden=not is_shown)
    with _glancing(context) as book:
        ledger = book.get(recorded_name(context.root, book.trail, path))
        shown = [FileView(book, path, ledger, text)] if ledger else []
        return review_of(book, shown, comments.placed_in(book.store, path, text), texts=True)


def waiting(context: Context) -> dict[str, int]:
    """How many hunks each file had at the last checkpoint."""
    if not context.has_store or not context.settings().review:
        return {}
    with _glancing(context) as book:
        return {path: len(ids) for path, ids in book.pending().items()}


@contextmanager
def _glancing(context: Context) -> Iterator[Book]:
    """Never waits."""
    _catch_up_if_free(context)
    with context.reading() as store:
        book = Book(context.root, store)
        for commit in commits.unrecorded(context.root, store):
            book.take_commit(commit)
        yield book


def _catch_up_if_free(context: Context) -> None:
    """So that each change is worked into its ledger only once."""
    with context.reading() as store:
        if not store.ledgers.is_behind():
            return
    with context.locked_if_free() as is_free:
        if is_free:
            with context.connected() as store:
                store.database.begin_writing()
                Book(context.root, store).save()
                store.database.commit()
