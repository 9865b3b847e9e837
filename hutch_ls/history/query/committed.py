"""Which turns are in git's HEAD.

A turn is, if `commit` made a commit of it that HEAD still holds, or if HEAD has each of its files as the turn
left it or as it was at some later time. The second covers the person's own commits, amends and rebases.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from hutch_ls.history.versions import standing
from hutch_ls.model.entries import Change
from hutch_ls.store.store import Store
from hutch_ls.store.tables.turns import TurnRow
from hutch_ls.worktree.git import held, queries
from hutch_ls.worktree.git.program import NoAnswerError

_COMMITS = "commits"


def committed_turns(root: str, store: Store, turns: Sequence[TurnRow]) -> set[int]:
    made: dict[str, str] = store.database.get(_COMMITS, {})
    commits = {turn.number: made[str(turn.number)] for turn in turns if str(turn.number) in made}
    head = queries.head_of(root).commit
    done: set[int] = set()
    with suppress(NoAnswerError):
        if commits:
            kept = held.commits_in_head(root, set(commits.values()))
            done = {number for number, commit in commits.items() if commit in kept}
        if head:
            done |= _by_content(root, store, {turn.number for turn in turns if turn.head != head} - done)
    return done


def note_commit(store: Store, turns: Iterable[int], commit: str) -> None:
    made: dict[str, str] = store.database.get(_COMMITS, {}) | {str(number): commit for number in turns}
    kept = {str(turn.number) for turn in store.turns.by_numbers(map(int, made))}
    store.database.set(_COMMITS, {number: made[number] for number in kept})


def _by_content(root: str, store: Store, turns: set[int]) -> set[int]:
    claimed = standing.not_undone(store, store.changes.of_turns(turns))
    changes = [c for c in claimed if not c.data and (c.before.content or c.after.content)]
    if not changes:
        return set()
    in_head = held.digests_in_head(root, {change.path for change in changes})
    reached = {path: _last_to_leave(store, path, digests) for path, digests in in_head.items()}
    claims = store.changes.claims(changes)

    def turns_of(some: Iterable[Change]) -> set[int]:
        return {claim.turn for change in some for claim in claims[change.id]} & turns

    return turns_of(changes) - turns_of(c for c in changes if c.id > reached.get(c.path, 0))


def _last_to_leave(store: Store, path: str, digests: set[bytes | None]) -> int:
    """The newest change that left the file as HEAD has it."""
    changes = (change for change in store.changes.of_path(path) if not change.holder and change.after.known)
    return max((change.id for change in changes if change.after.content in digests), default=0)
