"""What stands at a path at one moment, and how that changed. Paths are relative, with `/`; the root is ""."""

from collections.abc import Iterator
from enum import IntEnum, StrEnum
from typing import NamedTuple


class Kind(IntEnum):
    """The numbers are stored."""

    ABSENT = 0
    FILE = 1
    LINK = 2
    FOLDER = 3
    IGNORED = 4
    """Something is there; it was neither read nor entered."""
    UNCAPTURED = 5
    """Something is there that should have been captured and could not be."""
    UNSEEN = 6
    """Nothing is known, as inside an ignored folder."""
    UNSAVED = 7
    """A buffer's text, which differs from what it loaded."""
    CLEAN = 8
    """A buffer's text, with nothing unsaved."""


class Note(StrEnum):
    """Why something was not captured. These codes are stored, some followed by `:` and a detail."""

    IGNORED = "ignored"
    VERSION_CONTROL = "version-control"
    DERIVED = "derived"
    WORKTREE = "worktree"
    PAST_BUDGET = "past-budget"
    NO_FILE = "no-file"
    """On the empty text of a buffer whose file is not on disk."""
    TOO_LARGE = "too-large"
    TOO_MANY = "too-many"
    TOO_DEEP = "too-deep"
    STORE_FULL = "store-full"
    VANISHED = "vanished"
    UNSTEADY = "unsteady"
    UNREADABLE = "unreadable"
    """With the system's own message."""
    LOCKED = "locked"
    RESERVED_NAME = "reserved-name"
    MOVED_IN = "moved-in"
    MOVED_FROM_IGNORED = "moved-from"
    """With the path that it had."""

    def about(self, detail: object) -> str:
        return f"{self}:{detail}"


class Entry(NamedTuple):
    kind: Kind
    mode: int = 0
    content: bytes | None = None
    """The SHA-256 of a file's bytes, a link's target or a buffer's UTF-8."""
    size: int = 0
    note: str = ""
    """A `Note`."""

    @property
    def known(self) -> bool:
        """Whether a restore could put this back."""
        return self.kind not in (Kind.IGNORED, Kind.UNCAPTURED, Kind.UNSEEN)


ABSENT = Entry(Kind.ABSENT)
UNSEEN = Entry(Kind.UNSEEN)
IGNORED = Entry(Kind.IGNORED, note=Note.IGNORED)
BUILT_IN = Entry(Kind.IGNORED)
"""A dependency or cache folder, a pipe or a socket, whose loss is not worth a report."""
DERIVED = Entry(Kind.IGNORED, note=Note.DERIVED)
"""Ignored build output, dependencies, logs and caches. Their coming and going is no turn's work."""
WORKTREE = Entry(Kind.IGNORED, note=Note.WORKTREE)
VERSION_CONTROLLED = Entry(Kind.IGNORED, note=Note.VERSION_CONTROL)

DISK = ""
"""The `holder` of a file on disk. A buffer's is the name of its editor."""


class Seen(NamedTuple):
    """The latest capture of a path."""

    entry: Entry
    stamp: bytes | None = None
    """While the path's stat gives the same stamp, it need not be read again."""
    identity: str | None = None
    """Recognises an ignored entry after a move."""
    pinned: bool = False
    """Captured in spite of ignore rules, and so checked by name at every checkpoint."""
    data: bool = False
    """Ignored, and looked at only to guard it against loss."""


class DataTotals(NamedTuple):
    """How much ignored data there is."""

    entries: int
    """All that scans look at, with folders and what is not guarded."""
    files: int
    size: int


class Author(IntEnum):
    """The numbers are stored."""

    PERSON = 0
    AGENT = 1
    GIT = 2
    RESTORE = 3
    NOBODY = 4
    """Only Hutch's view changed, as when an ignore rule went."""


class Change(NamedTuple):
    id: int
    snapshot: int
    path: str
    holder: str
    before: Entry
    after: Entry
    author: Author
    data: bool = False
    """Of ignored data, which is kept for restores alone: whatever shows or searches code leaves it out."""


class Step(NamedTuple):
    """A change that is not recorded yet, or that stands for several that are."""

    path: str
    holder: str
    before: Entry
    after: Entry
    data: bool = False


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def child_of(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def ancestors(path: str) -> Iterator[str]:
    """Nearest first, without the root."""
    while path := parent_of(path):
        yield path


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")
