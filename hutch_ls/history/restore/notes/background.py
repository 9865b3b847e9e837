"""Says how commands that were left running bear on a restore."""

from collections.abc import Sequence

from hutch_ls.history.restore.plan import Plan
from hutch_ls.present.words import brief
from hutch_ls.store.tables.turns import TurnRow


def name_all(plan: Plan, turns: Sequence[TurnRow]) -> None:
    store, numbers = plan.view.store, {turn.number for turn in turns}
    for task in store.tasks.live():
        if task.turn in numbers:
            what = f"`{brief(task.command)}`" if task.command else f"a {task.kind}"
            plan.warn("left-running", turn=task.turn, what=what)
    changes = [c for t in turns for c in store.changes.in_background(t.pre, t.post or store.snapshot)]
    claims = store.changes.claims(changes)
    others = {c.path for c in changes if numbers.isdisjoint(claim.turn for claim in claims[c.id])}
    plan.warn("background-output", sorted(filter(plan.options.covers, others)))
    clashing = dict.fromkeys(each.path for each in plan.result.conflicts)
    plan.warn("rewritten", [path for path in clashing if store.changes.background_count(path, 2**62)])
