"""Diffs of a turn, a range of turns, an action or a restore, and between checkpoints."""

from collections.abc import Iterable, Sequence

from hutch_ls.history import refs
from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context
from hutch_ls.history.following.renamed import (
    renamed_files,
    steps_of_changes,
    steps_with_renames,
    with_other_names,
)
from hutch_ls.history.following.trail import Trail
from hutch_ls.history.turns.catch_up import trying
from hutch_ls.history.versions import standing, taken_back
from hutch_ls.history.versions.comparing import of_steps
from hutch_ls.history.versions.draft import Draft
from hutch_ls.history.versions.states import states_before
from hutch_ls.model.diffs import Diff, LineCounts
from hutch_ls.model.entries import DISK, Change, Kind, Step, is_within
from hutch_ls.store.store import Store
from hutch_ls.store.tables.turns import TurnRow


def diff(context: Context, ref: int | str | None, to: str | None, paths: Sequence[str]) -> Diff:
    chosen = context.relative_paths(paths)
    with context.reading() as store:
        ref = refs.newest_turn(store) if ref is None else ref
        is_open = to is None and any(turn.state == "open" for turn in _turns(store, ref))
        if to != refs.NOW and not is_open:
            return _diff(store, ref, to, chosen)
    with trying(context) as work:
        capture(work)
        return _diff(work.store, ref, to, chosen)


def with_stat(found: Diff) -> Diff:
    found.stat = [
        LineCounts(
            file.path,
            sum(len(hunk.new_lines) for hunk in file.hunks),
            sum(len(hunk.old_lines) for hunk in file.hunks),
        )
        for file in found.files
        if not file.is_old_name
    ]
    return found


def changes_of(store: Store, part: refs.Part) -> list[Change]:
    changes = store.changes.of_turns([part.turn.number])
    if part.action is None:
        return changes
    claims, wanted = store.changes.claims(changes), (part.turn.number, part.action.number)
    return [change for change in changes if any(claim[:2] == wanted for claim in claims[change.id])]


def _turns(store: Store, ref: int | str) -> list[TurnRow]:
    if refs.is_range(ref):
        return refs.find_range(store, ref)
    return [] if refs.is_restore(ref) else [refs.find_part(store, ref).turn]


def _diff(store: Store, ref: int | str, to: str | None, paths: Sequence[str]) -> Diff:
    def chosen(changes: Iterable[Change]) -> list[Change]:
        return [c for c in changes if not paths or any(is_within(c.path, path) for path in paths)]

    draft = Draft(store.contents)
    if to is not None:
        last = store.snapshot if to == refs.NOW else refs.find_point(store, to).snapshot
        first = refs.find_point(store, ref).snapshot
        steps = _between(store, chosen(store.changes.after(min(first, last))), first, last)
        return of_steps(draft, *steps_with_renames(draft, steps))
    if refs.is_restore(ref):
        changes = store.changes.at(refs.find_restore(store, ref).post or 0)
    elif refs.is_range(ref):
        changes = store.changes.of_turns(turn.number for turn in refs.find_range(store, ref))
    else:
        changes = changes_of(store, refs.find_part(store, ref))
    trail = Trail(store, draft)
    changes = with_other_names(trail, changes, chosen)
    found = of_steps(draft, *steps_of_changes(trail, changes))
    groups = standing.by_path(change for change in changes if not change.data)
    groups |= {path: renamed.changes for path, renamed in renamed_files(trail, changes).items()}
    for file in found.files:
        taken_back.note_in_diff(store, draft, file, groups[file.path])
    return found


def _between(store: Store, changes: Sequence[Change], first: int, last: int) -> list[Step]:
    """From one snapshot to another as the person saw them: unsaved text where there was any."""
    held = {key: buffer.entry for key, buffer in store.present.buffers().items()}
    old, new = (states_before(c for c in changes if c.snapshot > snapshot) for snapshot in (first, last))
    shown = (change for change in changes if change.snapshot <= max(first, last) and not change.data)
    steps = []
    for path, group in standing.by_path(shown).items():
        holders = sorted({change.holder for change in group} - {DISK})
        sides = []
        for states in (old, new):
            buffers = (states.get((path, holder)) or held.get((path, holder)) for holder in holders)
            unsaved = next((entry for entry in buffers if entry and entry.kind is Kind.UNSAVED), None)
            sides.append(unsaved or states.get((path, DISK)) or store.present.state(path))
        if all(side.known for side in sides) or any(side.kind is Kind.UNCAPTURED for side in sides):
            steps.append(Step(path, DISK, sides[0], sides[1]))
    return steps
