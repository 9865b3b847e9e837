"""Opening a workspace that knows of its open editors."""

import os
from collections.abc import Callable, Mapping

from hutch_ls.link.peers import Peers
from hutch_ls.workspace import Workspace
from hutch_ls.worktree.root import find_root


def open_workspace(
    folder: str | os.PathLike[str] = ".",
    *,
    settings: Mapping[str, object] | None = None,
    progress: Callable[[str, int, int], None] | None = None,
    watch: bool = False,
) -> Workspace:
    """A `Workspace` whose checkpoints and restores take in the unsaved buffers of every open editor."""
    root = find_root(os.fspath(folder))
    return Workspace(root, editors=Peers(root), settings=settings, progress=progress, watch=watch)
