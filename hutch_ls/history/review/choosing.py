"""Which hunks a keep or a reject means."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hutch_ls.history import refs
from hutch_ls.history.review import comments
from hutch_ls.history.review.book import Book
from hutch_ls.history.review.hunks import Pending
from hutch_ls.history.review.views import FileView, review_of, views
from hutch_ls.history.review.weave import Event
from hutch_ls.model.editors import EditorState
from hutch_ls.model.errors import HutchError
from hutch_ls.model.review import Review


class Chosen(NamedTuple):
    view: FileView
    hunks: list[Pending]


@dataclass(frozen=True)
class Choice:
    """Each of `ids`, `paths` and `turn` that is given narrows it."""

    ids: tuple[str, ...]
    paths: tuple[str, ...]
    turn: int | str | None

    @staticmethod
    def parse(
        verb: str, ids: Sequence[str], paths: Sequence[str], turn: int | str | None, all: bool
    ) -> "Choice":
        if all == bool(ids or paths or turn is not None):
            message = "--all goes with no other choice." if all else f"Say what to {verb}."
            raise HutchError(
                "usage", message, "Give hunks' ids from `hutch review`, --path, --turn or --all."
            )
        tidy = (id.strip().lower() for id in ([ids] if isinstance(ids, str) else ids))
        return Choice(tuple(dict.fromkeys(tidy)), tuple(paths), turn)

    def turn_number(self, book: Book) -> int | None:
        if self.turn is None:
            return None
        if not str(self.turn).isdecimal():
            raise HutchError("usage", f"{self.turn!r:.80} is not a turn.", "Give its number.")
        return refs.find_part(book.store, self.turn).turn.number


def choose(book: Book, editors: Sequence[EditorState], choice: Choice) -> list[Chosen] | None:
    """None if an id is no hunk's any more."""
    turn, wanted = choice.turn_number(book), set(choice.ids)
    found: list[Chosen] = []
    for view in _with_ids(book, editors, choice) if choice.ids else views(book, editors, choice.paths):
        hunks = [hunk for hunk in view.hunks if not choice.ids or hunk.id in wanted]
        wanted.difference_update(hunk.id for hunk in hunks)
        if hunks := [hunk for hunk in hunks if turn is None or turn in view.turns_of(hunk)]:
            found.append(Chosen(view, hunks))
    return None if wanted else found


def present_hunks(book: Book, editors: Sequence[EditorState]) -> Review:
    return review_of(book, views(book, editors), comments.placed(book.store, editors), texts=False)


def share_of(view: FileView, hunk: Pending, turn: int | None, *, later: bool) -> list[Event]:
    """A turn's events in a hunk, with those of `later` or else earlier turns that rewrote the same lines."""
    if turn is None:
        return hunk.events
    runs = {(e.credit, e.run) for e in hunk.events if view.turn_of(e.credit) == turn}
    while True:
        grown = set(runs)
        for events in hunk.region.events:
            own = [at for at, event in enumerate(events) if (event.credit, event.run) in runs]
            linked = (events[: own[-1]] if later else events[own[0] :]) if own else []
            grown.update((event.credit, event.run) for event in linked)
        if grown == runs:
            return [event for event in hunk.events if (event.credit, event.run) in runs]
        runs = grown


def _with_ids(book: Book, editors: Sequence[EditorState], choice: Choice) -> list[FileView]:
    """An id may have been seen in any editor's unsaved text."""
    unsaved = [buffer for state in editors for buffer in state.buffers]
    likely = {path for path, ids in book.pending().items() if not set(ids).isdisjoint(choice.ids)}
    likely.update(buffer.path for buffer in unsaved)
    listed = views(book, editors, choice.paths or likely) if choice.paths or likely else []
    typed = ((buffer, book.get(buffer.path)) for buffer in unsaved if not choice.paths)
    return listed + [FileView(book, buffer.path, ledger, buffer.text) for buffer, ledger in typed if ledger]
