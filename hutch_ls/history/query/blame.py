"""Which turn wrote each line of a file's present text."""

from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context
from hutch_ls.history.following.ownership import Owner, Ownership
from hutch_ls.history.following.trail import Trail
from hutch_ls.history.following.unrecorded import recorded_name
from hutch_ls.history.memo import Memo, text_key
from hutch_ls.history.turns.catch_up import trying
from hutch_ls.history.versions.draft import MAX_TEXT_BYTES, Draft
from hutch_ls.history.versions.summaries import summarise_turn
from hutch_ls.model.diffs import Blame, BlamedLine
from hutch_ls.model.errors import HutchError
from hutch_ls.present.paths import shown
from hutch_ls.store.store import Store
from hutch_ls.text.diff import bare_lines
from hutch_ls.text.encoding import as_decoded, decode
from hutch_ls.worktree.read import read_file


def blame(context: Context, path: str, text: str | None) -> Blame:
    path = context.relative(path)
    if not context.has_store:
        lines = bare_lines(_text_on_disk(context, path) if text is None else text)
        return Blame([BlamedLine(number, None, text=line) for number, line in enumerate(lines, 1)], [])
    if text is not None:
        with context.reading() as store:
            return _blame(context, store, context.memo, path, text)
    with trying(context) as work:
        buffer = next(filter(None, (state.buffer(path) for state in work.editors)), None)
        text = buffer.text if buffer else _text_on_disk(context, path)
        # What is new in the file may have come from another.
        if not buffer and not Draft(work.store.contents).shows(work.store.present.state(path), text):
            capture(work)
            # This snapshot will be rolled back, so nothing of it may be remembered.
            return _blame(context, work.store, Memo(), path, text)
    return blame(context, path, text)


def blame_line(context: Context, path: str, text: str, line: int) -> Blame:
    """Of one line, and without its text."""
    with context.reading() as store:
        owners = _owners(context.root, store, context.memo, context.relative(path), text)[line - 1 : line]
        return _as_blame(store, owners, [""] * len(owners), line)


def _blame(context: Context, store: Store, memo: Memo, path: str, text: str) -> Blame:
    return _as_blame(store, _owners(context.root, store, memo, path, text), bare_lines(text), 1)


def _owners(root: str, store: Store, memo: Memo, path: str, text: str) -> list[Owner | None]:
    trail = Trail(store, Draft(store.contents))
    name = recorded_name(root, trail, path)
    key = "blame", store.database.revision, name

    def work_out() -> list[Owner | None]:
        replayed = memo.recall(key, lambda: Ownership(trail).replay(name), lambda found: found.disk.size)
        recorded, lines = store.present.state(name), bare_lines(text)
        is_plain = text.isascii() or recorded.size > MAX_TEXT_BYTES
        return replayed.owners_of(lines if is_plain else as_decoded(lines, trail.draft.data(recorded)))

    return memo.recall((key, text_key(text)), work_out, len)


def _as_blame(store: Store, owners: list[Owner | None], lines: list[str], first: int) -> Blame:
    turns = store.turns.by_numbers({owner.turn for owner in owners if owner})
    blamed = [
        BlamedLine(number, owner.turn if owner else None, bool(owner and owner.uncertain), line)
        for number, (line, owner) in enumerate(zip(lines, owners, strict=True), first)
    ]
    return Blame(blamed, [summarise_turn(turn) for turn in turns])


def _text_on_disk(context: Context, path: str) -> str:
    data = read_file(context.root, path, MAX_TEXT_BYTES)
    text = None if data is None else decode(data)
    if text is None:
        hint = "Blame is for text files of up to 16 MiB. `hutch log` lists the versions of any file."
        raise HutchError("not-text", f"{shown(path)} is missing, binary or too large.", hint)
    return text
