"""Plans taking back chosen changes, merged around everything else: rewind, revert and redo."""

from collections.abc import Callable, Sequence

from hutch_ls.history.following.strands import Strand
from hutch_ls.history.restore.data.choice import DataChoice, is_data, still_to_take_back
from hutch_ls.history.restore.data.databases import Database, by_unit, find_databases
from hutch_ls.history.restore.merged.doubts import weigh_doubts
from hutch_ls.history.restore.merged.followed import Followed, without_shelved
from hutch_ls.history.restore.merged.hunks import plan_hunks
from hutch_ls.history.restore.plan import WHOLE, Plan
from hutch_ls.history.versions import standing
from hutch_ls.history.versions.merging import joined
from hutch_ls.model.entries import ABSENT, Author, Change, Kind, is_within
from hutch_ls.store.tables.changes import Claim
from hutch_ls.store.tables.restores import Mark, RestoreRow, Undone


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
    began = min((turn.started for turn in store.turns.by_numbers(turns)), default=0)
    _plan_changes(plan, chosen, uncertain, began)


def plan_reverse(plan: Plan, restore: RestoreRow) -> None:
    """Take back what a restore wrote, and what it counted as undone."""
    store = plan.view.store
    plan.reverses = restore
    marks = store.restores.marks_before(restore.post or 0, restore.post or 0)
    add_marks(plan, marks, plan.trail.names)
    changes = store.changes.at(restore.post or 0)
    written = set(map(plan.trail.path_now, changes))
    left = set(map(plan.trail.path_now, standing.not_undone(store, changes)))
    # What has been reversed once is not reversed again, in the files or in the marks.
    for path in written - left:
        plan.marks.pop(path, None)
    if changes and not left and not restore.redoable:
        since = store.restores.marks_before((restore.post or 0) + 1)
        for path, due in plan.marks.items():
            plan.marks[path] = {mark: undone for mark, undone in due.items() if mark not in since}
    if plan.options.with_files:
        _plan_changes(plan, changes, set(), restore.time)
    # The restore may have taken a change back in another file, to which its lines had moved.
    for path in plan.marks.keys() - written - {WHOLE} if plan.dropped else ():
        del plan.marks[path]


def add_marks(
    plan: Plan, marks: dict[Mark, bool], names: Callable[[Change], list[str]] = lambda change: [change.path]
) -> None:
    """File each mark under the last of its file's `names`, as far as the options cover any of them."""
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
        elif plan.options.with_files and (change := changes.get(mark.subject)):
            paths = names(change)
            if any(covers(plan, change._replace(path=path)) for path in paths):
                plan.marks[paths[-1]][mark] = undone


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


def _plan_changes(plan: Plan, changes: Sequence[Change], uncertain: set[int], since: float) -> None:
    """`since` is when the first of them may have been made."""
    if plan.options.hunks:
        plan_hunks(plan, [change for change in changes if not change.data], uncertain, since)
        return
    changes = without_shelved(plan, still_to_take_back(plan, changes), since)
    followed = Followed(plan, changes, uncertain)
    strands, changes = followed.sort(changes)
    for strand in strands:
        _plan_strand(plan, followed, strand, uncertain)
    databases, choice = find_databases(plan, changes), DataChoice(plan)
    for path, group in by_unit(changes, databases).items():
        database = databases.get(path)
        chosen = group if database and database.is_chosen else [c for c in group if covers(plan, c)]
        if len(chosen) < len(group):
            plan.unfinished.add(path)
        if is_data(chosen) and not any(change.holder for change in chosen):
            chosen = _weigh_data(plan, choice, chosen, database, uncertain)
        look_again(plan, chosen)
        if chosen := weigh_doubts(plan, chosen, uncertain, database):
            plan.marks[path].update({Mark(Undone.CHANGE, change.id): True for change in chosen})
            if database:
                database.plan_reversal(chosen)
            else:
                followed.add(standing.without_reverted_hunks(plan.view.store, plan.draft, chosen))
        if database:
            database.share_its_fate()
    followed.conclude()
    choice.conclude()


def _plan_strand(plan: Plan, followed: Followed, strand: Strand, uncertain: set[int]) -> None:
    """A file that has had several names is chosen by any of them."""
    if not any(map(plan.options.covers, strand.names)):
        plan.unfinished.update(strand.names)
        return
    look_again(plan, strand.changes)
    doubted = {came.id for gone, came in strand.renames if gone.id in uncertain or came.id in uncertain}
    chosen = weigh_doubts(plan, strand.changes, uncertain | doubted, has_effect=bool(doubted))
    ids = {change.id for change in chosen}
    renames = [rename for rename in strand.renames if rename.came.id in ids]
    if chosen:
        ids.update(rename.gone.id for rename in renames)
        plan.marks[strand.path].update({Mark(Undone.CHANGE, change): True for change in ids})
        left = standing.without_reverted_hunks(plan.view.store, plan.draft, chosen)
        followed.add_strand(strand.path, left, renames)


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
