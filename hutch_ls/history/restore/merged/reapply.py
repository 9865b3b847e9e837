"""Plans merging a turn's changes into the present again, which is taking back their opposites."""

from hutch_ls.history import refs
from hutch_ls.history.restore.merged import selective
from hutch_ls.history.restore.merged.reversal import Reversal
from hutch_ls.history.restore.plan import Plan
from hutch_ls.history.versions import standing
from hutch_ls.history.versions.merging import for_disk, net_step, take_back
from hutch_ls.model.checkpoints import Skipped
from hutch_ls.model.entries import ABSENT, DISK, Change, Kind
from hutch_ls.present.reasons import why
from hutch_ls.store.tables.restores import Undone


def plan_reapply(plan: Plan, part: refs.Part) -> None:
    store = plan.view.store
    changes = store.changes.of_turns([part.turn.number])
    if action := part.action:
        claims = store.changes.claims(changes)
        wanted = (part.turn.number, action.number)
        changes = [c for c in changes if any((claim.turn, claim.action) == wanted for claim in claims[c.id])]
    _name_data(plan, [change for change in changes if change.data])
    groups = _by_present_path(plan, [change for change in changes if not change.data])
    selective.look_again(plan, [group[-1] for group in groups.values()])
    opposites = {path: _opposite(plan, group) for path, group in groups.items()}
    _carry_renames(plan, groups, opposites)
    for path, opposite in opposites.items():
        if lost := next((side for side in (opposite.before, opposite.after) if not side.known), None):
            if lost.kind is Kind.UNCAPTURED:
                plan.leave(path, f"it was not captured: {why(lost.note)}")
        elif path not in plan.dropped:
            ids = [change.id for change in groups[path]]
            kinds = (Undone.CHANGE, Undone.HUNK, Undone.LINES)
            marks = [mark for kind in kinds for mark in store.restores.marks(kind, ids)]
            plan.marks[path].update(dict.fromkeys(marks, False))
            Reversal(plan, [opposite]).add_to_plan()
    plan.warn("already-there", [path for path in plan.absent if not plan.marks[path]])
    plan.absent, plan.moved = [], []


def _by_present_path(plan: Plan, changes: list[Change]) -> dict[str, list[Change]]:
    """The chosen ones. A file that the turn itself renamed is taken by the names that it used."""
    trail, ids = plan.trail, {change.id for change in changes}
    renames = [rename for rename in map(trail.rename_of, changes) if rename]
    other_names = {
        half.path: other.path
        for rename in renames
        for half, other in (rename, rename[::-1])
        if half.id in ids and other.id in ids
    }
    chosen = []
    for change in changes:
        now = change.path if change.path in other_names else trail.path_now(change)
        names = (change.path, now, other_names.get(now, now))
        if any(selective.covers(plan, change._replace(path=name)) for name in names):
            chosen.append(change._replace(path=now))
    return standing.by_path(chosen)


def _opposite(plan: Plan, group: list[Change]) -> Change:
    """As a change on disk that is newer than all others, so that every buffer gets it too."""
    net = standing.as_change(group, net_step(plan.draft, group))
    present = plan.view.store.present.state(net.path)
    before, after = for_disk(plan.draft, net, present)
    return net._replace(id=2**61, holder=DISK, before=after, after=before)


def _carry_renames(plan: Plan, groups: dict[str, list[Change]], opposites: dict[str, Change]) -> None:
    """A file that is to get its new name again takes the edits made under the old one along."""
    state = plan.view.store.present.state
    for new, group in groups.items():
        rename = plan.trail.rename_of(group[0])
        if not rename or rename.came.id != group[0].id or (old := rename.gone.path) not in groups:
            continue
        plan.tie(old, new)
        going, coming, present = opposites[old], opposites[new], state(old)
        if present.kind is coming.before.kind is Kind.FILE and going.before == state(new) == ABSENT:
            kept, taken = take_back(plan.draft, [(coming.before, going.after)], present, new)
            if kept == taken:
                opposites[old], opposites[new] = going._replace(after=present), coming._replace(before=taken)


def _name_data(plan: Plan, changes: list[Change]) -> None:
    for path, group in standing.by_path(filter(standing.is_work, changes)).items():
        before, after = group[0].before, group[-1].after
        is_back = plan.view.store.present.state(path) == before != after
        if is_back and plan.options.covers(path) and Kind.FILE in (before.kind, after.kind):
            plan.result.skipped.append(
                Skipped(path, "it is ignored data, which only `hutch redo` brings back")
            )
