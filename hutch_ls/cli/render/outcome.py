"""A restore's plan or result in words, and its exit status."""

from collections.abc import Container, Iterator

from hutch_ls.cli.render.hunks import diff_lines
from hutch_ls.cli.render.output import Cell, Exit, paint, table
from hutch_ls.cli.render.pending import hunk_table
from hutch_ls.cli.render.phrases import change_lines, numbered, section, skipped_lines, without_old_names
from hutch_ls.cli.render.sides import sides_lines
from hutch_ls.model.plans import Conflict, Forked, Restored
from hutch_ls.model.turns import FileChange
from hutch_ls.present.paths import shown
from hutch_ls.present.words import count, spans

_LONGEST_LIST = 40
_SETTLED: dict[str | bool | None, str] = {
    "skip": "Conflicts, settled by leaving the file as it is",
    "markers": "Conflicts, settled by writing both sides between conflict markers",
    "words": "Conflicts, settled by keeping the words that each side changed",
    "overwrite": "Conflicts, settled by overwriting the later edits",
}


def exit_status(result: Restored) -> Exit:
    if result.outcome in ("conflict", "stale"):
        return Exit.CONFLICT
    return Exit.LEFT_OUT if result.skipped else Exit.DONE


def plan_lines(plan: Restored, *, whole: bool = False) -> Iterator[str]:
    """What a restore would do. Unless `whole`, a long list of files is cut short."""
    yield _title(plan, plan.title)
    yield from _details(plan, whole)


def result_lines(result: Restored, *, previewed: bool) -> Iterator[str]:
    if result.outcome == "nothing":
        yield paint(f"{result.summary}.")
        yield from _details(result, whole=True)
    elif result.outcome == "applied":
        yield _title(result, result.summary)
        details = list(_cautions(result) if previewed else _details(result, whole=False))
        yield from [*details, ""] if "" in details else details
        yield from _next_steps(result)
    elif result.review:
        yield paint(f"{result.summary}.")
        yield from hunk_table(result.review)
    else:
        yield from () if previewed else plan_lines(result, whole=True)
        yield ""
        yield paint(f"{result.summary}.")
        yield from _ways_on(result)


def _ways_on(plan: Restored) -> Iterator[str]:
    if plan.refusal:
        yield paint(plan.refusal, "warning")
        return
    blocking = [question for question in plan.questions if question.blocks]
    if any(question.option == "uncertain" for question in blocking):
        yield "For the uncertain changes, add `--uncertain undo` or `--uncertain keep`."
    if policies := {f"`{choice.value}`": 0 for each in blocking if each.path for choice in each.choices}:
        listed = " or ".join(", ".join(policies).rsplit(", ", 1))
        yield f"For the conflicts, add `--on-conflict` with {listed}."
    if not blocking:
        yield paint(f"`--expect {plan.plan_id}` carries out this plan and no other.", "faint")


def _title(result: Restored, words: str) -> str:
    facts = []
    if len(result.turns) > 1 or (result.turns and result.operation == "redo"):
        facts.append(numbered("turn", result.turns))
    paths = {file.path for file in without_old_names(result.files)}
    if _is_blocked(result):
        paths.update(conflict.path for conflict in result.conflicts)
    if result.operation != "reject":  # Its own words count the files.
        facts.append(count(len(paths), "file"))
    return paint(words, "strong") + paint(f" ({'; '.join(facts)})" if facts else "")


def _is_blocked(plan: Restored) -> bool:
    return any(question.blocks for question in plan.questions)


def _details(result: Restored, whole: bool) -> Iterator[str]:
    yield from _file_lines(without_old_names(result.files), result.kept, whole)
    uncertain = change_lines([FileChange(file.path, file.change) for file in result.uncertain])
    yield from section("Uncertain whether the agent or someone else did this", uncertain, "warning")
    answers = {each.path: each.answer for each in result.questions}
    conflicts = [item for item in result.conflicts if not item.uncertain]
    for answer in dict.fromkeys(answers.get(item.path) for item in conflicts):
        lines = list(_conflict_lines([item for item in conflicts if answers.get(item.path) == answer]))
        yield from section(_SETTLED.get(answer, "Conflicts"), lines, "warning" if answer else "alarm")
    yield from _cautions(result, told={(item.path, item.reason) for item in conflicts})
    if result.diffs:
        yield ""
        yield from diff_lines(result.diffs)


def _file_lines(files: list[FileChange], kept: list[str], whole: bool) -> Iterator[str]:
    shared = set(kept)
    if whole or len(files) <= _LONGEST_LIST:
        yield from change_lines(files, shared)
        return
    # Files that hold someone else's edits are the ones worth seeing.
    yield from change_lines(sorted(files, key=lambda file: file.path not in shared)[:_LONGEST_LIST], shared)
    yield paint(f"  and {len(files) - _LONGEST_LIST:,} more", "faint")


def _cautions(result: Restored, told: Container[tuple[str, str]] = ()) -> Iterator[str]:
    left_out = [item for item in result.skipped if (item.path, item.reason) not in told]
    yield from section("Left out", skipped_lines(left_out), "warning")
    yield from section("Note", [f"  {paint(warning)}" for warning in result.warnings], "warning")


def fork_lines(forked: Forked) -> Iterator[str]:
    yield f"{forked.resume_label}: {paint(forked.resume, 'name')}"
    yield from (paint(caution.text, "warning") for caution in forked.cautions)


def _conflict_lines(conflicts: list[Conflict]) -> Iterator[str]:
    rows = table((), list(map(_conflict_row, conflicts)), "  ")
    for conflict, row in zip(conflicts, rows, strict=True):
        yield row
        if len(conflicts) <= _LONGEST_LIST:
            yield from sides_lines(conflict)


def _conflict_row(conflict: Conflict) -> list[Cell]:
    path = shown(conflict.path)
    where = f"{path}:{','.join(spans(conflict.lines))}" if conflict.lines else path
    return [where, conflict.reason]


def _next_steps(result: Restored) -> Iterator[str]:
    skipped = (each for each in result.questions if each.answer == "skip")
    if result.operation != "redo" and any(c.value == "overwrite" for each in skipped for c in each.choices):
        yield "To overwrite the conflicts after all, run this again with `--on-conflict overwrite` instead."
    if result.conversation is not None:
        yield f"The conversation is now {count(len(result.conversation), 'message')} long; --json returns it."
    if result.resume:
        yield f"{result.resume_label}: {paint(result.resume, 'name')}"
    if result.checkpoint:
        # What was recovered may have been a redo.
        back = (
            f"hutch revert {result.checkpoint}" if result.operation in ("redo", "recover") else "hutch redo"
        )
        yield paint(f"The state before this is saved as {result.checkpoint}; `{back}` reverses it.", "faint")
