"""The tools. Each is the `Workspace` command of its name, with only those options that an agent may choose.

The first parameter is the workspace, the others are the tool's, and the docstring is what the model reads.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from hutch_ls.mcp import privacy
from hutch_ls.mcp.pages import Json, clipped, paged, paged_text
from hutch_ls.model.as_json import to_json
from hutch_ls.model.diffs import FileDiff
from hutch_ls.model.errors import HutchError
from hutch_ls.text.patch import git_patch
from hutch_ls.workspace import Workspace

_GREP_SECONDS = 10
_TURN_FIELDS = "turn state active agent session startedAt prompt files"
_REVERT_FIELDS = "outcome title summary checkpoint files kept uncertain skipped warnings"


def list(
    workspace: Workspace,
    *,
    paths: Sequence[str] = (),
    since: str | None = None,
    all: bool = False,
    limit: int = 20,
    page: int = 1,
) -> Json:
    """List the turns, newest first, with their prompts and files. Yours has the state `open`.

    `paths` keeps the turns that changed them, and `since` those since an age such as "1h".
    `all` adds the turns that were taken back.
    """
    if limit < 1:
        raise HutchError("usage", f"The limit is {limit}.", "Give 1 or more.")
    workspace.require_known(paths)
    history = workspace.list(paths=paths, since=since, all=all, limit=limit)
    turns = [_only(turn, _TURN_FIELDS) for turn in reversed(history.turns)]
    saved = to_json(history.checkpoints[::-1])
    return paged({"turns": turns, "checkpoints": saved, "earlier": history.earlier}, page)


def show(workspace: Workspace, *, turn: int | str | None = None, page: int = 1) -> Json:
    """Show a turn, by default the newest: its prompt, its files and its actions.

    An action is one tool call. Other tools take action 2 of turn 7 as "7.2".
    """
    return paged(to_json(privacy.without_private_commands(workspace, workspace.show(turn))), page)


def diff(
    workspace: Workspace,
    *,
    turn: int | str | None = None,
    to: str | None = None,
    paths: Sequence[str] = (),
    page: int = 1,
) -> Json:
    """Give a patch of what turn "7" (by default the newest), turns "2..8" or action "7.2" changed.

    With `to`, `turn` may be any checkpoint, and the patch holds everyone's changes from there to the
    checkpoint `to`, or to "now".
    """
    workspace.require_known(paths)
    found = workspace.diff(turn, to=to, paths=paths)
    private = privacy.private_diffs(workspace, found.files)
    patch = "".join(_patch(file) for file in found.files if file.path not in private)
    left_out = {"withheld": sorted(private), "skipped": to_json(found.skipped)}
    return paged_text("patch", patch, page) | clipped(left_out)


def blame(workspace: Workspace, *, path: str, page: int = 1) -> Json:
    """Say which turn wrote each run of lines in a file. A null turn means that no agent did."""
    privacy.require_public(workspace, path)
    # Blame reads the disk, where a private file may answer to other spellings of its name.
    workspace.cat("now", path)
    found = workspace.blame(path)
    runs = [[*run] for _, run in groupby(found.lines, lambda line: (line.turn, line.uncertain))]
    lines = [to_json(run[0]) | {"lines": len(run)} for run in runs]
    return paged({"lines": lines, "turns": [_only(turn, "turn agent prompt") for turn in found.turns]}, page)


def grep(
    workspace: Workspace,
    *,
    pattern: str,
    paths: Sequence[str] = (),
    ignore_case: bool = False,
    fixed: bool = False,
    page: int = 1,
) -> Json:
    """Search every past version of every file, and the turns' prompts, commands and replies.

    It finds code that has been deleted. `pattern` is a regular expression unless `fixed`. Each match
    names a checkpoint at which `cat` gives the whole file.
    """
    workspace.require_known(paths)
    found = workspace.grep(pattern, paths=paths, ignore_case=ignore_case, fixed=fixed, seconds=_GREP_SECONDS)
    return paged(_only(privacy.without_private_matches(workspace, found), "matches turns skipped"), page)


def cat(workspace: Workspace, *, checkpoint: int | str, path: str, page: int = 1) -> Json:
    """Give a file's text at a checkpoint: "7" (before turn 7), "7.2", "7.end", a saved name, or "now"."""
    privacy.require_public(workspace, path)
    file = workspace.cat(checkpoint, path)
    if file.text is None:
        message = f"{file.path} is binary at checkpoint {checkpoint}, and has {file.size} bytes."
        raise HutchError("not-text", message, "`revert` can still take back an agent's change to it.")
    return _only(file, "path checkpoint link size") | paged_text("text", file.text, page)


def save(workspace: Workspace, *, name: str) -> Json:
    """Give the present state of all files a name, before something risky. It changes no file.

    `diff` and `cat` take the name, and the user can go back to it with `hutch restore NAME`.
    """
    return _only(workspace.save(name), "name createdAt")


def revert(
    workspace: Workspace, *, turn: int | str, paths: Sequence[str] = (), dry_run: bool = False
) -> Json:
    """Take back exactly what turn "7" or action "7.2" changed, instead of rewriting files from memory.

    It works on your present turn too, and on what shell commands wrote or deleted. `paths` limits it to
    some files. Later edits, the user's edits and uncertain changes stay. If a later edit overlaps, nothing
    is written and the outcome is `conflict`. The user can reverse it with `hutch redo`.
    """
    workspace.require_known(paths)
    result = workspace.revert_own(turn, paths=paths, dry_run=dry_run)
    conflicts = [_only(conflict, "path reason lines") for conflict in result.conflicts]
    answer = _only(result, _REVERT_FIELDS) | {"conflicts": conflicts}
    if result.conflicts or result.uncertain:
        answer["hint"] = f"That may be the user's work. They can decide, with `hutch revert {turn}`."
    return clipped(answer)


READING = (list, show, diff, blame, grep, cat)


def _patch(file: FileDiff) -> str:
    """In Unicode, whatever the file's own encoding."""
    if file.binary:
        return f"Binary file {file.path} was {file.change}\n"
    old, new = ((text or "").encode(errors="replace") for text in (file.old_text, file.new_text))
    return git_patch(replace(file, old_data=old, new_data=new)).decode()


def _only(record: object, fields: str) -> Json:
    whole = to_json(record)
    return {field: whole[field] for field in fields.split()}
