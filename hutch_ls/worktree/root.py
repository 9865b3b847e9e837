"""Which workspace a folder belongs to, and which path in it a name means."""

import os
from collections.abc import Iterator

from hutch_ls import places
from hutch_ls.model.errors import HutchError
from hutch_ls.worktree.git import gitfiles
from hutch_ls.worktree.ignore import Rules


def find_root(folder: str) -> str:
    """The nearest folder upward with a store, else the nearest git top level, else the folder itself."""
    if "\0" in folder or not os.path.isdir(folder):
        raise HutchError("no-folder", f"{folder} is not a folder.", "Name the project's folder.")
    start = os.path.realpath(folder)
    if places.has_store(start) and not is_forbidden_root(start):
        return start
    candidates = []
    for candidate in upward_from(start):
        if is_forbidden_root(candidate):
            break
        candidates.append(candidate)
        if gitfiles.is_linked_worktree(candidate):
            break
    for is_root in (places.has_store, gitfiles.repository_at):
        root = next(filter(is_root, candidates), None)
        if root is None:
            continue
        ignored = Rules.above(()).first_ignored(root, within(root, start) or "", is_folder=True)
        if ignored is None:
            return root
        # Only what lies within the ignored folder can be its workspace.
        candidates = candidates[: candidates.index(os.path.join(root, *ignored.split("/"))) + 1]
    return start


def is_forbidden_root(folder: str) -> bool:
    """Folders that hold many people's or many projects' files."""
    shared = map(places.real_folder, ("~", "/tmp", "/var/tmp"))
    return os.path.dirname(folder) == folder or folder in shared


def relative_path(root: str, path: str) -> str | None:
    """None if it lies outside the root. Links are followed up to the last name, which stays as it is."""
    folder, name = os.path.split(os.path.join(root, path).rstrip(os.sep) or os.sep)
    if name in (".", ".."):
        return within(root, os.path.realpath(os.path.join(folder, name)))
    found = within(root, os.path.join(os.path.realpath(folder), name))
    return "" if found is None and os.path.realpath(os.path.join(folder, name)) == root else found


def link_target(root: str, path: str) -> str | None:
    """Where a write to the path would land, if inside the root."""
    return within(root, os.path.realpath(os.path.join(root, path)))


def within(root: str, real: str) -> str | None:
    """As `relative_path`, for a path that is already absolute and free of links."""
    prefix, real = os.path.join(root, ""), os.path.join(real, "")
    if os.path.normcase(real[: len(prefix)]) != os.path.normcase(prefix):
        return None
    return real[len(prefix) : -1].replace(os.sep, "/")


def upward_from(folder: str) -> Iterator[str]:
    """The folder, then each that holds it."""
    yield folder
    while folder != (folder := os.path.dirname(folder)):
        yield folder
