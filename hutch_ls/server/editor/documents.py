"""The client's open documents, and which of them hold unsaved work.

LSP does not say whether a buffer is dirty, and a reload looks like typing. So each document remembers what it
`loaded`: the last text it had in common with the disk. Text that is neither that nor the disk's is unsaved.
"""

import os
import re
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from lsprotocol import types

from hutch_ls.link.registry import is_under
from hutch_ls.link.wire import MAX_BYTES
from hutch_ls.model.editors import Save
from hutch_ls.server.rpc.uris import path_of
from hutch_ls.text.encoding import as_buffer, shows
from hutch_ls.worktree.read import is_settled, read_file, stamp_of

LINE_END = re.compile(r"\r\n|\r|\n")
_MAX_SAVES = 200
_MAX_UNLOADED = 3
_MAX_RECENT = 4
_LATE_KEYS_SECONDS = 1.0


@dataclass(frozen=True)
class Document:
    uri: str
    file: str
    """Its real path."""
    version: int
    text: str
    loaded: str | None = None
    stamp: bytes | None = None
    """While the file has this stamp, it holds what was loaded."""
    unloaded: tuple[bytes, ...] = ()
    """What the file has held since, and the editor may be about to load."""
    before_match: tuple[float, str | None] | None = None
    """When the text last came to match the file, and what was loaded until then."""
    recent: tuple[str, ...] = ()
    """The last few texts, newest first: typing can go on between a write and its `didSave`."""
    restores: int = 0

    @property
    def is_unsaved(self) -> bool:
        return self.text != self.loaded


class Documents:
    def __init__(self) -> None:
        self.restores = 0
        self._open: dict[str, Document] = {}
        self._saves: deque[Save] = deque(maxlen=_MAX_SAVES)
        self._changed = threading.Condition()

    def get(self, uri: str) -> Document | None:
        return self._open.get(path_of(uri) or "")

    def all(self) -> list[Document]:
        return list(self._open.values())

    def of_file(self, file: str) -> Document | None:
        """Where links let a file be open twice, the one with unsaved work."""
        return max(
            (each for each in self.all() if each.file == file), key=lambda d: d.is_unsaved, default=None
        )

    def open(self, item: types.TextDocumentItem) -> None:
        if path := path_of(item.uri):
            is_new = item.text in ("", "\n") and not os.path.lexists(path)
            document = Document(item.uri, os.path.realpath(path), item.version, item.text)
            with self._changed:
                document = replace(beside_disk(document), before_match=None)
                self._put(replace(document, loaded=item.text) if is_new else document)

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        with self._changed:
            if document := self.get(params.text_document.uri):
                text = _changed_text(document.text, params.content_changes)
                recent = (document.text, *document.recent)[:_MAX_RECENT] if document.is_unsaved else ()
                version = params.text_document.version
                self._put(beside_disk(replace(document, text=text, version=version, recent=recent)))

    def close(self, uri: str) -> None:
        with self._changed:
            self._open.pop(path_of(uri) or "", None)
            self._changed.notify_all()

    def save(self, uri: str) -> None:
        """Only if it reached the disk: Neovim also reports a save that the person declined."""
        with self._changed:
            document = self.get(uri)
            data = read_disk(document.file) if document else None
            if document is None or data is None:
                return
            saved = next((text for text in (document.text, *document.recent) if shows(data, text)), None)
            if saved is None:
                return
            loaded = document.loaded
            # The last keystrokes can be read after the write, and then looked like a reload.
            if document.before_match and time.monotonic() - document.before_match[0] < _LATE_KEYS_SECONDS:
                loaded = document.before_match[1]
            self._saves.append(Save(document.file, data, loaded))
            self._put(replace(document, loaded=saved, stamp=None, unloaded=(), before_match=None, recent=()))

    def save_unsynced(self, file: str) -> None:
        """For a plugin's file that is too large to sync."""
        if (data := read_disk(file)) is not None:
            with self._changed:
                self._saves.append(Save(file, data))

    @contextmanager
    def offering_saves(self, root: str) -> Iterator[None]:
        """Drops those pending now that the block does not take: no turn was open to claim them."""
        with self._changed:
            offered = [save for save in self._saves if is_under(save.path, root)]
        yield
        with self._changed:
            left = (save for save in self._saves if not any(save is each for each in offered))
            self._saves = deque(left, _MAX_SAVES)

    def take_saves(self, root: str) -> list[Save]:
        """With real paths."""
        with self._changed:
            taken = [save for save in self._saves if is_under(save.path, root)]
            self._saves = deque((save for save in self._saves if not is_under(save.path, root)), _MAX_SAVES)
            return taken

    def look_at_disk(self, root: str) -> None:
        with self._changed:
            for document in self.all():
                if is_under(document.file, root):
                    self._put(beside_disk(document))

    def await_change(self, document: Document, deadline: float) -> Document | None:
        """The document once it has changed or the deadline has passed; None if it closed."""

        def has_changed() -> bool:
            now = self.get(document.uri)
            return now is None or (now.version, now.text) != (document.version, document.text)

        with self._changed:
            self._changed.wait_for(has_changed, deadline - time.monotonic())
            return self.get(document.uri)

    def restored(self, file: str, known: Document | None, text: str) -> None:
        """A restore has put `text` in the buffer, last seen as `known`. Its `didChange` may come later."""
        data = read_disk(file)
        with self._changed:
            self.restores += 1
            if document := (self.get(known.uri) if known else self.of_file(file)):
                now = text if known and document.version == known.version else document.text
                loaded = text if shows(data or b"", text) else as_buffer(data or b"", text)
                self._put(Document(document.uri, file, document.version, now, loaded, restores=self.restores))

    def _put(self, document: Document) -> None:
        self._open[path_of(document.uri) or ""] = document
        self._changed.notify_all()


