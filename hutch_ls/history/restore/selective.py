"""Plans taking back chosen changes, merged around everything else: rewind, revert and redo."""

from collections.abc import Callable, Sequence

from hutch_ls.history.restore.data.choice import DataChoice, is_data, still_to_take_back
from hutch_ls.history.restore.data.databases import Database, by_unit, find_databases
from hutch_ls.history.restore.plan import WHOLE, Plan
from hutch_ls.history.restore.reversal import Reversal
from hutch_ls.history.versions import standing
from hutch_ls.history.versions.merging import is_tangled, joined, net_step, take_back
from hutch_ls.history.versions.summaries import change_kind
from hutch_ls.model.entries import ABSENT, Author, Change, Kind, Step, is_within
from hutch_ls.model.errors import HutchError
from hutch_ls.model.turns import FileChange
from hutch_ls.present.questions import clash
from hutch_ls.store.changes import Claim
from hutch_ls.store.restores import Mark, RestoreRow, Undone
from hutch_ls.text.hunks import line_runs


def plan_turns(plan: Plan, turns: Sequence[int], is_chosen: Callable[[Claim, Change], bool]) -> None:
    """Take back those changes of the turns whose claims are chosen. One with other claims is uncertain."""
    store = plan.view.store
    changes = store.changes.of_turns(turns)
    claims = store.changes.claims(changes)
    chosen = [change for change in changes if any(is_chosen(claim, change) for claim in claims[change.id])]
    uncertain = {
        change.id
        for change in chosen
        if not all(claim.confirmed and is_chosen(claim, change) for claim in claims[change.id])
    }
    _plan_changes(plan, chosen, uncertain)


def plan_reverse(plan: Plan, restore: RestoreRow) -> None:
    """Take back what a restore wrote, and what it counted as undone."""
    store = plan.view.store
    plan.reverses = restore
    marks = store.restores.marks_before(restore.post or 0, restore.post or 0)
    add_marks(plan, marks)
    changes = store.changes.at(restore.post or 0)
    left = {change.path for change in standing.not_undone(store, changes)}
    # What has been reversed once is not reversed again, in the files or in the marks.
    for path in {change.path for change in changes} - left:
        plan.marks.pop(path, None)
    if changes and not left and not restore.redoable:
        since = store.restores.marks_before((restore.post or 0) + 1)
        for path, due in plan.marks.items():
            plan.marks[path] = {mark: undone for mark, undone in due.items() if mark not in since}
    if plan.options.with_files:
        _plan_changes(plan, changes, set())


def add_marks(plan: Plan, marks: dict[Mark, bool]) -> None:
    """File each mark under the path that it depends on, as far as the options cover it."""
    subjects = (mark.subject for mark in marks if mark.kind is not Undone.TALK)
    changes = {change.id: change for change in plan.view.store.changes.by_ids(subjects)}
    for mark, undone in marks.items():
        if mark.kind is Undone.TALK:
            turn = plan.view.store.turns.get(mark.subject)
            # A turn with no conversation has only its files to go by.
            silent = turn and not turn.has_conversation
            if (
                plan.options.with_files and not plan.options.paths
                if silent
                else plan.options.with_conversation
            ):
                plan.marks[WHOLE][mark] = undone
        elif plan.options.with_files and mark.subject in changes and covers(plan, changes[mark.subject]):
            plan.marks[changes[mark.subject].path][mark] = undone


def covers(plan: Plan, change: Change) -> bool:
    """Choosing a path also chooses the coming and going of the folders that lead to it."""
    leads_there = any(is_within(path, change.path) for path in plan.options.paths)
    return plan.options.covers(change.path) or (leads_there and change.before.kind != change.after.kind)


def look_again(plan: Plan, changes: Sequence[Change]) -> None:
    """Paths that have been ignored since must be captured before they can be written."""
    present = plan.view.store.present
    paths = {
        change.path
        for change in changes
        if change.before.content or change.after.content or change.before.kind is Kind.FOLDER
    }
    plan.unseen.update(path for path in paths if present.state(path).kind in (Kind.IGNORED, Kind.UNSEEN))


