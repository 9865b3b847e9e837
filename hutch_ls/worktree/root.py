"""Which workspace a folder belongs to, and which path in it a name means."""

import os
from pathlib import Path

from hutch_ls import places
from hutch_ls.errors import HutchError
from hutch_ls.worktree import gitfiles
from hutch_ls.worktree.ignore import Rules


def find_root(folder: str) -> str:
    """The nearest folder upward with a store, else the nearest git top level, else the folder itself."""
    if "\0" in folder or not os.path.isdir(folder):
        raise HutchError("no-folder", f"{folder} is not a folder.", "Name the project's folder.")
    start = Path(os.path.realpath(folder))
    candidates = []
    for candidate in map(str, (start, *start.parents)):
        if is_forbidden_root(candidate):
            break
        candidates.append(candidate)
        if gitfiles.is_linked_worktree(candidate):
            break
    for is_root in (places.has_store, gitfiles.repository_at):
        root = next(filter(is_root, candidates), None)
        if root is None:
            continue
        ignored = Rules.above(()).first_ignored(root, _within(root, str(start)) or "", is_folder=True)
        if ignored is None:
            return root
        # Only what lies within the ignored folder can be its workspace.
        candidates = candidates[: candidates.index(str(Path(root, ignored))) + 1]
    return str(start)


def is_forbidden_root(folder: str) -> bool:
    """Folders that hold many people's or many projects' files."""
    shared = map(os.path.realpath, (os.path.expanduser("~"), "/tmp", "/var/tmp"))
    return os.path.dirname(folder) == folder or folder in shared


def relative_path(root: str, path: str) -> str | None:
    """None if it lies outside the root. Links are followed up to the last name, which stays as it is."""
    folder, name = os.path.split(os.path.join(root, path).rstrip(os.sep) or os.sep)
    if name in (".", ".."):
        return _within(root, os.path.realpath(os.path.join(folder, name)))
    found = _within(root, os.path.join(os.path.realpath(folder), name))
    return "" if found is None and os.path.realpath(os.path.join(folder, name)) == root else found


def link_target(root: str, path: str) -> str | None:
    """Where a write to the path would land, if inside the root."""
    return _within(root, os.path.realpath(os.path.join(root, path)))


def _within(root: str, absolute: str) -> str | None:
    if not Path(absolute).is_relative_to(root):
        return None
    return "/".join(Path(absolute).relative_to(root).parts)
