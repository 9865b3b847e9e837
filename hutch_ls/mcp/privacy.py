"""What an agent is not shown. It may learn that a private file changed, but never what is in one."""

from functools import cache
from posixpath import basename

from hutch_ls.model.diffs import FileDiff
from hutch_ls.model.errors import HutchError
from hutch_ls.model.past import Found
from hutch_ls.model.turns import Turn
from hutch_ls.workspace import Workspace

WITHHELD = "(withheld: it concerns a secret or an ignored file)"


def require_public(workspace: Workspace, path: str) -> None:
    if workspace.private_among([path]):
        message = f"{path} is a secret or an ignored file, whose contents Hutch shows only to the user."
        raise HutchError("private", message, "`revert` can still take back an agent's change to it.")


def private_diffs(workspace: Workspace, files: list[FileDiff]) -> set[str]:
    private = workspace.private_among([path for file in files for path in _names(file)])
    return {path for file in files if private.intersection(_names(file)) for path in _names(file)}


def without_private_commands(workspace: Workspace, turn: Turn) -> Turn:
    """A command that wrote a private file may spell out what it wrote."""
    private = workspace.private_among([file.path for file in turn.files])
    private.update(file.path for file in turn.data or ())
    for action in turn.actions or ():
        wrote_one = any(file.path in private for file in action.files)
        if action.command and (wrote_one or any(basename(path) in action.command for path in private)):
            action.command = WITHHELD
    return turn


def without_private_matches(workspace: Workspace, found: Found) -> Found:
    @cache
    def withheld_actions(turn: int) -> set[int]:
        actions = without_private_commands(workspace, workspace.show(turn)).actions or ()
        return {action.action for action in actions if action.command == WITHHELD}

    private = workspace.private_among([match.path for match in found.matches])
    found.matches = [match for match in found.matches if match.path not in private]
    found.turns = [
        match for match in found.turns if not match.action or match.action not in withheld_actions(match.turn)
    ]
    return found


def _names(file: FileDiff) -> list[str]:
    return [file.path, file.renamed_from or file.path]
