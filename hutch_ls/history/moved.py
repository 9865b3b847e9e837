"""Finds what was moved into view from an ignored place. It was never absent, and may be the only copy."""

import os
from collections.abc import Mapping
from contextlib import suppress

from hutch_ls.entries import IGNORED, Entry, Kind, Seen
from hutch_ls.history.work import Work
from hutch_ls.worktree import system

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
    began = work.store.database.get("turn began", 0) - _CLOCK_TICK_NS
    sources = {}
    older = []
    for path, seen in updates.items():
        is_new_file = seen.entry.content is not None and seen.entry.content not in lost
        if not (is_new_file or (gone and seen.entry.kind in (Kind.FILE, Kind.LINK, Kind.FOLDER))):
            continue
        with suppress(OSError):
            status = os.lstat(file := os.path.join(work.context.root, path))
            if str(status.st_ino) in inodes and (source := gone.get(system.identity(file, status))):
                sources[path] = f"{source}, which is ignored"
            elif is_new_file and path not in lasts and status.st_mtime_ns < began and status.st_nlink == 1:
                older += [path] if 0 < system.birth_ns(file, status) < began else []
    # What lay inside an ignored folder was not noted. All that shows is a new file older than the turn.
    if older and IGNORED in (
        seen.entry for seen in (work.store.present.unprotected() | dict(lasts)).values()
    ):
        sources |= dict.fromkeys(older, "a place that Hutch does not record")
    return {
        path: Entry(Kind.UNSEEN, note=f"it was moved here from {source}") for path, source in sources.items()
    }
