"""Says why some turns' changes do not fit the last commit."""

from collections.abc import Collection, Mapping, Sequence

from hutch_ls.history.commit.replaying import Replay
from hutch_ls.history.query.committed import committed_turns
from hutch_ls.history.versions import standing
from hutch_ls.model.entries import Change
from hutch_ls.model.errors import HutchError
from hutch_ls.present.paths import shown
from hutch_ls.present.words import brief, some
from hutch_ls.store.store import Store
from hutch_ls.worktree.git.queries import Blob


def explain(
    root: str,
    store: Store,
    replay: Replay,
    turns: Collection[int],
    misfits: Mapping[str, tuple[Blob, Sequence[Change]]],
) -> HutchError:
    subject = f"Turn {min(turns)}" if len(turns) == 1 else f"The range {min(turns)}..{max(turns)}"
    needs = {path: _needed(root, store, replay, turns, *misfit) for path, misfit in misfits.items()}
    if needed := store.turns.by_numbers({number for each in needs.values() for number in each}):
        named = some(f"turn {turn.number} ('{brief(turn.prompt, 40)}')" for turn in needed)
        where = some(shown(path) for path, each in needs.items() if each)
        message = f"{subject} builds on {named}, not yet committed, in {where}."
        first = needed[0].number
        hint = f"Run `hutch commit {first}` first, or all at once: `hutch commit {first}..{max(turns)}`."
        return HutchError("depends", message, hint)
    message = f"{subject} does not fit the last commit in {some(map(shown, misfits))}."
    hint = "It builds on an edit of yours that is not committed, or a commit has changed the same lines."
    return HutchError("does-not-fit", message, f"{hint} `git add -p` lets you choose by hand.")


def _needed(
    root: str, store: Store, replay: Replay, turns: Collection[int], blob: Blob, changes: Sequence[Change]
) -> set[int]:
    """The uncommitted turns without which the changes do not fit, even with the person's own edits."""
    history = standing.not_undone(store, store.changes.of_path(changes[0].path))
    earlier = [c for c in history if c.id < changes[-1].id and c not in changes and c.before.known]
    claims = store.changes.claims(earlier)
    makers = {c: claims[c.id][0].turn if c.id in claims else 0 for c in earlier}
    needed = set(makers.values()) - {0, *turns}
    needed -= committed_turns(root, store, store.turns.by_numbers(needed))

    def fits(others: set[int]) -> bool:
        return bool(replay.onto(blob, sorted([*changes, *(c for c in earlier if makers[c] in others)])))

    if not fits(needed):
        needed.add(0)
        if not fits(needed):
            return set()
    for number in sorted(needed, reverse=True):
        if fits(needed - {number}):
            needed.remove(number)
    return needed - {0}
