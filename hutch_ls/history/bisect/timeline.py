"""The states between two checkpoints. State 0 is the first, and each stage leads to the next state."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from hutch_ls.history.versions import standing
from hutch_ls.model.entries import Author, Change, Entry
from hutch_ls.store.store import Store
from hutch_ls.store.tables.restores import BISECT

# The order in which one difference on disk is split among its authors.
_RANKS = {Author.GIT: 0, Author.PERSON: 1}


class Owner(NamedTuple):
    author: Author
    turn: int | None = None
    restore: str | None = None


class Stage(NamedTuple):
    owner: Owner
    action: int | None
    changes: list[Change]
    uncertain: bool
    is_taken_back: bool


def stages(store: Store, first: int, last: int) -> list[Stage]:
    """Ignored data and unsaved text do not take part."""
    restores = {restore.post: restore for restore in store.restores.after(0)}
    visits = {post for post, restore in restores.items() if restore.operation == BISECT}
    changes = [
        c
        for c in store.changes.after(first)
        if c.snapshot <= last and c.snapshot not in visits and not (c.holder or c.data)
        if c.before.known and c.after.known
    ]
    changes.sort(key=lambda change: (change.snapshot, _RANKS.get(change.author, 2)))
    claims = store.changes.claims(changes)
    working = [turn.number for turn in store.turns.open()]

    def maker(change: Change) -> tuple[Owner, int | None]:
        for claim in claims.get(change.id, ()):
            return Owner(Author.AGENT, claim.turn), claim.action or None
        restore = restores.get(change.snapshot) if change.author is Author.RESTORE else None
        return Owner(change.author, None, restore.id if restore else None), None

    groups = ((key, list(group)) for key, group in groupby(changes, maker))
    stands = {change.id for change in standing.not_undone(store, changes)}
    return [
        Stage(
            *key,
            group,
            uncertain=any(standing.is_doubtful(claims.get(c.id, ()), working) for c in group),
            is_taken_back=not any(c.id in stands for c in group),
        )
        for key, group in groups
    ]


def state(all_stages: Sequence[Stage], index: int) -> dict[str, Entry]:
    """Of the paths that any stage changes."""
    entries = {change.path: change.after for stage in all_stages[:index] for change in stage.changes}
    later = (change for stage in reversed(all_stages[index:]) for change in reversed(stage.changes))
    return entries | {change.path: change.before for change in later}
