"""Plans for files with several names (hard links).

A rename would part such a file from its other names, so it is written in place. That reaches every name,
also in a package store or a backup, and is right only if the changes being taken back reached them too.
So a file that has gained a name since those changes is replaced like any other, with a warning.
"""

from hutch_ls.history.restore.plan import Plan
from hutch_ls.model.entries import Kind, Step
from hutch_ls.store.tables.restores import Undone


def keep_links(plan: Plan) -> None:
    links = plan.view.store.links
    steps = {step.path: step for step in plan.all_steps() if not step.holder}
    parted = []
    for path, step in steps.items():
        if not (step.before.kind is step.after.kind is Kind.FILE) or path in plan.in_place:
            continue
        if not (linked := links.get(path)):
            continue
        names = [path, *links.other_names(path)]
        going = [name for name in names if name in steps and steps[name].after.kind is not Kind.FILE]
        alike = [name for name in names if name in steps and steps[name].after == step.after]
        untouched = [name for name in names if name not in steps and _may_follow(plan, name, step)]
        if linked.names <= len(going) + 1:
            continue
        reaches_no_other = len(going + alike) >= linked.names
        agreed = len(going + alike + untouched) == len(names)
        if reaches_no_other or (agreed and linked.since < _oldest_snapshot(plan, path)):
            plan.in_place.update(dict.fromkeys(alike + untouched, linked.names))
            for name in untouched:
                following = step._replace(path=name, data=_is_data(plan, name))
                plan.steps.setdefault(name, []).insert(0, following)
        else:
            parted.append(path)
    plan.warn("link-parted", parted)


def is_also_code(plan: Plan, path: str) -> bool:
    """Whether a piece of ignored data is another name of a file that is not."""
    return not all(_is_data(plan, name) for name in plan.view.store.links.other_names(path))


def _is_data(plan: Plan, path: str) -> bool:
    seen = plan.view.store.present.get(path)
    return bool(seen and seen.data)


def _may_follow(plan: Plan, name: str, step: Step) -> bool:
    is_held_back = any(conflict.path == name for conflict in plan.result.conflicts)
    is_held_back |= plan.options.data == "keep" and _is_data(plan, name)
    return not is_held_back and plan.view.store.present.state(name) == step.before


def _oldest_snapshot(plan: Plan, path: str) -> int:
    """Of the changes that the plan takes back at a path."""
    marks = plan.marks.get(path, {})
    ids = [mark.first if mark.kind is Undone.HUNK else mark.subject for mark in marks if marks[mark]]
    ids += [plan.back_to[path]] if path in plan.back_to else []
    return min((change.snapshot for change in plan.view.store.changes.by_ids(ids)), default=0)
