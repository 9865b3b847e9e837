"""What `doctor` says of the file watcher."""

import os
from contextlib import suppress

from hutch_ls.agents.setup.agent_checks import Problem
from hutch_ls.model.errors import HutchError
from hutch_ls.workspace import Workspace
from hutch_ls.worktree import watch

LARGE_PROJECT_FILES = 10_000


def check_watcher(root: str | None) -> tuple[str | None, list[Problem], list[Problem]]:
    """The back end, the problems, and the suggestions. Only one that was asked for has to work."""
    name = watch.chosen_backend()
    unusable = watch.why_unusable(name)
    if not unusable:
        return None if name == "none" else name, [], []
    why, mend = unusable
    if os.environ.get(watch.VARIABLE):
        return None, [Problem(f"{why}, so every checkpoint looks at every file.", mend)], []
    if root and (files := _captured_files(root)) >= LARGE_PROJECT_FILES:
        return None, [], [Problem(f"{why}, so every checkpoint looks at all {files:,} files.", mend)]
    return None, [], []


def _captured_files(root: str) -> int:
    with suppress(HutchError), Workspace(root) as workspace:
        return workspace.status(scan=False).captured_files
    return 0
