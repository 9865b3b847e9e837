"""Contents that a plan or a diff works out, kept in memory until something needs them stored."""

from hutch_ls.model.entries import Entry, Kind
from hutch_ls.store.tables.contents import Contents, digest_of
from hutch_ls.text import encoding

BUFFER_KINDS = (Kind.UNSAVED, Kind.CLEAN)
MAX_TEXT_BYTES = 16 << 20
"""Larger files are neither merged nor shown by lines."""


class Draft:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._made: dict[bytes, bytes] = {}

    def over(self, contents: Contents) -> "Draft":
        """The same, on another connection to the store."""
        moved = Draft(contents)
        moved._made = self._made
        return moved

    def data(self, entry: Entry) -> bytes:
        if entry.content is None:
            return b""
        return self._made[entry.content] if entry.content in self._made else self._contents.get(entry.content)

    def text(self, entry: Entry, like: str = "") -> str | None:
        """As an editor that holds `like` would show it; None if it is binary, huge or no file."""
        if entry.kind in BUFFER_KINDS:
            return encoding.bytes_text(self.data(entry))
        if entry.kind not in (Kind.FILE, Kind.ABSENT) or entry.size > MAX_TEXT_BYTES:
            return None
        return encoding.as_buffer(self.data(entry), like)

    def shows(self, disk: Entry, text: str) -> bool:
        is_small_file = disk.kind in (Kind.FILE, Kind.ABSENT) and disk.size <= MAX_TEXT_BYTES
        return is_small_file and encoding.shows(self.data(disk), text)

    def make(self, kind: Kind, mode: int, data: bytes) -> Entry:
        digest = digest_of(data)
        self._made[digest] = data
        return Entry(kind, mode, digest, len(data))

    def buffer(self, text: str, kind: Kind = Kind.UNSAVED) -> Entry:
        return self.make(kind, 0, encoding.text_bytes(text))

    def on_disk(self, text: str, like: Entry) -> Entry:
        """Buffer text as the file `like` would be if it were saved over it."""
        if like.kind is not Kind.FILE:
            return self.make(Kind.FILE, 0o644, encoding.text_bytes(text))
        return self.make(Kind.FILE, like.mode, encoding.as_disk(text, self.data(like)))

    def keep(self, entry: Entry, similar: Entry) -> Entry:
        if entry.content in self._made:
            self._contents.put(self._made[entry.content], similar.content)
        return entry
