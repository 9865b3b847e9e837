"""Finds what was moved into view from an ignored place. It was never absent, and may be the only copy."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from hutch_ls.history.work import Work
from hutch_ls.model.entries import Entry, Kind, Note, Seen, ancestors
from hutch_ls.worktree import mounts, system
from hutch_ls.worktree.read import inode_in

_CLOCK_TICK_NS = 20_000_000
_OTHER_CLOCK_NS = 300 * 10**9
"""How far off a clock that Hutch cannot read is taken to be, at most."""


def note_turn_start(work: Work) -> None:
    """By the clock that dates files, and by one that is never set back."""
    elapsed = max(0, time.time_ns() - work.began_ns)
    work.store.database.set("turn began", _file_clock(work) - elapsed)
    work.store.database.set("turn began, steadily", time.monotonic_ns() - elapsed)


def _file_clock(work: Work) -> int:
    os.utime(work.context.folder)
    return os.stat(work.context.folder).st_mtime_ns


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
            elif is_new_file and arrivals.came_from_unseen(path, status, lasts.get(path)):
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
        self._work = work
        self._noted = work.store.database.get("turn began", 0) - _CLOCK_TICK_NS
        changed = [last for path, last in lasts.items() if last.entry.content and last != updates[path]]
        self._captured = {last.stamp and inode_in(last.stamp) for last in changed}

    def came_from_unseen(self, path: str, status: os.stat_result, last: Seen | None) -> bool:
        if last and not (last.entry.content and last.stamp):
            return False
        if status.st_nlink > 1 or status.st_ino in self._captured:
            return False
        root = self._work.context.root
        born = system.birth_ns(os.path.join(root, path), status)
        if not 0 < born < self._noted:
            return False
        began = self._began
        # An arrival dates the file or a folder above it. If that was before the turn, the clocks disagree.
        arrived = max(
            system.changed_ns(os.lstat(os.path.join(root, up))) for up in ("", path, *ancestors(path))
        )
        if arrived < began:
            began = arrived - _OTHER_CLOCK_NS
        # With a captured file's inode unknown, an edited arrival may be that file under a new name.
        if status.st_mtime_ns >= began and (None in self._captured or self._may_have_inherited(path, last)):
            return False
        return bool(born < began)

    def _may_have_inherited(self, path: str, last: Seen | None) -> bool:
        """Its birth, from a file that had its name: one that it replaced, or that was deleted just before."""
        if not system.BIRTH_IS_INHERITED:
            return False
        return last is not None or self._work.store.changes.newest_on_disk(path) is not None

    @cached_property
    def _began(self) -> int:
        """No file that the turn made is dated earlier, even if the clock has been set back since."""
        work, began = self._work, self._noted
        if steadily := work.store.database.get("turn began, steadily"):
            began = min(began, _file_clock(work) - (time.monotonic_ns() - steadily) - _CLOCK_TICK_NS)
        is_served = any(map(mounts.network_kind, (work.context.root, work.context.folder)))
        return int(began - _OTHER_CLOCK_NS * is_served)