def beside_disk(document: Document) -> Document:
    """The document, knowing whether its text has come from the disk."""
    status = _status(document.file)
    if status and stamp_of(status) == document.stamp:
        return document
    stamp = stamp_of(status) if status and is_settled(status, time.time_ns()) else None
    data = read_disk(document.file)
    if status and data is not None and shows(data, document.text):
        before = (time.monotonic(), document.loaded) if document.is_unsaved else document.before_match
        return replace(document, loaded=document.text, stamp=stamp, unloaded=(), before_match=before)
    for index, version in enumerate(document.unloaded):
        if shows(version, document.text):
            return replace(
                document, loaded=document.text, stamp=None, unloaded=document.unloaded[index + 1 :]
            )
    if data is None or data in document.unloaded:
        return document
    if document.loaded is not None and shows(data, document.loaded):
        return replace(document, stamp=stamp)
    return replace(document, unloaded=(*document.unloaded, data)[-_MAX_UNLOADED:])


def read_disk(file: str) -> bytes | None:
    return read_file(*os.path.split(file), MAX_BYTES)


def _status(file: str) -> os.stat_result | None:
    try:
        return os.lstat(file)
    except OSError:
        return None


def _changed_text(text: str, changes: Sequence[types.TextDocumentContentChangeEvent]) -> str:
    """Ranges are not asked for, but a client that sends them all the same must not lose text."""
    for change in changes:
        if isinstance(change, types.TextDocumentContentChangePartial):
            start, end = sorted(_offset(text, at) for at in (change.range.start, change.range.end))
            text = text[:start] + change.text + text[end:]
        else:
            text = change.text
    return text


def _offset(text: str, position: types.Position) -> int:
    start, end = 0, len(text)
    for line, found in enumerate(LINE_END.finditer(text)):
        if line == position.line:
            end = found.start()
            break
        start = found.end()
    else:
        if len(LINE_END.findall(text)) < position.line:
            return end
    units = text[start:end].encode("utf-16-le", "surrogatepass")[: 2 * position.character]
    return start + len(units.decode("utf-16-le", "surrogatepass"))
