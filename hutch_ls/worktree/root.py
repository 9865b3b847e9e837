"""Which workspace a folder belongs to, and which path in it a name means."""

import os
import sys
from itertools import takewhile

from hutch_ls import places
from hutch_ls.model.errors import HutchError
from hutch_ls.spelling import Spellings, real_path
from hutch_ls.worktree import homes
from hutch_ls.worktree.git import gitfiles
from hutch_ls.worktree.homes import upward_from
from hutch_ls.worktree.rules.ignore import Rules


def find_root(folder: str) -> str:
    """The nearest folder upward with a store, else the nearest git top level, else the folder itself.

    A store in a plain folder does not cover the repositories below it. A folder that is gone has a root
    only if a workspace went with it.
    """
    if "\0" in folder or not os.path.isdir(folder):
        if "\0" not in folder and (root := _vanished_root(real_path(folder))):
            return root
        raise HutchError("no-folder", f"{folder} is not a folder.", "Name the project's folder.")
    start = real_path(folder)
    if homes.has_store(start) and not is_forbidden_root(start):
        return start
    candidates = _enclosing(start)
    while candidates and not gitfiles.repository_at(candidates[-1]):
        candidates.pop()
    return _nearest_root(start, candidates or _enclosing(start))


def root_for_events(folder: str) -> str:
    """As `find_root`, but a turn may have removed the subfolder in which it began."""
    if "\0" not in folder and not os.path.lexists(folder) and not _vanished_root(folder):
        around = find_root(next(filter(os.path.isdir, upward_from(folder)), folder))
        if homes.has_store(around):
            return around
    return find_root(folder)


def history_around(root: str) -> str | None:
    """The plain folder above a repository whose own turns record that repository's files too."""
    around = _nearest_root(root, _enclosing(root)[1:])
    return around if around != root and homes.has_store(around) else None


def _vanished_root(folder: str) -> str | None:
    for gone in takewhile(lambda up: not os.path.lexists(up), upward_from(folder)):
        if moved := homes.followed(gone):
            return moved
        if homes.store_left_at(gone):
            return gone
    return None


def _enclosing(start: str) -> list[str]:
    """The folders that could be its root, nearest first."""
    candidates = []
    for candidate in takewhile(lambda up: not is_forbidden_root(up), upward_from(start)):
        candidates.append(candidate)
        if gitfiles.is_linked_worktree(candidate):
            break
    return candidates


def _nearest_root(start: str, candidates: list[str]) -> str:
    for is_root in (homes.has_store, gitfiles.repository_at):
        root = next(filter(is_root, candidates), None)
        if root is None:
            continue
        ignored = Rules.above(()).first_ignored(root, within(root, start) or "", is_folder=True)
        if ignored is None:
            return root
        # Only what lies within the ignored folder can be its workspace.
        candidates = [
            up for up in candidates if within(os.path.join(root, *ignored.split("/")), up) is not None
        ]
    return start


def is_forbidden_root(folder: str) -> bool:
    """Folders that hold many people's or many projects' files."""
    if os.path.dirname(folder) == folder or folder in map(places.real_folder, _shared_folders()):
        return True
    named = filter(os.path.isabs, (os.environ.get(name, "") for name in ("TMPDIR", "TEMP", "TMP")))
    # Some builds point these at the project itself.
    return folder in map(places.real_folder, named) and not gitfiles.repository_at(folder)


def _shared_folders() -> list[str]:
    folders = ["~", "/tmp", "/var/tmp", "/home", "/Users", "/Users/Shared"]
    if sys.platform == "win32":
        windows = os.environ.get("SYSTEMROOT", "C:/Windows")
        folders = ["~", "~/AppData/Local/Temp", f"{windows}/Temp", f"{windows[:2]}/Users"]
    around_home = os.path.dirname(places.real_folder("~"))
    return folders + [around_home] * (os.path.basename(around_home).lower() in ("home", "users"))


def relative_path(root: str, path: str) -> str | None:
    """None if it lies outside the root. Links are followed up to the last name, which stays a link."""
    folder, name = os.path.split(os.path.join(root, path).rstrip(os.sep + "/") or os.sep)
    if name in (".", ".."):
        return within(root, real_path(os.path.join(folder, name)))
    found = _listed(root, os.path.join(os.path.realpath(folder), name))
    return "" if found is None and real_path(os.path.join(folder, name)) == root else found


def link_target(root: str, path: str) -> str | None:
    """Where a write to the path would land, if inside the root."""
    return relative_path(root, os.path.realpath(os.path.join(root, path)))


def _listed(root: str, real: str) -> str | None:
    """As `within`, in the spelling on disk. The root's own names are looked up only if they differ."""
    path = within(root, real)
    if path is None:
        path = within(root, os.path.join(real_path(os.path.dirname(real)), os.path.basename(real)))
    return path and Spellings().path(root, path)


def within(root: str, real: str) -> str | None:
    """As `relative_path`, for a path that is already absolute and free of links."""
    prefix, real = os.path.join(root, ""), os.path.join(real, "")
    if os.path.normcase(real[: len(prefix)]) != os.path.normcase(prefix):
        return None
    return real[len(prefix) : -1].replace(os.sep, "/")
