"""Finds the branch or the stash that has a change which the files do not."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from hutch_ls.history.versions.draft import Draft
from hutch_ls.history.versions.merging import take_back
from hutch_ls.model.entries import ABSENT, Change, Entry, Kind, ancestors
from hutch_ls.store.store import Store
from hutch_ls.text.encoding import line_end
from hutch_ls.worktree.git import queries, shelves
from hutch_ls.worktree.git.shelves import Shelf


class Elsewhere(NamedTuple):
    repository: str
    """Its folder in the workspace."""
    shelf: Shelf


def find_elsewhere(
    root: str, store: Store, draft: Draft, changes: Mapping[str, Change], since: float
) -> dict[str, Elsewhere]:
    """`changes` has the newest at each path. Only what was left or stashed from the time `since` counts."""
    repositories = store.database.get("indexes", {})
    missing: dict[str, dict[str, Change]] = {}
    for path, change in changes.items():
        folder = next((folder for folder in (*ancestors(path), "") if folder in repositories), None)
        if folder is not None and not _has(draft, store.present.state(path), change):
            missing.setdefault(folder, {})[path[len(folder) :].lstrip("/")] = change
    found: dict[str, Elsewhere] = {}
    for folder, wanted in missing.items():
        repository = os.path.join(root, folder) if folder else root
        for shelf in shelves.since(repository, since):
            for name in list(_held_by(repository, store, draft, shelf, wanted)):
                found[wanted.pop(name).path] = Elsewhere(folder, shelf)
    return found


def _held_by(
    repository: str, store: Store, draft: Draft, shelf: Shelf, wanted: Mapping[str, Change]
) -> Iterator[str]:
    # What this branch shares with the other was here too, and has been changed here.
    shared = "" if shelf.is_stash else queries.merge_base(repository, shelf.commits[0], ["HEAD"])
    there, in_both = (
        _versions(repository, draft, commits, wanted)
        for commits in (shelf.commits, [shared] if shared else [])
    )
    for name, version in there.items():
        change = wanted[name]
        if not _has(draft, version, change) or (name in in_both and _has(draft, in_both[name], change)):
            continue
        present = store.present.state(change.path)
        # A stash can be applied and kept. So it explains a change that is gone, but not one that was edited.
        if not shelf.is_stash or take_back(
            draft, [_texts(change)], _text(present), change.path
        ).taken == _text(present):
            yield name


def _versions(
    repository: str, draft: Draft, commits: Sequence[str], wanted: Mapping[str, Change]
) -> dict[str, Entry]:
    """Each file as a checkout would write it."""
    versions = {}
    for name, data in shelves.read_files(repository, commits, list(wanted)).items():
        like = max(wanted[name].before, wanted[name].after, key=lambda entry: entry.size)
        if data and b"\r\n" not in data and line_end(draft.text(like) or "") == "\r\n":
            data = data.replace(b"\n", b"\r\n")
        versions[name] = ABSENT if data is None else draft.make(Kind.FILE, 0, data)
    return versions


def _has(draft: Draft, version: Entry, change: Change) -> bool:
    version = _text(version)
    if change.before == ABSENT and version.content:
        # A new file is there in spite of later edits, as long as some of its lines are.
        lines = [set(draft.data(each).splitlines()) for each in (version, change.after)]
        return version == _text(change.after) or 2 * len(lines[0] & lines[1]) >= len(lines[1]) > 0
    kept, taken = take_back(draft, [_texts(change)], version, change.path)
    return kept == taken != version


def _texts(change: Change) -> tuple[Entry, Entry]:
    return _text(change.before), _text(change.after)


def _text(entry: Entry) -> Entry:
    """Git does not keep a file's whole mode, and a link is its target."""
    return entry._replace(kind=Kind.FILE, mode=0) if entry.content else entry
