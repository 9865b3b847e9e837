"""What a restore asks, with only the choices that apply."""

from collections.abc import Sequence

from hutch_ls.model.plans import Choice, Conflict, Question
from hutch_ls.present.words import brief, lines, some

SKIP = Choice("skip", "Skip", "leave the file as it is")
MARKERS = Choice("markers", "Mark", "write both sides, between conflict markers")

_CLASHES = {
    # Why it conflicts, and what overwriting does.
    "deleted": ("it has been deleted since", "bring the file back"),
    "edited": ("it would be deleted, and has been edited since", "delete the file, with the edits in it"),
    "unsaved": ("it would be deleted, and has unsaved edits", "delete the file, with the edits in it"),
    "replaced": ("something else has taken its place", "remove what is there, and put the old one back"),
    "whole": ("it has been changed since, and cannot be merged by lines", "replace the whole file"),
    "database": ("the database has been written to since", "replace it whole, losing those later writes"),
    "no-folder": ("{detail} is no longer a folder", "replace {detail} with a folder"),
    "filled": ("it is now a folder with other files in it", ""),
    "only-copy": ("{detail}, and this is the only copy; move it back yourself", ""),
    "tangled": ("its lines were also edited by hand during the turn; revert the whole file", ""),
    "uncertain": ("it is uncertain whether the agent made this change", ""),
}


def clash(path: str, code: str, detail: str = "") -> tuple[Conflict, list[Choice]]:
    """A conflict over a whole path, and the choices besides skipping it."""
    reason, effect = (text.format(detail=detail) for text in _CLASHES[code])
    return Conflict(path, reason, uncertain=code == "uncertain"), [_overwrite(effect)] if effect else []


def clash_of_lines(conflict: Conflict) -> tuple[Conflict, list[Choice]]:
    """The same, for one whose lines are known."""
    how = " in the unsaved text" * conflict.unsaved + " (white space only)" * conflict.whitespace_only
    conflict.reason = f"{lines(conflict.lines)} changed since{how}"
    return conflict, [_overwrite(f"take the old side of {lines(conflict.lines)}")]


def about_conflict(conflict: Conflict, choices: Sequence[Choice], policy: str) -> Question:
    offered = [SKIP, *choices]
    applies = any(choice.value == policy for choice in offered)
    answer = None if policy == "abort" else policy if applies else "skip"
    text = f"{conflict.path}: {conflict.reason}."
    return Question("resolutions", conflict.path, text, offered, answer, blocks=answer is None)


def about_uncertain(paths: Sequence[str], answer: str | None, blocks: bool) -> Question:
    text = f"Hutch cannot tell whether the agent made the changes to {some(paths)}."
    choices = [
        Choice("keep", "Keep them", "leave the uncertain changes as they are"),
        Choice("undo", "Undo them too", "take the uncertain changes back with the rest"),
    ]
    return Question("uncertain", None, text, choices, answer, blocks)


def about_data(paths: Sequence[str], answer: str | None) -> Question:
    choices = [
        Choice("keep", "Keep it", "leave the data as it is now"),
        Choice("restore", "Restore it", "put the data back as it was; redo reverses that"),
    ]
    return Question("data", None, f"Ignored data has changed: {some(paths)}.", choices, answer)


def about_earlier(turn: int, earlier: int, prompt: str, answer: str | None) -> Question:
    choices = [
        Choice("stop", "Stop here", "take nothing back"),
        Choice("rewind", f"Rewind turn {earlier}", f"take back turn {earlier}, '{brief(prompt)}'"),
    ]
    return Question("past", None, f"Hutch can take back nothing of turn {turn}.", choices, answer)


def _overwrite(effect: str) -> Choice:
    return Choice("overwrite", "Overwrite", f"{effect}; redo reverses that")
