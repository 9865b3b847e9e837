"""Recognises a rename that no checkpoint has seen yet, for the readers that may not take one."""

import os

from hutch_ls.history.following.pairing import pair
from hutch_ls.history.following.trail import Trail
from hutch_ls.history.versions.draft import MAX_TEXT_BYTES
from hutch_ls.model.entries import ABSENT, Kind
from hutch_ls.worktree.read import read_file


def recorded_name(root: str, trail: Trail, path: str) -> str:
    """The name by which the store knows the file. Only the files that have a history are considered."""
    store = trail.store
    data = read_file(root, path, MAX_TEXT_BYTES) if store.present.state(path) == ABSENT else None
    if not data:
        return path
    vanished = (name for name in store.changes.paths() if not os.path.lexists(os.path.join(root, name)))
    gone = {name: seen.entry for name, seen in store.present.get_many(vanished).items() if not seen.data}
    came = {path: trail.draft.make(Kind.FILE, 0, data)}
    return pair(trail.draft, gone, came).get(path, path)
