"""Which changes still stand, whole or in part, and which turns are therefore active."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from hutch_ls.history.versions.draft import Draft
from hutch_ls.history.versions.merging import net_step
from hutch_ls.history.versions.rejected import without_rejected
from hutch_ls.model.entries import ABSENT, Change, Kind, Step
from hutch_ls.store.store import Store
from hutch_ls.store.tables.changes import Claim
from hutch_ls.store.tables.restores import Mark, Undone
from hutch_ls.text.hunks import without_hunks
from hutch_ls.worktree.sqlite.files import JOURNALS


def by_path(changes: Iterable[Change]) -> dict[str, list[Change]]:
    grouped: dict[str, list[Change]] = {}
    for change in changes:
        grouped.setdefault(change.path, []).append(change)
    return dict(sorted(grouped.items()))


def not_undone(store: Store, changes: Sequence[Change]) -> list[Change]:
    undone = {mark.subject for mark in store.restores.marks(Undone.CHANGE, (change.id for change in changes))}
    return [change for change in changes if change.id not in undone]


def is_work(change: Change) -> bool:
    """Running a program leaves folders for its logs, and reading a database leaves an empty journal."""
    if not change.data:
        return True
    if change.path.endswith(JOURNALS):
        return bool(change.before.size or change.after.size)
    return (change.before, change.after.kind) != (ABSENT, Kind.FOLDER)


def reverted_hunks(store: Store, changes: Sequence[Change]) -> set[int]:
    """Of the diff of exactly these changes to one path."""
    marks = store.restores.marks(Undone.HUNK, [changes[-1].id])
    return {mark.part for mark in marks if mark.first == changes[0].id}


def without_reverted_hunks(store: Store, draft: Draft, changes: Sequence[Change]) -> list[Change]:
    """Changes to one path, with those from which hunks were reverted replaced by what is left of them."""
    marks = store.restores.marks(Undone.HUNK, (change.id for change in changes))
    # Hunks are numbered in the changes as they were made.
    in_spans = {c.id for c in changes for mark in marks if mark.first <= c.id <= mark.subject}
    rest = without_rejected(store, draft, changes)
    left = [change if change.id in in_spans else each for change, each in zip(changes, rest, strict=True)]
    for first, last in sorted(
        {(mark.first, mark.subject) for mark in marks}, key=lambda span: span[0] - span[1]
    ):
        group = [change for change in left if first <= change.id <= last]
        if group and (group[0].id, group[-1].id) == (first, last):
            step = net_step(draft, group)
            gone = {mark.part for mark in marks if (mark.first, mark.subject) == (first, last)}
            at = left.index(group[0])
            left[at : at + len(group)] = [as_change(group, remainder(draft, step, gone))._replace(id=-last)]
    return [change._replace(id=abs(change.id)) for change in left]


def remainder(draft: Draft, step: Step, hunks: Collection[int]) -> Step:
    """The step, had it never had these hunks."""
    data = without_hunks(draft.data(step.before), draft.data(step.after), hunks)
    return step._replace(after=draft.make(step.after.kind, step.after.mode, data))


def as_change(group: Sequence[Change], step: Step) -> Change:
    return group[-1]._replace(holder=step.holder, before=step.before, after=step.after)


def is_doubtful(claims: Sequence[Claim], open_turns: Collection[int] = ()) -> bool:
    """As shown in history, where an open turn's claims are given the benefit of the doubt."""
    unconfirmed = any(claim.doubted or not (claim.confirmed or claim.turn in open_turns) for claim in claims)
    return unconfirmed or len({claim.turn for claim in claims}) > 1


def turns_behind(store: Store, marks: Iterable[Mark]) -> set[int]:
    marks = list(marks)
    changes = store.changes.by_ids(mark.subject for mark in marks if mark.kind is not Undone.TALK)
    claimed = {claim.turn for claims in store.changes.claims(changes).values() for claim in claims}
    return claimed | {mark.subject for mark in marks if mark.kind is Undone.TALK}


def set_marks(store: Store, snapshot: int, marks: Mapping[Mark, bool]) -> None:
    """A turn leaves the active branch once both its files and its conversation are undone."""
    store.restores.set_marks(snapshot, marks)
    for turn in store.turns.by_numbers(turns_behind(store, marks)):
        has_talk = turn.has_conversation or not store.changes.has_claims(turn.number)
        talks = has_talk and not store.restores.is_marked(Mark(Undone.TALK, turn.number))
        active = turn.state == "open" or talks or store.changes.has_standing(turn.number)
        if active != turn.active:
            turn.active = active
            store.turns.update(turn)
