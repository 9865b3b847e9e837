"""What a restore does with changes that may not be the agent's."""

from hutch_ls.history.restore.data.databases import Database
from hutch_ls.history.restore.merged.reversal import Reversal
from hutch_ls.history.restore.plan import Plan
from hutch_ls.history.versions.summaries import change_kind
from hutch_ls.model.entries import Change
from hutch_ls.model.turns import FileChange
from hutch_ls.present.questions import clash
from hutch_ls.worktree.patterns import parse_patterns


def weigh_doubts(
    plan: Plan,
    group: list[Change],
    uncertain: set[int],
    database: Database | None = None,
    *,
    has_effect: bool = False,
) -> list[Change]:
    """The changes to one path that are to be taken back. A rename `has_effect` whatever its text."""
    doubted = [change for change in group if change.id in uncertain]
    if not doubted or not (
        has_effect or (database.has_effect(doubted) if database else Reversal(plan, doubted).has_effect())
    ):
        return group
    path = database.path if database else group[0].path
    if plan.options.uncertain is None and parse_patterns("\n".join(plan.view.settings.generated)).covers(
        path
    ):
        return group
    plan.result.uncertain.append(FileChange(path, change_kind(doubted[0].before, doubted[-1].after), True))
    if plan.options.uncertain is None:
        plan.conflict(*clash(path, "uncertain"))
        return []
    if plan.options.uncertain == "keep":
        plan.unfinished.add(path)
        return [change for change in group if change.id not in uncertain]
    return group
