"""Says so when a restore takes back work that the person had kept in review."""

from hutch_ls.history.restore.plan import Plan
from hutch_ls.history.review import storing
from hutch_ls.history.review.weave import COMMITTED


def name_kept_work(plan: Plan) -> None:
    if (
        plan.result.operation in ("undo", "rewind", "revert", "restore")
        and plan.view.store.ledgers.last_keep()
    ):
        plan.warn("kept-work", [path for path in sorted(plan.steps) if _loses_kept_work(plan, path)])


def _loses_kept_work(plan: Plan, path: str) -> bool:
    going = {mark.subject for mark, undone in plan.marks.get(path, {}).items() if undone}
    ledger = storing.load(plan.view.store, plan.draft, path) if going and not plan.options.hunks else None
    if ledger is None:
        return False
    edits = {edit for (edit, _), keep in ledger.verdicts.kept.items() if keep != COMMITTED}
    return any(ledger.deeds[edit].change in going for edit in edits - ledger.verdicts.undone)
