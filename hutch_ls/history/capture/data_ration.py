"""Holds the ignored data that a scan found to its budget. `worktree/data/budget.py` has the rule."""

from collections import defaultdict
from functools import cache

from hutch_ls.history.work import Work
from hutch_ls.model.entries import Note, parent_of
from hutch_ls.worktree.data.budget import Budget
from hutch_ls.worktree.findings import Findings


def ration_data(work: Work, findings: Findings) -> None:
    """What was guarded before goes first, and then each ignored file or folder, from the smallest."""
    sizes = {path: pending.status.st_size for path, pending in findings.pending.items() if pending.data}
    if not sizes:
        return
    present, budget = work.store.present, Budget.of(work.settings)
    _, files, size = present.data_totals()
    for replaced in map(present.get, (*sizes, *findings.settled)) if files else ():
        if replaced and replaced.data and replaced.entry.content:
            files, size = files - 1, size - replaced.entry.size

    @cache
    def outermost(path: str) -> str:
        above = findings.settled.get(parent_of(path)) or present.get(parent_of(path))
        return outermost(parent_of(path)) if above and above.data else path

    def refuse(path: str) -> None:
        findings.settled[path] = findings.pending.pop(path).as_uncaptured(Note.PAST_BUDGET)

    groups = defaultdict(list)
    for path in sorted(sizes, key=lambda path: (path.count("/"), sizes[path], path)):
        if size + sizes[path] > budget.size:
            refuse(path)
        else:
            groups["" if findings.pending[path].last_content else outermost(path)].append(path)
    weights = {top: sum(map(sizes.__getitem__, paths)) for top, paths in groups.items()}
    for top in sorted(groups, key=lambda top: (bool(top), weights[top], top)):
        fits = files + len(groups[top]) <= budget.files and size + weights[top] <= budget.size
        share = 1 if fits or not top else 2
        for path in groups[top]:
            if files < budget.files / share and size + sizes[path] <= budget.size / share:
                files, size = files + 1, size + sizes[path]
            else:
                refuse(path)
