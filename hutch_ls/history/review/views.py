"""A file's hunks in the text that the person sees, as the records that front ends draw."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from hutch_ls.history.review.book import Book
from hutch_ls.history.review.hunks import Pending, kept_version, pending_hunks
from hutch_ls.history.review.ledger import Ledger
from hutch_ls.history.versions import comparing, standing
from hutch_ls.history.versions.summaries import summarise_turn
from hutch_ls.model.editors import EditorState
from hutch_ls.model.entries import Entry, Kind, Step, is_within
from hutch_ls.model.review import Comment, Review, ReviewFile, ReviewHunk
from hutch_ls.present.paths import shown
from hutch_ls.store.tables.changes import Claim
from hutch_ls.text.diff import bare_lines
from hutch_ls.text.words import WordDiffer


class FileView:
    def __init__(self, book: Book, path: str, ledger: Ledger, text: str | None = None) -> None:
        """With `text`, as the person's editor shows the file."""
        self.book, self.path, self.recorded = book, path, ledger
        self.is_unsaved = text is not None and not book.draft.shows(book.store.present.state(path), text)
        self.ledger = (
            ledger if text is None else ledger.seen_as(book.draft, path, as_saved(book, ledger, text))
        )
        self.hunks = pending_hunks(self.ledger)

    def turn_of(self, edit: int) -> int:
        claims = self._claims.get(self.ledger.deeds[edit].change)
        return claims[-1].turn if claims else self.ledger.verdicts.turns[edit]

    def turns_of(self, hunk: Pending) -> list[int]:
        return sorted(set(map(self.turn_of, {event.credit for event in hunk.events})) - {0})

    def is_uncertain(self, hunk: Pending) -> bool:
        changes = {self.ledger.deeds[event.credit].change for event in hunk.events}
        return any(
            standing.is_doubtful(self._claims.get(change, []), self.book.open_turns) for change in changes
        )

    def record(self, texts: bool) -> ReviewFile:
        old_name, before = kept_version(self.book.draft, self.ledger)
        diff = comparing.whole_file(self.book.draft, Step(self.path, "", before, self.ledger.version))
        if old_name != self.path and self.ledger.version.content and before.content:
            diff.change, diff.renamed_from = "added", old_name
        file = ReviewFile(self.path, diff.change, [], diff.binary, self.is_unsaved, diff, diff.renamed_from)
        if texts:
            file.kept_text, file.text = diff.old_text, diff.new_text
        olds, news, differ = bare_lines(diff.old_text or ""), bare_lines(diff.new_text or ""), WordDiffer()
        for hunk in self.hunks:
            kind = "whole" if diff.binary and hunk.kind == "lines" else hunk.kind
            old_at, old, new_at, new, _ = hunk.region if kind == "lines" else (0, [], 0, [], [])
            old_lines, new_lines = olds[old_at : old_at + len(old)], news[new_at : new_at + len(new)]
            words = differ.changed_words(old_lines, old_at + 1, new_lines, new_at + 1)
            note = _note(hunk._replace(kind=kind), file, old_name, before, self.ledger.version)
            if kind == "lines" and old_lines == new_lines:
                note = "Only line ends or the encoding changed"
            place = (new_at + 1, old_lines, new_lines, old_at + 1)
            turns, is_uncertain = self.turns_of(hunk), self.is_uncertain(hunk)
            file.hunks.append(ReviewHunk(hunk.id, turns, *place, *words, is_uncertain, kind, note))
        return file

    @cached_property
    def _claims(self) -> dict[int, list[Claim]]:
        edits = {event.credit for hunk in self.hunks for event in (*hunk.events, *hunk.along)}
        return self.book.store.changes.claims_of(self.ledger.deeds[edit].change for edit in edits)


def as_saved(book: Book, ledger: Ledger, text: str) -> Entry:
    """The version that saving an editor's text would give."""
    return (
        ledger.version if book.draft.shows(ledger.version, text) else book.draft.on_disk(text, ledger.version)
    )


def view_of(book: Book, editors: Sequence[EditorState], path: str) -> FileView | None:
    """Unsaved text hides the disk, unless the disk has changed under it."""
    ledger = book.get(path)
    if ledger is None:
        return None
    disk = book.store.present.state(path)
    for buffer in filter(None, (state.buffer(path) for state in editors)):
        if ledger.holder or buffer.loaded is None or book.draft.shows(disk, buffer.loaded):
            return FileView(book, path, ledger, buffer.text)
    return FileView(book, path, ledger)


def views(book: Book, editors: Sequence[EditorState], paths: Collection[str] = ()) -> list[FileView]:
    """Of the files that have hunks. A renamed one is also chosen by its old name."""
    pending = book.pending()
    chosen = [path for path in pending if not paths or any(is_within(path, each) for each in paths)]
    if any(not book.store.present.get(path) for path in paths):
        chosen = [path for path in pending if path in chosen or _had_a_name_in(book, path, paths)]
    return [view for path in chosen if (view := view_of(book, editors, path)) and view.hunks]


def review_of(book: Book, shown_files: Iterable[FileView], comments: list[Comment], texts: bool) -> Review:
    files = [view.record(texts) for view in shown_files if view.hunks]
    numbers = {turn for file in files for hunk in file.hunks for turn in hunk.turns}
    return Review(files, comments, [summarise_turn(turn) for turn in book.store.turns.by_numbers(numbers)])


def _had_a_name_in(book: Book, path: str, paths: Collection[str]) -> bool:
    ledger = book.get(path)
    name = kept_version(book.draft, ledger).path if ledger and len(ledger.name) > 1 else path
    return any(is_within(name, each) for each in paths)


def _note(hunk: Pending, file: ReviewFile, old_name: str, before: Entry, after: Entry) -> str:
    match hunk.kind:
        case "rename":
            return f"Renamed from {shown(old_name)}"
        case "mode":
            return f"Mode {before.mode:o} to {after.mode:o}"
        case "whole":
            is_link = Kind.LINK in (before.kind, after.kind)
            what = "Link" if is_link else "Binary file" if file.binary else "Empty file"
            return f"{what} {'changed' if before.content and after.content else file.change}"
    return ""
