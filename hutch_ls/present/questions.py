"""What a restore asks, with only the choices that apply."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hutch_ls.model.entries import Author
from hutch_ls.model.plans import Choice, Conflict, Question
from hutch_ls.present.paths import shown
from hutch_ls.present.words import brief, lines, some

SKIP = Choice("skip", "Skip", "leave the file as it is")
MARKERS = Choice("markers", "Mark", "write both sides, between conflict markers")

_CLASHES = {
    # Why it conflicts, and what overwriting does.
    "deleted": ("it has been deleted since", "bring the file back"),
    "edited": ("it would be deleted, and has been edited since", "delete the file, with the edits in it"),
    "unsaved": ("it would be deleted, and has unsaved edits", "delete the file, with the edits in it"),
    "replaced": ("something else has taken its place", "remove what is there, and put the old one back"),
    "taken": (
        "{detail} would get this name back, and another file has it",
        "replace that file with {detail}",
    ),
    "whole": ("it has been changed since, and cannot be merged by lines", "replace the whole file"),
    "database": ("the database has been written to since", "replace it whole, losing those later writes"),
    "no-folder": ("{detail} is no longer a folder", "replace {detail} with a folder"),
    "filled": ("it is now a folder with other files in it", ""),
    "only-copy": ("{detail}, and this is the only copy; move it back yourself", ""),
    "tangled": ("its lines were also edited by hand during the turn; revert the whole file", ""),
    "uncertain": ("it is uncertain whether the agent made this change", ""),
}
_VERBS = {"added": "added", "deleted": "deleted text at"}
_MAX_TOLD = 4

Who = Author | tuple[int, bool]
"""An author, or a turn and whether it is uncertain."""


class Edit(NamedTuple):
    who: Who
    verb: str
    """`edited`, `added` or `deleted`."""
    lines: tuple[int, int]


def clash(path: str, code: str, detail: str = "") -> tuple[Conflict, list[Choice]]:
    """A conflict over a whole path, and the choices besides skipping it."""
    detail = shown(detail) if code == "no-folder" else detail
    reason, effect = (text.format(detail=detail) for text in _CLASHES[code])
    return Conflict(path, reason, uncertain=code == "uncertain"), [_overwrite(effect)] if effect else []


def edits_of_lines(conflict: Conflict, edits: Sequence[Edit]) -> str:
    """Such as "you edited line 3; turn 9 changed lines 7-8"."""
    places: dict[tuple[Who, str], list[tuple[int, int]]] = {}
    for who, verb, place in edits:
        if place not in places.setdefault((who, verb), []):
            places[who, verb].append(place)
    told = [
        f"{_name(who)} {_verb(who, verb)} {lines(sorted(where))}" for (who, verb), where in places.items()
    ]
    if rest := [place for place in conflict.lines if all(place != edit.lines for edit in edits)]:
        told.append(f"{lines(rest)} changed since")
    how = " in the unsaved text" * conflict.unsaved + " (white space only)" * conflict.whitespace_only
    return "; ".join(told[:_MAX_TOLD]) + "; …" * (len(told) > _MAX_TOLD) + how


def by_whom(authors: Iterable[Who]) -> str:
    """To follow the reason for a conflict over a whole path."""
    names = some(dict.fromkeys(map(_name, authors)))
    return f" (by {names})" if names else ""


def whose_stay(authors: Sequence[Who], *, beside_conflicts: bool) -> str:
    """Such as "your edits and turn 9's changes stay"."""
    turns = sorted({who[0] for who in authors if not isinstance(who, Author) and not who[1]})
    other = "other " * beside_conflicts
    parts = [f"your {other}edits"] if Author.PERSON in authors else []
    if len(turns) > 1:
        parts.append(f"the {other}changes of turns {some(map(str, turns), 3)}")
    elif turns:
        parts.append(f"turn {turns[0]}'s {other}changes")
    if not authors or any(who is not Author.PERSON if isinstance(who, Author) else who[1] for who in authors):
        parts.append("other edits")
    return f"{' and '.join(parts)} stay"


def overwrite_lines(places: Sequence[tuple[int, int]], operation: str, *, deletes: bool) -> Choice:
    side = "the turn's side" if operation == "reapply" else "the old side"
    return _overwrite(f"delete {lines(places)}" if deletes else f"take {side} of {lines(places)}")


def merge_words(result: Sequence[str]) -> Choice:
    merged = some((f"`{brief(line, 120)}`" for line in result), 3)
    return Choice("words", "Merge words", f"keep the words that each side changed, giving {merged}")


def about_conflict(conflict: Conflict, choices: Sequence[Choice], policy: str) -> Question:
    offered = [SKIP, *choices]
    applies = any(choice.value == policy for choice in offered)
    answer = None if policy == "abort" else policy if applies else "skip"
    text = f"{shown(conflict.path)}: {conflict.reason}."
    return Question("resolutions", conflict.path, text, offered, answer, blocks=answer is None)


def about_uncertain(paths: Sequence[str], answer: str | None, blocks: bool) -> Question:
    text = f"Hutch cannot tell whether the agent made the changes to {some(map(shown, paths))}."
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
    return Question("data", None, f"Ignored data has changed: {some(map(shown, paths))}.", choices, answer)


def about_earlier(turn: int, earlier: int, prompt: str, answer: str | None) -> Question:
    choices = [
        Choice("stop", "Stop here", "take nothing back"),
        Choice("rewind", f"Rewind turn {earlier}", f"take back turn {earlier}, '{brief(prompt)}'"),
    ]
    return Question("past", None, f"Hutch can take back nothing of turn {turn}.", choices, answer)


def _overwrite(effect: str) -> Choice:
    return Choice("overwrite", "Overwrite", f"{effect}; redo reverses that")


def _verb(who: Who, verb: str) -> str:
    return _VERBS.get(verb, "edited" if who is Author.PERSON else "changed")


def _name(who: Who) -> str:
    if isinstance(who, Author):
        return {Author.PERSON: "you", Author.GIT: "git", Author.RESTORE: "a restore"}.get(who, "an agent")
    turn, is_uncertain = who
    return f"turn {turn}" + " (or someone else)" * is_uncertain
