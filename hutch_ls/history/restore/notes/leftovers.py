"""Says what taking turns back leaves as it is, so that nobody thinks it undone."""

from collections.abc import Sequence

from hutch_ls.history.restore.notes import git_notes
from hutch_ls.history.restore.plan import Plan
from hutch_ls.model.checkpoints import Skipped
from hutch_ls.model.entries import ABSENT, BUILT_IN, DERIVED, Kind
from hutch_ls.store.tables.turns import ActionRow, TurnRow


def name_all(plan: Plan, turns: Sequence[TurnRow]) -> None:
    _name_ignored_leftovers(plan, turns)
    _name_derived_removed(plan, turns)
    _name_unignored(plan, turns)
    _name_hidden_folders(plan, turns)
    git_notes.name_what_git_did(plan, turns)
    for turn in turns:
        if turn.failure:
            plan.warn("checkpoint-failed", turn=turn.number)


def name_unrecorded(plan: Plan, actions: Sequence[ActionRow]) -> None:
    """List what the actions named and Hutch could not record."""
    present = plan.view.store.present
    named = {skipped.path for skipped in plan.result.skipped}
    outside = {path for action in actions for path in action.outside}
    hidden = {path for action in actions for path in action.paths if not present.state(path).known}
    for path in sorted((outside | hidden) - named):
        if plan.options.covers(path) and (path in outside or present.state(path).kind is not Kind.UNCAPTURED):
            reason = "it lies outside what Hutch records" if path in outside else "it is ignored"
            plan.result.skipped.append(Skipped(path, reason))


def _name_ignored_leftovers(plan: Plan, turns: Sequence[TurnRow]) -> None:
    """What the turns made in ignored places was never saved, so it stays."""
    store = plan.view.store
    changes = (
        c for turn in turns for c in store.changes.ignored_from_nothing(turn.pre, turn.post or store.snapshot)
    )
    made = {
        change.path for change in changes if change.after != BUILT_IN and plan.options.covers(change.path)
    }
    left = sorted(path for path in made if store.present.state(path).kind is Kind.IGNORED)
    plan.warn("new-ignored", left)
    # What they made and then removed needs no bringing back.
    gone = {path for path in made if store.present.state(path) == ABSENT and path not in plan.unfinished}
    gone = {
        path
        for path in gone
        if next(c for c in store.changes.of_path(path) if c.snapshot > turns[0].pre).before == ABSENT
    }
    plan.result.skipped = [skipped for skipped in plan.result.skipped if skipped.path not in gone]


def _name_derived_removed(plan: Plan, turns: Sequence[TurnRow]) -> None:
    """Only its name said that a tool can make it again."""
    store = plan.view.store
    stretches = [(turn.pre, turn.post or store.snapshot) for turn in turns]
    made = {c.path for stretch in stretches for c in store.changes.ignored_from_nothing(*stretch)}
    changes = (c for stretch in stretches for c in store.changes.ignored_to_nothing(*stretch))
    paths = {c.path for c in changes if c.before == DERIVED and plan.options.covers(c.path)} - made
    plan.warn("derived-gone", sorted(path for path in paths if store.present.state(path) == ABSENT))


def _name_unignored(plan: Plan, turns: Sequence[TurnRow]) -> None:
    """What stopped being ignored during the turns has no earlier version, whatever they did to it."""
    store = plan.view.store
    named = {path for turn in turns for action in store.turns.actions(turn.number) for path in action.paths}
    changes = (c for turn in turns for c in store.changes.unignored(turn.pre, turn.post or store.snapshot))
    paths = {c.path for c in changes if c.path not in named or c.after.kind is Kind.FOLDER}
    plan.warn("was-ignored", sorted(filter(plan.options.covers, paths)))


def _name_hidden_folders(plan: Plan, turns: Sequence[TurnRow]) -> None:
    """A new rule or a `pyvenv.cfg` leaves a folder's known files followed, and its new ones unseen."""
    store = plan.view.store
    changes = (c for t in turns for c in store.changes.hidden_folders(t.pre, t.post or store.snapshot))
    paths = {c.path for c in changes if plan.options.covers(c.path) and store.present.state(c.path) != ABSENT}
    plan.warn("now-ignored", sorted(paths))
