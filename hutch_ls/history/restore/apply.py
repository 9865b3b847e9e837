"""Carries out a plan, in an order that makes a crash at any point harmless:

1. Every content that will be written or overwritten is read back from the store and checked.
2. The snapshot of the present and the plan, as a journal, are committed together.
3. The disk is written and synced, each path only while it is as the plan saw it. Then the buffers.
4. The restore's changes and marks are committed, and the journal is cleared with them.

`journal.finish_pending` repeats all but the snapshot from the journal.
"""

import time
from collections.abc import Sequence
from typing import Any

from hutch_ls.history.journal import (
    Journal,
    carry_out,
    verify_contents,
)
from hutch_ls.history.restore import talk
from hutch_ls.history.restore.plan import WHOLE, Plan
from hutch_ls.history.work import Work
from hutch_ls.store.tables.restores import RestoreRow, Undone


def apply_plan(work: Work, plan: Plan) -> None:
    store, result, steps = work.store, plan.result, plan.all_steps()
    for step in steps:
        plan.draft.keep(step.before, step.after)
        plan.draft.keep(step.after, step.before)
    verify_contents(store, steps)
    reverses = plan.reverses.number if plan.reverses else None
    journal = Journal(steps, plan.marks, reverses, plan.in_place, plan.overwrites)
    restore = RestoreRow(
        *(0, result.operation, result.target, plan.family, result.scope),
        pre=store.snapshot,
        post=None,
        time=time.time(),
        redoable=False,
        conversation=store.conversations.put(_conversation_now(plan)),
        chosen=plan.options.chosen,
    )
    store.restores.begin(restore, journal.to_json())
    work.commit()
    carry_out(work, restore, journal, result)


def _conversation_now(plan: Plan) -> Sequence[Any] | None:
    """What this restore's redo is to return."""
    talks = any(mark.kind is Undone.TALK for mark in plan.marks.get(WHOLE, ()))
    given = plan.options.conversation
    return talk.conversation_now(plan.view.store, plan.family) if given is None and talks else given
