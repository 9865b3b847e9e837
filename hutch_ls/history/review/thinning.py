"""Drops from the ledgers what only pruned changes could bring back. What is pending stays."""

from hutch_ls.history.review.book import Book
from hutch_ls.history.review.hunks import pending_hunks
from hutch_ls.history.review.weave import Cell, Verdicts


def thin_out(book: Book) -> None:
    for path in book.store.ledgers.paths():
        ledger = book.get(path)
        if ledger is None:
            continue
        logged = {change.id for change in book.store.changes.by_ids(d.change for d in ledger.deeds.values())}
        edits = {edit for edit, deed in ledger.deeds.items() if deed.change in logged}
        text = [cell for cell in ledger.text if _is_needed(cell, ledger.verdicts, edits)]
        if edits.isdisjoint(ledger.verdicts.turns) and not pending_hunks(ledger):
            book.put(path, None)
        elif len(text) < len(ledger.text):
            ledger.text = text
            book.put(path, ledger)
    book.save()


def _is_needed(cell: Cell, verdicts: Verdicts, logged: set[int]) -> bool:
    is_shown = verdicts.is_there(cell) or verdicts.is_in_kept_text(cell)
    return is_shown or any(event.edit in logged for event in cell.events)
