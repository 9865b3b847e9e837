"""Takes out of a finished plan the files that must stay as they are."""

from hutch_ls.history.restore.plan import WHOLE, Plan
from hutch_ls.model.entries import is_within
from hutch_ls.present.reasons import UNRECORDABLE
from hutch_ls.worktree.sqlite.files import database_of


def spare(plan: Plan) -> None:
    if plan.options.exclude:
        _spare_excluded(plan)
    for state in plan.view.editors:
        for path in sorted(plan.steps.keys() & state.unrecordable):
            plan.leave(path, UNRECORDABLE)


def _spare_excluded(plan: Plan) -> None:
    """Nothing is asked about them either. A database and its journals stay together."""
    excluded, result = {database_of(path) for path in plan.options.exclude}, plan.result

    def stays(path: str) -> bool:
        return path != WHOLE and any(is_within(database_of(path), each) for each in excluded)

    for path in filter(stays, plan.steps.keys() | plan.marks.keys() | plan.blocked):
        plan.drop(path)
        plan.blocked.discard(path)
    result.conflicts = [each for each in result.conflicts if not stays(each.path)]
    result.uncertain = [each for each in result.uncertain if not stays(each.path)]
    result.skipped = [each for each in result.skipped if not stays(each.path)]
    plan.absent, plan.moved = ([p for p in paths if not stays(p)] for paths in (plan.absent, plan.moved))
