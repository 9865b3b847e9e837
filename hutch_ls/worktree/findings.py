"""What a scan finds."""

import os
from dataclasses import dataclass, field
from typing import NamedTuple

from hutch_ls.model.entries import Entry, Kind, Note, Seen
from hutch_ls.worktree import system
from hutch_ls.worktree.read import stamp_of


class Pending(NamedTuple):
    """A file or link to read."""

    status: os.stat_result
    pinned: bool
    last: Seen | None
    data: bool = False

    @property
    def last_content(self) -> bytes | None:
        return self.last.entry.content if self.last else None

    @property
    def is_as_when_locked(self) -> bool:
        last = self.last
        return last is not None and last.entry.note == Note.LOCKED and last.stamp == stamp_of(self.status)

    def as_seen(self, entry: Entry, stamp: bytes | None) -> Seen:
        return Seen(entry, stamp, None, self.pinned, self.data)

    def as_uncaptured(self, note: str) -> Seen:
        # No watcher hears of a lock's end, so such a file is checked by name.
        pinned = self.pinned or (note == Note.LOCKED and not self.data)
        return uncaptured(note, self.status, pinned, self.data)


@dataclass
class Findings:
    settled: dict[str, Seen] = field(default_factory=dict)
    """What differs from the last capture and needs no reading."""
    pending: dict[str, Pending] = field(default_factory=dict)
    repositories: set[str] = field(default_factory=set)
    disturbed: set[str] = field(default_factory=set)
    """Folders that changed while they were past the budget, and are entered now."""


def uncaptured(
    note: str, status: os.stat_result | None = None, pinned: bool = False, data: bool = False
) -> Seen:
    entry = Entry(Kind.UNCAPTURED, size=status.st_size if status else 0, note=note)
    return Seen(entry, status and stamp_of(status), None, pinned, data)


def unreadable(error: OSError) -> str:
    if system.is_lock_error(error):
        return Note.LOCKED
    return Note.UNREADABLE.about(error.strerror)
