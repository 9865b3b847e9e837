"""Diffs of a turn, an action, a restore or a plan, and between checkpoints."""

import stat
from collections.abc import Iterable, Sequence

from hutch_ls.history import refs
from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context
from hutch_ls.history.restore import exact
from hutch_ls.history.turns.catch_up import trying
from hutch_ls.history.versions import standing
from hutch_ls.history.versions.draft import MAX_TEXT_BYTES, Draft
from hutch_ls.history.versions.merging import net_step
from hutch_ls.history.versions.summaries import change_kind
from hutch_ls.model.entries import ABSENT, DISK, Change, Entry, Kind, Step, is_within
from hutch_ls.model.recorded import Skipped
from hutch_ls.model.results import Diff, FileDiff
from hutch_ls.store.store import Store
from hutch_ls.text.encoding import decode, lossless_codec
from hutch_ls.text.hunks import line_runs
from hutch_ls.text.words import hunks_between


def diff(context: Context, ref: int | str, to: str | None, paths: Sequence[str]) -> Diff:
    chosen = context.relative_paths(paths)
    with context.reading() as store:
        is_open = to is None and not refs.is_restore(ref) and refs.find_part(store, ref).turn.state == "open"
        if to != refs.NOW and not is_open:
            return _diff(store, ref, to, chosen)
    with trying(context) as work:
        capture(work)
        return _diff(work.store, ref, to, chosen)


def changes_of(store: Store, part: refs.Part) -> list[Change]:
    changes = store.changes.of_turns([part.turn.number])
    if part.action is None:
        return changes
    claims, wanted = store.changes.claims(changes), (part.turn.number, part.action.number)
    return [change for change in changes if any(claim[:2] == wanted for claim in claims[change.id])]


def net_steps(draft: Draft, changes: Iterable[Change]) -> list[Step]:
    return [net_step(draft, group) for group in standing.by_path(changes).values()]


def of_steps(draft: Draft, steps: Iterable[Step]) -> Diff:
    """One diff a path: of its buffer if that changes, else of the disk."""
    shown = {step.path: step for step in steps if step.before != step.after or not step.before.known}
    result = Diff([], [])
    for step in shown.values():
        if not (step.before.known and step.after.known):
            reason = step.before.note or step.after.note or "it is ignored"
            result.skipped.append(Skipped(step.path, f"it was not captured: {reason}"))
        elif step.before.content or step.after.content:
            result.files.append(_file_diff(draft, step))
    return result


def count_lines(draft: Draft, steps: Iterable[Step]) -> tuple[int, int]:
    """Added and removed."""
    runs = [
        run
        for step in steps
        if step.before.known and step.after.known and max(step.before.size, step.after.size) <= MAX_TEXT_BYTES
        for run in line_runs(draft.data(step.before), draft.data(step.after))
    ]
    return sum(run.new_end - run.new_start for run in runs), sum(run.end - run.start for run in runs)


def _diff(store: Store, ref: int | str, to: str | None, paths: Sequence[str]) -> Diff:
    def chosen(changes: Iterable[Change]) -> list[Change]:
        return [c for c in changes if not paths or any(is_within(c.path, path) for path in paths)]

    draft = Draft(store.contents)
    if to is not None:
        last = store.snapshot if to == refs.NOW else refs.find_point(store, to).snapshot
        first = refs.find_point(store, ref).snapshot
        return of_steps(draft, _between(store, chosen(store.changes.after(min(first, last))), first, last))
    if refs.is_restore(ref):
        changes = store.changes.at(refs.find_restore(store, ref).post or 0)
    else:
        changes = changes_of(store, refs.find_part(store, ref))
    return of_steps(draft, net_steps(draft, chosen(changes)))


def _between(store: Store, changes: Sequence[Change], first: int, last: int) -> list[Step]:
    """From one snapshot to another as the person saw them: unsaved text where there was any."""
    held = {key: buffer.entry for key, buffer in store.present.buffers().items()}
    old, new = (
        exact.states_before(c for c in changes if c.snapshot > snapshot) for snapshot in (first, last)
    )
    steps = []
    for path, group in standing.by_path(c for c in changes if c.snapshot <= max(first, last)).items():
        holders = sorted({change.holder for change in group} - {DISK})
        sides = []
        for states in (old, new):
            buffers = (states.get((path, holder)) or held.get((path, holder)) for holder in holders)
            unsaved = next((entry for entry in buffers if entry and entry.kind is Kind.UNSAVED), None)
            sides.append(unsaved or states.get((path, DISK)) or store.present.state(path))
        if all(side.known for side in sides) or any(side.kind is Kind.UNCAPTURED for side in sides):
            steps.append(Step(path, DISK, sides[0], sides[1]))
    return steps


def _file_diff(draft: Draft, step: Step) -> FileDiff:
    before, after = (side if side.content else ABSENT for side in (step.before, step.after))
    old, new = draft.data(before), draft.data(after)
    binary = max(len(old), len(new)) > MAX_TEXT_BYTES or lossless_codec(old, new) is None
    on_disk = next((side for side in (after, before) if side.kind is Kind.FILE), Entry(Kind.FILE, 0o644))
    return FileDiff(
        *(step.path, change_kind(before, after), binary, after.kind is Kind.UNSAVED),
        old_mode=_mode(before, on_disk),
        new_mode=_mode(after, on_disk),
        old_text=decode(old) if before.content and not binary else None,
        new_text=decode(new) if after.content and not binary else None,
        hunks=[] if binary else hunks_between(old, new),
        old_data=old if before.content else None,
        new_data=new if after.content else None,
    )


def _mode(entry: Entry, on_disk: Entry) -> str | None:
    if entry == ABSENT:
        return None
    if entry.kind is Kind.LINK:
        return f"{stat.S_IFLNK | 0o777:o}"
    return f"{stat.S_IFREG | (entry if entry.kind is Kind.FILE else on_disk).mode:o}"
