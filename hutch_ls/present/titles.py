"""What a restore is called, before and after."""

from collections.abc import Mapping, Sequence
from typing import Any

from hutch_ls.model.checkpoints import Scope
from hutch_ls.model.plans import Cut, ForkOffer, Restored
from hutch_ls.present.paths import shown
from hutch_ls.present.reviews import STALE
from hutch_ls.present.words import brief, some

_PAST = {
    "Rewind": "Rewound",
    "Revert": "Reverted",
    "Restore": "Restored",
    "Reapply": "Reapplied",
    "Reject": "Rejected",
}


def title(
    plan: Restored,
    about: str = "",
    paths: Sequence[str] = (),
    hunks: Sequence[int] = (),
    exclude: Sequence[str] = (),
) -> str:
    """`about` is the prompt of the plan's turn, or what the restore that it reverses did."""
    if not plan.target:
        return plan.operation.capitalize()
    chosen = _chosen(plan, paths, hunks)
    target = _target(plan)
    if about.strip():
        target += f", '{brief(about)}'" if plan.target[0].isdigit() else f" ({about})"
    if exclude:
        target += f", leaving out {some(map(shown, exclude), 3)}"
    match plan.operation:
        case "rewind" | "undo":
            return f"Rewind {chosen} to before {target}" if chosen else f"Rewind to before {target}"
        case "revert" | "reapply":
            verb = plan.operation.capitalize()
            return f"{verb} {chosen} from {target}" if chosen else f"{verb} {target}"
        case "reject":
            return f"Reject {plan.target}"
        case "restore":
            return f"Restore {chosen or 'everything'} exactly as at {target}"
        case "redo":
            return f"Redo {chosen}: reverse {target}" if chosen else f"Redo: reverse {target}"
    return f"Finish the interrupted {target}"


def past_title(operation: str, target: str, scope: Scope, chosen: Mapping[str, Any]) -> str:
    """For a list of restores, where an undo is known by that name."""
    if operation == "bisect":
        return "Bisect in place"
    words = title(Restored("applied", operation, target, scope=scope), **chosen)
    return words.replace("Rewind to before", "Undo", 1) if operation == "undo" else words


def summary(result: Restored) -> str:
    match result.outcome:
        case "nothing" if result.skipped and result.operation == "undo":
            _, before, turn = result.title.partition(" to before ")
            return f"Stopped at {turn}: nothing was taken back" if before else "Nothing was recorded"
        case "nothing":
            return f"Nothing to {result.operation}"
        case "conflict":
            return "Nothing was written"
        case "stale" if result.review:
            return f"{STALE}, so nothing was written"
        case "stale":
            return "The workspace has changed since the preview, so nothing was written"
        case "planned":
            return "A dry run: nothing was written"
    verb, _, rest = result.title.partition(" ")
    if verb.startswith("Redo"):
        return result.title.replace("Redo", "Redone", 1).replace(": reverse ", ": reversed ", 1)
    return f"{_PAST.get(verb, 'Finished')} {rest}"


def fork_question(agent: str, cut: Cut) -> str:
    end = f"with turn {cut.turn}" if cut.at_end else f"before turn {cut.turn}"
    return f"Fork the conversation of {agent}, so that it ends {end}?"


def fork_by_command(offer: ForkOffer) -> str:
    """For where the question cannot be answered."""
    return f"{offer.text} `hutch session fork {offer.checkpoint}` does that."


def resume_label(*, is_new: bool) -> str:
    """To stand before the command."""
    if is_new:
        return "That was the first prompt, so start a new conversation with"
    return "Resume the agent with"


def _chosen(plan: Restored, paths: Sequence[str], hunks: Sequence[int]) -> str:
    files = some(map(shown, paths), 3)
    if hunks:
        numbers = f"hunk{'s' * (len(hunks) > 1)} {some(map(str, hunks))}"
        return f"{numbers} of {files}" if files else numbers
    if plan.scope == "conversation":
        return "the conversation"
    return files or ("the code" if plan.scope == "code" else "")


def _target(plan: Restored) -> str:
    target = plan.target
    number, _, part = target.partition(".")
    is_exact = plan.operation == "restore"
    if number.isdecimal() and (part.isdecimal() or part in ("", "end")):
        name = f"action {target}" if part.isdecimal() else f"turn {number}"
        return f"the {'end' if part == 'end' else 'start'} of {name}" if is_exact else name
    if (plan.operation, target) == ("undo", "removal"):
        return "the folder's removal"
    if target[0] == "r" and target[1:].isdecimal():
        return f"the start of restore {target}" if is_exact else f"restore {target}"
    return f"'{brief(target)}'"
