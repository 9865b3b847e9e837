"""The sentences that an editor with no plugin shows."""

from collections.abc import Sequence
from datetime import UTC, datetime

from hutch_ls.model.plans import Forked, Question, Restored
from hutch_ls.model.turns import Turn
from hutch_ls.present.words import brief, count, some


def headline(turn: Turn, length: int = 60) -> str:
    agent = f" ({brief(turn.agent, 20)})" if turn.agent else ""
    return f"Turn {turn.turn}{agent}" + (f": {brief(turn.prompt, length)}" if turn.prompt.strip() else "")


def age(moment: datetime) -> str:
    seconds = (datetime.now(UTC) - moment).total_seconds()
    for unit, length in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{count(int(seconds // length), unit)} ago"
    return "just now"


def proposal(plan: Restored) -> str:
    return " ".join([f"{plan.title}?", _changes(plan) or "It changes no file.", *_caveats(plan)])


def questions(plan: Restored, asked: Sequence[Question]) -> str:
    """Takes questions that have the same choices."""
    effects = [
        f"{same[0].label}: {some(dict.fromkeys(choice.effect for choice in same))}."
        for same in zip(*(question.choices for question in asked), strict=True)
    ]
    parts = [f"{plan.title}?", _texts(asked), *effects, _changes(plan), *_caveats(plan)]
    return " ".join(filter(None, parts))


def obstacles(plan: Restored) -> str:
    return f"{plan.title}: {_texts([question for question in plan.questions if question.blocks])}"


def outcome(restored: Restored) -> str:
    parts = [f"{restored.summary}."]
    if restored.outcome == "applied":
        changed = count(len(restored.files), "file")
        parts.append(f"Changed {changed}; the state before is kept as {restored.checkpoint}.")
        if restored.marked:
            parts.append(f"Conflict markers were written in {some(restored.marked)}.")
    if restored.outcome != "stale":
        parts += _caveats(restored)
    if restored.resume:
        parts.append(f"{restored.resume_label}: {restored.resume}")
    return " ".join(parts)


def forked(fork: Forked) -> str:
    return " ".join([*(caution.text for caution in fork.cautions), f"{fork.resume_label}: {fork.resume}"])


def _texts(asked: Sequence[Question]) -> str:
    return some(question.text.removesuffix(".") for question in asked) + "."


def _changes(plan: Restored) -> str:
    fates = {
        file.path: f"renamed from {file.renamed_from}" if file.renamed_from else file.change
        for file in plan.files
    }
    old_names = {file.renamed_from for file in plan.files}
    files = [
        path if fate == "modified" else f"{path} ({fate})"
        for path, fate in fates.items()
        if path not in old_names
    ]
    kept = f" Other edits stay in {some(plan.kept)}." if plan.kept else ""
    return f"It changes {count(len(files), 'file')}: {some(files)}.{kept}" if files else ""


def _caveats(restored: Restored) -> list[str]:
    skipped = some(f"{each.path} ({each.reason})" for each in restored.skipped)
    return ([f"Left out: {skipped}."] if skipped else []) + [caution.text for caution in restored.cautions]
