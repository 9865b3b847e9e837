"""What is pending now."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context
from hutch_ls.history.following.trail import Trail
from hutch_ls.history.following.unrecorded import recorded_name
from hutch_ls.history.memo import text_key
from hutch_ls.history.review import backlog, comments, commits
from hutch_ls.history.review.book import Book
from hutch_ls.history.review.views import FileView, review_of, views
from hutch_ls.history.turns.catch_up import trying
from hutch_ls.history.versions.draft import Draft
from hutch_ls.model.entries import Author
from hutch_ls.model.review import Review
from hutch_ls.store.store import Store
from hutch_ls.store.tables.review import CommitRow

_FLOOD = 5000
"""Working more changes than this into their ledgers takes too long for a glance."""


def review(context: Context, given: Sequence[str], texts: bool) -> Review:
    """The person's own new edits are not recorded, so asking often adds nothing to history."""
    paths, is_shown = context.relative_paths(given), context.settings().review
    if not context.has_store or not is_shown:
        return Review(hidden=not is_shown)
    backlog.take_in(context)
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


def review_file(context: Context, path: str, text: str, texts: bool) -> Review:
    path, is_shown = context.relative(path), context.settings().review
    if not context.has_store or not is_shown:
        return Review(hidden=not is_shown)
    backlog.take_in_without_waiting(context, _FLOOD)
    with context.reading() as store:
        name = recorded_name(context.root, Trail(store, Draft(store.contents)), path)
        unrecorded = tuple(commits.unrecorded(context.root, store))

        def work_out() -> Review:
            book = _glance(context, store, unrecorded, name if backlog.size(store) > _FLOOD else None)
            shown = [FileView(book, path, ledger, text)] if (ledger := book.get(name)) else []
            found = review_of(book, shown, comments.placed_in(store, path, text), texts)
            for file in found.files:
                file.diff = replace(file.diff, old_text=None, new_text=None, old_data=None, new_data=None)
            return found

        key = "review", store.database.revision, path, name, unrecorded, text_key(text), texts
        return context.memo.recall(key, work_out, _weight)


def waiting(context: Context) -> dict[str, int] | None:
    """How many hunks each file had at the last checkpoint. None if working that out would take long."""
    if not context.has_store or not context.settings().review:
        return {}
    backlog.take_in_without_waiting(context, _FLOOD)
    with context.reading() as store:
        if backlog.size(store) > _FLOOD:
            return None
        book = _glance(context, store, commits.unrecorded(context.root, store))
        return {path: len(ids) for path, ids in book.pending().items()}


def _glance(context: Context, store: Store, unrecorded: Iterable[CommitRow], only: str | None = None) -> Book:
    book = Book(context.root, store, only=only)
    for commit in unrecorded:
        book.take_commit(commit)
    return book


def _weight(found: Review) -> int:
    lines = (
        line for file in found.files for hunk in file.hunks for line in (*hunk.old_lines, *hunk.new_lines)
    )
    return sum(map(len, lines)) + sum(
        len(file.text or "") + len(file.kept_text or "") for file in found.files
    )
