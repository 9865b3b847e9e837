"""Fills in a plan's result: all that a front end draws, and the id that holds the plan to what was drawn."""

import hashlib

from hutch_ls.history.following.renamed import note_old_names, steps_with_renames
from hutch_ls.history.restore.notes.reviewed import name_kept_work
from hutch_ls.history.restore.plan import Plan
from hutch_ls.history.versions import comparing, standing
from hutch_ls.history.versions.summaries import files_of_steps
from hutch_ls.model.checkpoints import Skipped
from hutch_ls.model.plans import KeptNote, Question
from hutch_ls.present import questions, titles


def describe(plan: Plan) -> None:
    store, result, options, steps = plan.view.store, plan.result, plan.options, plan.all_steps()
    marks = {
        m for due in plan.marks.values() for m, undone in due.items() if store.restores.is_marked(m) != undone
    }
    result.outcome = "conflict" if plan.blocked else "planned" if steps or marks else "nothing"
    result.files, result.turns = files_of_steps(steps), sorted(standing.turns_behind(store, marks))
    shown, old_names = steps_with_renames(plan.draft, steps)
    note_old_names(result.files, old_names)
    result.kept = [path for path in result.kept if path in plan.steps]
    _tell_whose_edits_stay(plan)
    name_kept_work(plan)
    plan.warn("change-absent", plan.absent)
    plan.warn("lines-moved", plan.moved)
    if result.operation == "undo" and not (
        plan.view.settings.enabled and plan.view.settings.auto_checkpoints
    ):
        plan.warn("recording-off")
    if result.outcome == "nothing" and not result.skipped:
        plan.warn("nothing-there", options.paths)
    if options.diffs:
        result.diffs = comparing.of_steps(plan.draft, shown, old_names).files
    if steps and any(not state.reachable for state in plan.view.editors):
        reason = "an open editor did not answer, so its unsaved buffers were left out"
        result.skipped.append(Skipped(".", reason))
    result.questions = _questions(plan) + result.questions
    marked = (each.path for each in result.questions if each.answer == questions.MARKERS.value)
    result.marked = [path for path in marked if path and path in plan.steps]
    result.plan_id = _id(plan)
    if result.review or options.expect not in (None, result.plan_id):
        result.outcome = "stale"
    if result.outcome != "planned":
        result.conversation = result.cut = None
    result.title = titles.title(result, plan.about, **options.chosen)
    result.summary = titles.summary(result)


def _tell_whose_edits_stay(plan: Plan) -> None:
    result = plan.result
    contested = {conflict.path for conflict in result.conflicts}
    keepers = {path: plan.keepers.get(path, []) for path in result.kept}
    result.kept_notes = [
        KeptNote(path, questions.whose_stay(whose, beside_conflicts=path in contested))
        for path, whose in keepers.items()
    ]
    if keepers:
        everyone = [who for whose in keepers.values() for who in whose] if all(keepers.values()) else []
        result.kept_summary = questions.whose_stay(
            everyone, beside_conflicts=bool(contested & keepers.keys())
        )


def _questions(plan: Plan) -> list[Question]:
    result, asked = plan.result, []
    if paths := [file.path for file in result.uncertain]:
        blocks = any(each.uncertain and each.path in plan.blocked for each in result.conflicts)
        asked.append(questions.about_uncertain(paths, plan.options.uncertain, blocks))
    conflicts = {each.path: each for each in result.conflicts if not each.uncertain}
    return asked + [
        questions.about_conflict(conflict, plan.choices[path], plan.options.policy(path))
        for path, conflict in conflicts.items()
    ]


def _id(plan: Plan) -> str:
    """Covers both sides of every step, and what stands at each path that is asked about."""
    result, view = plan.result, plan.view
    asked = [
        (each.path, view.store.present.state(each.path), [state.buffer(each.path) for state in view.editors])
        for each in result.conflicts
    ]
    stake = [(path, entry, [buffer.text for buffer in held if buffer]) for path, entry, held in asked]
    facts = (result.outcome, result.target, result.scope, result.turns, plan.all_steps(), stake)
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]
