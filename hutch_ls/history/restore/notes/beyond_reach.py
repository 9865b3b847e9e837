"""What a turn did that left no change to take back. `undo` stops there, as it may be the one meant."""

from hutch_ls.history.restore.notes import git_notes
from hutch_ls.history.restore.view import View
from hutch_ls.model.checkpoints import Skipped
from hutch_ls.store.tables.turns import TurnRow


def deeds(view: View, turn: TurnRow) -> list[Skipped]:
    """Logs, caches and build output do not count."""
    store, found = view.store, []
    if turn.failure:
        found.append(Skipped(".", f"a checkpoint failed, so its work is not known: {turn.failure}"))
    if git_notes.did_something(view, turn):
        found.append(Skipped(".git", "the turn changed git's state, which Hutch never writes"))
    elif command := git_notes.way_to_uncommit(view, turn):
        found.append(
            Skipped(".git", f"the turn committed, and Hutch never writes there; `{command}` undoes that")
        )
    calls = [call for call in store.turns.actions(turn.number) if not (call.failed or call.lapsed)]
    outside = dict.fromkeys(path for call in calls for path in call.outside)
    return found + [Skipped(path, "it lies outside what Hutch records") for path in outside]
