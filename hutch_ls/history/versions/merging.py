"""Takes changes back from one version of one path.

It does so twice: keeping the present side of every clash, and taking the old side. There is a conflict
only if the two results differ, so a clash in a middle step that a later one settles is none.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from hutch_ls.history.versions.draft import BUFFER_KINDS, MAX_TEXT_BYTES, Draft
from hutch_ls.model.entries import ABSENT, Author, Change, Entry, Kind, Note, Step
from hutch_ls.text.merge import merge, same_but_for_layout

Pair = tuple[Entry, Entry]
"""Before and after."""


class Undone(NamedTuple):
    kept: Entry
    taken: Entry


def take_back(
    draft: Draft, pairs: Sequence[Pair], present: Entry, path: str = "", *, by_words: bool = False
) -> Undone:
    """`pairs` come oldest first, in the same form as `present`: all of disk or all of buffers.

    With a `path`, which tells the language, a formatter's changes give way. Recording passes none.
    """
    take_one = partial(_take_back_one, draft, path, by_words)
    kept = taken = present
    for before, after in reversed(joined(pairs)):
        undone = take_one(before, after, kept)
        kept, taken = undone.kept, (undone if taken == kept else take_one(before, after, taken)).taken
    return Undone(kept, taken)


def joined(pairs: Sequence[Pair]) -> list[Pair]:
    """Changes that follow one another directly, as one."""
    runs: list[Pair] = []
    for before, after in pairs:
        runs.append((runs.pop()[0] if runs and runs[-1][1] == before else before, after))
    return runs


def for_disk(draft: Draft, change: Change, like: Entry) -> Pair:
    if not change.holder:
        return change.before, change.after
    before, after = (draft.on_disk(draft.text(side) or "", like) for side in (change.before, change.after))
    return ABSENT if change.before.note == Note.NO_FILE else before, after


def for_buffer(draft: Draft, change: Change, like: str) -> Pair | None:
    """None for a change that no buffer could show. Buffers are compared as unsaved, whatever they were."""
    if change.holder:
        old, new = (side._replace(kind=Kind.UNSAVED, note="") for side in (change.before, change.after))
        return old, new
    before, after = draft.text(change.before, like), draft.text(change.after, like)
    if after is None or change.after.kind is not Kind.FILE:
        return None
    # Where there was no text before, undoing the change leaves no buffer.
    gone = before is None or change.before.kind is not Kind.FILE
    return Entry(Kind.ABSENT) if gone else draft.buffer(before or ""), draft.buffer(after)


def tells_of(draft: Draft, in_buffer: Change, on_disk: Change) -> bool:
    """Whether a buffer's change is its own account of a change on disk, rather than an edit on top of it."""
    if in_buffer.snapshot != on_disk.snapshot or in_buffer.before == in_buffer.after:
        return False
    on_top = in_buffer.before.kind is Kind.CLEAN and draft.shows(
        on_disk.after, draft.text(in_buffer.before) or ""
    )
    return not on_top or on_disk.author is Author.RESTORE


def net_step(draft: Draft, changes: Sequence[Change]) -> Step:
    """What some changes to one path did together, without what others did in between."""
    last, pairs = _as_shown(draft, changes)
    after = pairs[-1][1]
    before = take_back(draft, pairs, after, last.path).taken
    if len(joined(pairs)) > 1:
        # Where someone else rewrote these changes' lines, the last version has that person's side.
        after = take_back(draft, [(new, old) for old, new in reversed(pairs)], before, last.path).taken
    if last.after.kind is Kind.UNSAVED:
        # The same snapshot may hold another edit on disk, which the buffer has not loaded.
        for change in changes:
            if not change.holder and (pair := for_buffer(draft, change, draft.text(after) or "")):
                after = take_back(draft, [pair[::-1]], after).kept
    return Step(last.path, last.holder, before, after)


def is_tangled(draft: Draft, changes: Sequence[Change]) -> bool:
    """Whether others' edits in between overlap the changes, so that `net_step` cannot tell them apart."""
    last, pairs = _as_shown(draft, changes)
    kept, taken = take_back(draft, pairs, pairs[-1][1], last.path)
    return kept != taken


def _as_shown(draft: Draft, changes: Sequence[Change]) -> tuple[Change, list[Pair]]:
    """The last change that the person saw, and all those in its form. A buffer hides the disk."""
    in_buffers = [change for change in changes if change.holder and change.before != change.after]
    on_disk = [
        c for c in changes if not c.holder and not any(tells_of(draft, twin, c) for twin in in_buffers)
    ]
    shown = sorted(in_buffers + on_disk, key=lambda change: change.id) or changes
    last = shown[-1]
    if not last.holder:
        return last, [for_disk(draft, change, last.after) for change in shown]
    like = draft.text(last.after) or ""
    return last, [pair for change in shown if (pair := for_buffer(draft, change, like))]


def _take_back_one(
    draft: Draft, path: str, by_words: bool, before: Entry, after: Entry, present: Entry
) -> Undone:
    if present in (before, after):
        return Undone(before, before)
    if before == after:
        return Undone(present, present)
    if not before.kind == after.kind == present.kind:
        if _is_reformatted(draft, after, present, path):
            return Undone(before, before)
        if _is_reformatted(draft, before, present, path):
            return Undone(present, present)
        if Kind.FOLDER in (before.kind, after.kind) and before.kind in (after.kind, present.kind):
            return Undone(present, present)  # A folder's mode is moot once it is gone, or back.
        if before.kind is Kind.FOLDER or after.kind is not Kind.FOLDER or present.kind is not Kind.FOLDER:
            return Undone(present, before)
        return Undone(before, before)
    # Each bit of the mode goes back unless someone has changed it since.
    mode = present.mode ^ ((before.mode ^ after.mode) & ~(present.mode ^ after.mode))
    old, now = before._replace(mode=mode), present._replace(mode=mode)
    if present.content in (before.content, after.content):
        return Undone(old, old)
    if before.content == after.content:
        return Undone(now, now)
    if not _can_merge(before, after, present):
        return Undone(now, old)
    merged = merge(draft.data(after), draft.data(present), draft.data(before), path, by_words=by_words)
    return Undone(*(draft.make(present.kind, mode, data) for data in merged))


def _can_merge(*entries: Entry) -> bool:
    return all(each.kind in (Kind.FILE, *BUFFER_KINDS) and each.size <= MAX_TEXT_BYTES for each in entries)


def _is_reformatted(draft: Draft, old: Entry, new: Entry, path: str) -> bool:
    if not path or (old.kind, old.mode) != (new.kind, new.mode) or not _can_merge(old, new):
        return False
    return same_but_for_layout(draft.data(old), draft.data(new), path)
