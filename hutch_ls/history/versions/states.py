"""How paths stood before some changes."""

from collections.abc import Iterable

from hutch_ls.model.entries import ABSENT, DISK, UNSEEN, Change, Entry, Kind, ancestors

States = dict[tuple[str, str], Entry]
"""By path and holder."""


def states_before(changes: Iterable[Change]) -> States:
    """How each path that the changes touch stood before them."""
    states: States = {}
    for change in changes:
        # What was ignored when it appeared could not have been captured before.
        hidden = change.before == ABSENT and change.after.kind is Kind.IGNORED
        states.setdefault((change.path, change.holder), UNSEEN if hidden else change.before)
    for (path, holder), entry in states.items():
        # What lay in a folder that was not entered then was not absent, only unseen.
        if entry == ABSENT and not all(
            states.get((folder, DISK), ABSENT).known for folder in ancestors(path)
        ):
            states[path, holder] = UNSEEN
    return states
