"""What is left of a change once some of its lines have been rejected in review.

A mark names a range of lines. Those that the change added go by their numbers after it, and those that it
removed by minus their numbers before it. Far beyond both lie the numbers for the file's mode and its name.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby

from hutch_ls.history.versions.draft import MAX_TEXT_BYTES, Draft
from hutch_ls.model.entries import Change, Entry, Kind
from hutch_ls.store.store import Store
from hutch_ls.store.tables.restores import Mark, Undone
from hutch_ls.text.diff import changed_runs, split_lines
from hutch_ls.text.encoding import lossless_codec

FORM_LINES = 1 << 40
NAME_LINES = 1 << 41


def marks_for(change: int, lines: Iterable[int]) -> Iterator[Mark]:
    for _, group in groupby(enumerate(sorted(set(lines))), key=lambda each: each[1] - each[0]):
        numbers = [line for _, line in group]
        yield Mark(Undone.LINES, change, numbers[-1], numbers[0])


def without_rejected(store: Store, draft: Draft, changes: Sequence[Change]) -> list[Change]:
    rejected: dict[int, set[int]] = {}
    for mark in store.restores.marks(Undone.LINES, (change.id for change in changes)):
        rejected.setdefault(mark.subject, set()).update(range(mark.first, mark.part + 1))
    return [
        change._replace(after=_remainder(draft, change, rejected[change.id]))
        if change.id in rejected and change.after.content
        else change
        for change in changes
    ]


def _remainder(draft: Draft, change: Change, rejected: Collection[int]) -> Entry:
    before, after = change.before, change.after
    if FORM_LINES + 1 in rejected and before.kind is after.kind:
        after = after._replace(mode=before.mode)
    is_small = Kind.LINK not in (before.kind, after.kind) and max(before.size, after.size) <= MAX_TEXT_BYTES
    codec = lossless_codec(draft.data(before), draft.data(after)) if is_small else None
    if codec is None:
        return before._replace(mode=after.mode) if 1 in rejected and before.content else after
    old, new = (split_lines(draft.data(side).decode(codec)) for side in (before, after))
    for start, end, new_start, new_end in reversed(changed_runs(old, new)):
        back = [old[at] for at in range(start, end) if -at - 1 in rejected]
        staying = [at for at in range(new_start, new_end) if at + 1 not in rejected]
        # Old lines go where the first rejected line stood.
        place = next((step for step, at in enumerate(staying) if at != new_start + step), len(staying))
        lines = [new[at] for at in staying]
        new[new_start:new_end] = lines[:place] + back + lines[place:]
    return draft.make(after.kind, after.mode, "".join(new).encode(codec))