def _plan_changes(plan: Plan, changes: Sequence[Change], uncertain: set[int]) -> None:
    if plan.options.hunks:
        _plan_hunks(plan, [c for c in changes if plan.options.covers(c.path) and not c.data], uncertain)
        return
    changes = still_to_take_back(plan, changes)
    databases, choice = find_databases(plan, changes), DataChoice(plan)
    for path, group in by_unit(changes, databases).items():
        database = databases.get(path)
        chosen = group if database and database.is_chosen else [c for c in group if covers(plan, c)]
        if len(chosen) < len(group):
            plan.unfinished.add(path)
        if is_data(chosen) and not any(change.holder for change in chosen):
            chosen = _weigh_data(plan, choice, chosen, database, uncertain)
        look_again(plan, chosen)
        if chosen := _weigh_doubts(plan, chosen, uncertain, database):
            plan.marks[path].update({Mark(Undone.CHANGE, change.id): True for change in chosen})
            if database:
                database.plan_reversal(chosen)
            else:
                Reversal(
                    plan, standing.without_reverted_hunks(plan.view.store, plan.draft, chosen)
                ).add_to_plan()
        if database:
            database.share_its_fate()
    choice.conclude()


def _weigh_data(
    plan: Plan, choice: DataChoice, group: list[Change], database: Database | None, uncertain: set[int]
) -> list[Change]:
    """The changes to one piece of ignored data that are to be taken back."""
    path, first, last = database.path if database else group[0].path, group[0], group[-1]
    present = plan.view.store.present.state(path)
    if database:
        before, after = database.at(first.snapshot - 1), database.at(last.snapshot)
        wanted, is_back = before[0], database.is_same(before, database.present)
        is_untouched = database.is_same(after, database.present)
    else:
        wanted, is_untouched = first.before, last.after == present
        is_back = wanted == present and wanted.known
    doubted = plan.options.uncertain is None and any(change.id in uncertain for change in group)
    # A redo harms nothing while the data is as the restore left it.
    if is_back or (is_untouched and last.author is Author.RESTORE):
        return group
    if is_untouched and present == ABSENT and wanted != ABSENT and not doubted:
        pairs = [(change.before, change.after) for change in group]
        is_shared = database.was_changed_by_others(group) if database else len(joined(pairs)) > 1
        if plan.options.data == "restore" or not is_shared:
            return group
        deletion = max(change.snapshot for change in group if change.path == path)
        choice.keep_rest(path, [change for change in group if change.snapshot < deletion])
        return [change for change in group if change.snapshot >= deletion]
    return group if choice.allows(path, wanted, present, group, doubted) else []


def _weigh_doubts(
    plan: Plan, group: list[Change], uncertain: set[int], database: Database | None = None
) -> list[Change]:
    """The changes to one path that are to be taken back."""
    doubted = [change for change in group if change.id in uncertain]
    if not doubted or not (
        database.has_effect(doubted) if database else Reversal(plan, doubted).has_effect()
    ):
        return group
    path = database.path if database else group[0].path
    plan.result.uncertain.append(FileChange(path, change_kind(doubted[0].before, doubted[-1].after), True))
    if plan.options.uncertain is None:
        plan.conflict(*clash(path, "uncertain"))
        return []
    if plan.options.uncertain == "keep":
        plan.unfinished.add(path)
        return [change for change in group if change.id not in uncertain]
    return group


def _plan_hunks(plan: Plan, changes: list[Change], uncertain: set[int]) -> None:
    store, draft = plan.view.store, plan.draft
    groups = standing.by_path(change for change in changes if change.before.content or change.after.content)
    if len(groups) != 1:
        message = f"Hunks are numbered within one file, and {len(groups)} were chosen."
        raise HutchError("usage", message, "Name the file with --path.")
    [(path, group)] = groups.items()
    step = net_step(draft, group)
    every = set(range(1, len(line_runs(draft.data(step.before), draft.data(step.after))) + 1))
    if unknown := set(plan.options.hunks) - every:
        message = f"{path} has no hunk {min(unknown)} there; it has {len(every)}."
        raise HutchError("no-such-hunk", message, f"`hutch diff {plan.result.target}` numbers them.")
    gone = standing.reverted_hunks(store, group)
    chosen = set(plan.options.hunks) - gone - _undone_with_changes(plan, group, step)
    if not chosen or _weigh_doubts(plan, group, uncertain) != group:
        return
    if is_tangled(draft, group):
        plan.conflict(*clash(path, "tangled"))
        return
    if chosen | gone == every and (
        step.before.mode == step.after.mode or ABSENT in (step.before, step.after)
    ):
        plan.marks[path].update({Mark(Undone.CHANGE, change.id): True for change in group})
        Reversal(plan, standing.without_reverted_hunks(store, draft, group)).add_to_plan()
        return
    plan.marks[path].update({Mark(Undone.HUNK, group[-1].id, hunk, group[0].id): True for hunk in chosen})
    before, after = (standing.remainder(draft, step, hunks).after for hunks in (gone | chosen, gone))
    Reversal(plan, [standing.as_change(group, step._replace(before=before, after=after))]).add_to_plan()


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
