"""A restore's result in a few sentences, for a chat, where nothing can be asked."""

from hutch_ls.model.plans import Restored
from hutch_ls.present.words import some

_FILES = 10
# The prompt that asked for this shows where the agent is.
_NEEDLESS = ("turn-open",)


def report(result: Restored, typed: str, at_terminal: str) -> list[str]:
    """`typed` is the command as it is given in the chat, and `at_terminal` the same for a shell."""
    if result.outcome == "conflict":
        sentences = [f"{result.title}: nothing was changed.", *_obstacles(result, typed, at_terminal)]
    else:
        sentences = [f"{result.summary}.", *_deeds(result, typed)]
    return sentences + [caution.text for caution in result.cautions if caution.code not in _NEEDLESS]


def _obstacles(result: Restored, typed: str, at_terminal: str) -> list[str]:
    sentences = []
    if conflicts := [f"{each.path} ({each.reason})" for each in result.conflicts if not each.uncertain]:
        sentences.append(f"Conflicts: {some(conflicts, _FILES)}.")
        sentences.append(f"`{at_terminal}` in a terminal shows them, and asks what to do.")
    if result.uncertain:
        paths = some((file.path for file in result.uncertain), _FILES)
        sentences.append(f"It is uncertain whether the agent or someone else changed {paths}.")
        sentences.append(f"`{typed} --uncertain undo` takes that back too, and `--uncertain keep` leaves it.")
    return sentences


def _deeds(result: Restored, typed: str) -> list[str]:
    lists = {
        "Files": [f"{file.path} ({file.change})" for file in result.files],
        "Other edits stay in": result.kept,
        "Left out": [f"{each.path} ({each.reason})" for each in result.skipped],
    }
    sentences = [f"{label}: {some(items, _FILES)}." for label, items in lists.items() if items]
    if any(question.option == "data" and question.answer is None for question in result.questions):
        sentences.append(f"You can answer here, with `{typed} --data restore` or `{typed} --data keep`.")
    if result.outcome == "applied" and result.operation == "undo":
        sentences.append(f"`{typed.replace('undo', 'redo')}` reverses this.")
    return sentences
