"""Keeping hunks, and taking a keep back. Neither writes a file."""

from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context
from hutch_ls.history.review import backlog
from hutch_ls.history.review.book import Book
from hutch_ls.history.review.choosing import Choice, choose, present_hunks, share_of
from hutch_ls.history.review.hunks import pending_hunks
from hutch_ls.history.turns.catch_up import writing
from hutch_ls.model.review import Kept, Review
from hutch_ls.present import reviews


def keep(context: Context, choice: Choice) -> Kept:
    if not context.has_store:
        return _stale(Review()) if choice.ids else Kept("nothing", [], [], "Nothing to keep")
    backlog.take_in(context)
    with writing(context) as work:
        capture(work)
        book = Book(context.root, work.store)
        chosen = choose(book, work.editors, choice)
        if chosen is None:
            return _stale(present_hunks(book, work.editors))
        number, turn = work.store.ledgers.last_keep() + 1, choice.turn_number(book)
        for view, hunks in chosen:
            events = [e for hunk in hunks for e in (*share_of(view, hunk, turn, later=False), *hunk.along)]
            keys = {event.key for event in events}
            view.recorded.verdicts.kept |= {key: number for key in keys if key[0] in view.recorded.deeds}
            book.put(view.path, view.recorded)
        book.save()
    ids = [hunk.id for _, hunks in chosen for hunk in hunks]
    paths = list(dict.fromkeys(view.path for view, _ in chosen))
    if not ids:
        return Kept("nothing", [], [], "Nothing to keep")
    return Kept("kept", ids, paths, f"Kept {reviews.hunks_of(len(ids), paths)}")


def unkeep(context: Context) -> Kept:
    nothing = Kept("nothing", [], [], "No keep to take back")
    if not context.has_store:
        return nothing
    with writing(context) as work:
        capture(work)
        book = Book(context.root, work.store)
        book.save()
        number, ids = work.store.ledgers.last_keep(), list[str]()
        paths = work.store.ledgers.kept_by(number) if number else []
        for path in paths:
            if ledger := book.get(path):
                verdicts = ledger.verdicts
                keys = {key for key, keep in verdicts.kept.items() if keep == number}
                verdicts.kept = {key: keep for key, keep in verdicts.kept.items() if key not in keys}
                ids += [hunk.id for hunk in pending_hunks(ledger) if any(e.key in keys for e in hunk.events)]
                book.put(path, ledger)
        book.save()
    if not paths:
        return nothing
    return Kept("unkept", ids, paths, f"Pending again: {reviews.hunks_of(len(ids), paths)}")


def _stale(review: Review) -> Kept:
    return Kept("stale", [], [], f"{reviews.STALE}, so nothing was kept", review)
