"""The sentences that an editor with no plugin shows."""

from collections.abc import Iterable
from datetime import UTC, datetime

from hutch_ls.model.plans import Conflict, Restored
from hutch_ls.model.turns import Turn
from hutch_ls.server.editor.client import brief

_MAX_NAMED = 5


def headline(turn: Turn, length: int = 60) -> str:
    agent = f" ({brief(turn.agent, 20)})" if turn.agent else ""
    return f"Turn {turn.turn}{agent}" + (f": {brief(turn.prompt, length)}" if turn.prompt.strip() else "")


def age(moment: datetime) -> str:
    seconds = (datetime.now(UTC) - moment).total_seconds()
    for unit, length in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{_count(int(seconds // length), unit)} ago"
    return "just now"


def proposal(plan: Restored) -> str:
    files = [
        f"{file.path} ({file.change})" if file.change != "modified" else file.path for file in plan.files
    ]
    changes = f"It changes {_count(len(files), 'file')}: {_some(files)}." if files else "It changes no file."
    kept = [f"Other edits stay in {_some(plan.kept)}."] if plan.kept else []
    return " ".join([f"{_title(plan)}?", changes, *kept, *_caveats(plan)])


def uncertainty(plan: Restored) -> str:
    files = _some(file.path for file in plan.uncertain)
    return f"{_title(plan)}: Hutch cannot tell whether the agent made the changes to {files}."


def conflicts(plan: Restored) -> str:
    return " ".join(
        [f"{_title(plan)}: it conflicts in {_some(map(_conflict, plan.conflicts))}.", *_caveats(plan)]
    )


def outcome(restored: Restored) -> str:
    if restored.outcome == "conflict":
        return f"{conflicts(restored)} Nothing was written."
    if restored.outcome != "applied":
        return " ".join([f"There is nothing to {restored.operation}.", *_caveats(restored)])
    done = (
        f"Changed {_count(len(restored.files), 'file')}; the state before is kept as {restored.checkpoint}."
    )
    resume = [f"Resume the agent with: {restored.resume}"] if restored.resume else []
    return " ".join([done, *_caveats(restored), *resume])


def _title(plan: Restored) -> str:
    if plan.operation in ("rewind", "undo") and plan.target:
        return f"Rewind to before turn {plan.target}"
    is_turn = plan.operation == "revert" and plan.target[:1].isdigit()
    return f"{plan.operation.capitalize()} {'turn ' if is_turn else ''}{plan.target}".strip()


def _conflict(conflict: Conflict) -> str:
    lines = _some(str(first) if first == last else f"{first}-{last}" for first, last in conflict.lines)
    return f"{conflict.path}{':' if lines else ''}{lines} ({conflict.reason})"


def _caveats(restored: Restored) -> list[str]:
    skipped = _some(f"{each.path} ({each.reason})" for each in restored.skipped)
    return ([f"Left out: {skipped}."] if skipped else []) + restored.warnings


def _some(items: Iterable[str]) -> str:
    listed = list(items)
    more = len(listed) - _MAX_NAMED
    return ", ".join(listed[:_MAX_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
