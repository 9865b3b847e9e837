"""Finds what was moved into view from an ignored place. It was never absent, and may be the only copy."""

import os
from collections.abc import Mapping
from contextlib import suppress

from hutch_ls.history.work import Work
from hutch_ls.model.entries import Entry, Kind, Note, Seen
from hutch_ls.worktree import system
from hutch_ls.worktree.read import inode_in

_CLOCK_TICK_NS = 20_000_000


def moved_into_view(work: Work, updates: Mapping[str, Seen], lasts: Mapping[str, Seen]) -> dict[str, Entry]:
    """For each such path, what stands for it before the move."""
    gone = {
        last.identity: path
        for path, last in lasts.items()
        if last.identity not in (None, updates[path].identity)
    }
    inodes = {identity.partition(":")[0] for identity in gone if identity}
    lost = {last.entry.content for last in lasts.values()}
    sources = {}
    older = []
    arrivals = _Arrivals(work, updates, lasts)
    for path, seen in updates.items():
        is_new_file = seen.entry.content is not None and seen.entry.content not in lost
        if not (is_new_file or (gone and seen.entry.kind in (Kind.FILE, Kind.LINK, Kind.FOLDER))):
            continue
        with suppress(OSError):
            status = os.lstat(file := os.path.join(work.context.root, path))
            if str(status.st_ino) in inodes and (source := gone.get(system.identity(file, status))):
                sources[path] = Note.MOVED_FROM_IGNORED.about(source)
            elif is_new_file and arrivals.came_from_unseen(file, status, lasts.get(path)):
                older.append(path)
    if older:
        # A file that was moved aside and back is in history.
        known = work.store.changes.replaced_contents()
        older = [path for path in older if updates[path].entry.content not in known]
        sources |= dict.fromkeys(older, Note.MOVED_IN)
    return {path: Entry(Kind.UNSEEN, note=note) for path, note in sources.items()}


class _Arrivals:
    """What lay in an ignored folder or outside was not noted. It shows as a new inode older than the turn."""

    def __init__(self, work: Work, updates: Mapping[str, Seen], lasts: Mapping[str, Seen]) -> None:
        self._began = work.store.database.get("turn began", 0) - _CLOCK_TICK_NS
        changed = [last for path, last in lasts.items() if last.entry.content and last != updates[path]]
        self._captured = {last.stamp and inode_in(last.stamp) for last in changed}

    def came_from_unseen(self, file: str, status: os.stat_result, last: Seen | None) -> bool:
        if last and not (last.entry.content and last.stamp):
            return False
        if status.st_nlink > 1 or status.st_ino in self._captured:
            return False
        # With a captured file's inode unknown, an edited arrival may be that file under a new name.
        if status.st_mtime_ns >= self._began and (None in self._captured or system.BIRTH_IS_INHERITED):
            return False
        return 0 < system.birth_ns(file, status) < self._began
