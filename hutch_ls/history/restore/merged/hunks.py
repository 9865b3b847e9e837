"""Plans taking back some of the numbered hunks of one file."""

from hutch_ls.history.following.renamed import renamed_files
from hutch_ls.history.restore.merged.doubts import weigh_doubts
from hutch_ls.history.restore.merged.followed import Followed, without_shelved
from hutch_ls.history.restore.plan import Plan
from hutch_ls.history.versions import standing
from hutch_ls.history.versions.merging import is_tangled, net_step, take_back
from hutch_ls.model.entries import ABSENT, Change, Step
from hutch_ls.model.errors import HutchError
from hutch_ls.present.paths import shown
from hutch_ls.present.questions import clash
from hutch_ls.store.tables.restores import Mark, Undone
from hutch_ls.text.hunks import line_runs


def plan_hunks(plan: Plan, changes: list[Change], uncertain: set[int], since: float) -> None:
    store, draft = plan.view.store, plan.draft
    recorded, is_renamed = _chosen_file(plan, changes)
    path = plan.trail.path_now(recorded[-1])
    group = [change._replace(path=path) for change in recorded]
    step = net_step(draft, group)
    every = set(range(1, len(line_runs(draft.data(step.before), draft.data(step.after))) + 1))
    if unknown := set(plan.options.hunks) - every:
        message = f"{shown(path)} has no hunk {min(unknown)} there; it has {len(every)}."
        raise HutchError("no-such-hunk", message, f"`hutch diff {plan.result.target}` numbers them.")
    gone = standing.reverted_hunks(store, group)
    chosen = set(plan.options.hunks) - gone - _undone_with_changes(plan, group, step)
    if chosen and not without_shelved(plan, recorded[-1:], since):
        return
    if not chosen or weigh_doubts(plan, group, uncertain) != group:
        return
    if is_tangled(draft, group):
        plan.conflict(*clash(path, "tangled"))
        return
    followed = Followed(plan, group)
    # A new mode and a new name are no hunks, and stay.
    is_only_text = step.before.mode == step.after.mode or ABSENT in (step.before, step.after)
    if chosen | gone == every and is_only_text and not is_renamed:
        plan.marks[path].update({Mark(Undone.CHANGE, change.id): True for change in group})
        followed.add(standing.without_reverted_hunks(store, draft, group))
    else:
        plan.marks[path].update({Mark(Undone.HUNK, group[-1].id, hunk, group[0].id): True for hunk in chosen})
        before, after = (standing.remainder(draft, step, hunks).after for hunks in (gone | chosen, gone))
        followed.add([standing.as_change(group, step._replace(before=before, after=after))])
    followed.conclude()


def _chosen_file(plan: Plan, changes: list[Change]) -> tuple[list[Change], bool]:
    """The changes that make its diff, and whether they renamed it. Its name then outranks its name now."""
    groups = standing.by_path(change for change in changes if change.before.content or change.after.content)
    renamed = renamed_files(plan.trail, changes)
    names = {path: {path} for path in groups}
    for path, each in renamed.items():
        groups[path], names[path] = each.changes, {each.old, *(change.path for change in each.changes)}
        for old in names[path] - {path}:
            del groups[old]
    chosen = [path for path in groups if any(map(plan.options.covers, names[path]))] or [
        path for path, group in groups.items() if plan.options.covers(plan.trail.path_now(group[-1]))
    ]
    if len(chosen) != 1:
        message = f"Hunks are numbered within one file, and {len(chosen)} were chosen."
        raise HutchError("usage", message, "Name the file with --path.")
    return groups[chosen[0]], chosen[0] in renamed


def _undone_with_changes(plan: Plan, group: list[Change], step: Step) -> set[int]:
    """Those of the chosen hunks that went when one of the turn's actions was taken back."""
    left = standing.not_undone(plan.view.store, group)
    undone = [(change.before, change.after) for change in group if change not in left]
    if not left or any(change.holder for change in group):
        return set() if left else set(plan.options.hunks)
    rest = take_back(plan.draft, undone, step.after).kept
    without = {hunk: standing.remainder(plan.draft, step, [hunk]).after for hunk in plan.options.hunks}
    return {
        hunk
        for hunk, old in without.items()
        if take_back(plan.draft, [(old, step.after)], rest).taken == rest
    }
