"""The client's open documents, and which of them hold unsaved work.

LSP does not say whether a buffer is dirty, and a reload looks like typing. So each document remembers what it
`loaded`: the last text it had in common with the disk. Text that is neither that nor the disk's is unsaved.

    event                                          `loaded` becomes   the document is then
    its text changes, to what the disk has         that text          clean, and `matched`
    its text changes, to what the disk lately had  that text          clean: a reload that was reported late
    its text changes, to anything else             (stays)            unsaved, unless the text is `loaded`
    the disk changes                               (stays)            as it was: stale is not unsaved
    a save that reached the disk                   the saved text     clean, unless typing has gone on
    a save that did not                            (stays)            as it was
    a restore, which left it all the disk has      the disk's text    clean, or unsaved on top of that
    a restore, which left it behind the disk       (stays)            unsaved

A match is a reload, or else keystrokes that were read only after the editor had written them. A save tells
which: after a reload it writes the file again, and after late keystrokes it reports the write that matched.
"""

import os
import re
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from lsprotocol import types

from hutch_ls.link.registry import is_under
from hutch_ls.link.wire import MAX_BYTES
from hutch_ls.model.editors import Save
from hutch_ls.server.rpc.uris import path_of
from hutch_ls.spelling import real_path
from hutch_ls.text.encoding import as_buffer, as_disk, shows
from hutch_ls.text.merge import merge_text
from hutch_ls.worktree.read import is_settled, read_file, stamp_of

LINE_END = re.compile(r"\r\n|\r|\n")
_MAX_UNLOADED = 3
_MAX_RECENT = 4
_SAVE_SECONDS = 30.0


@dataclass(frozen=True)
class Match:
    """The text came to match the file."""

    at: float
    stamp: bytes
    loaded: str | None
    """What was loaded until then."""
    loaded_at: float | None

    def is_of(self, saved: os.stat_result) -> bool:
        return stamp_of(saved) == self.stamp and time.monotonic() - self.at < _SAVE_SECONDS


@dataclass(frozen=True)
class Document:
    uri: str
    file: str
    """Its real path."""
    version: int
    text: str
    loaded: str | None = None
    loaded_at: float | None = None
    stamp: bytes | None = None
    """While the file has this stamp, it holds what was loaded."""
    unloaded: tuple[bytes, ...] = ()
    """What the file has held since, and the editor may be about to load."""
    matched: Match | None = None
    recent: tuple[str, ...] = ()
    """The last few texts, newest first: typing can go on between a write and its `didSave`."""
    restores: int = 0

    @property
    def is_unsaved(self) -> bool:
        return self.text != self.loaded

    @property
    def may_be_saved(self) -> bool:
        """Whether a `didSave` of this text may be on its way."""
        return self.is_unsaved or self.matched is not None


class Documents:
    def __init__(self) -> None:
        self.restores = 0
        self._open: dict[str, Document] = {}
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
            document = Document(item.uri, real_path(path), item.version, item.text)
            with self._changed:
                document = replace(beside_disk(document), matched=None)
                self._put(replace(document, loaded=item.text) if is_new else document)

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        with self._changed:
            if document := self.get(params.text_document.uri):
                text = _changed_text(document.text, params.content_changes)
                recent = (document.text, *document.recent)[:_MAX_RECENT] if document.may_be_saved else ()
                version = params.text_document.version
                self._put(beside_disk(replace(document, text=text, version=version, recent=recent)))

    def close(self, uri: str) -> None:
        with self._changed:
            self._open.pop(path_of(uri) or "", None)
            self._changed.notify_all()

    def save(self, uri: str) -> Save | None:
        """With its real path. None unless it reached the disk: Neovim also reports one that was declined."""
        with self._changed:
            document = self.get(uri)
            status = _status(document.file) if document else None
            data = read_disk(document.file) if document else None
            if document is None or status is None or data is None:
                return None
            if document.matched and document.matched.is_of(status):
                document = replace(
                    document, loaded=document.matched.loaded, loaded_at=document.matched.loaded_at
                )
            saved = next((text for text in (document.text, *document.recent) if shows(data, text)), None)
            if saved is None:
                if not _has_typing(data, document):
                    return None
                saved, data = document.text, as_disk(document.text, data)
            now = Document(document.uri, document.file, document.version, document.text, saved, time.time())
            self._put(replace(now, restores=document.restores))
            return Save(document.file, data, document.loaded, document.loaded_at, status.st_mtime)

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

    def restored(self, file: str, known: Document | None, text: str, is_behind: bool) -> None:
        """A restore has put `text` in the buffer, last seen as `known`. Its `didChange` may come later."""
        data = read_disk(file)
        with self._changed:
            self.restores += 1
            if document := (self.get(known.uri) if known else self.of_file(file)):
                now = text if known and document.version == known.version else document.text
                loaded = text if shows(data or b"", text) else as_buffer(data or b"", text)
                origin = (document.loaded, document.loaded_at) if is_behind else (loaded, time.time())
                self._put(
                    Document(document.uri, file, document.version, now, *origin, restores=self.restores)
                )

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
        if document.is_unsaved:
            # The editor may have written the file since `status` was taken.
            written = stamp_of(_status(document.file) or status)
            matched = Match(time.monotonic(), written, document.loaded, document.loaded_at)
            document = replace(document, loaded=document.text, loaded_at=time.time(), matched=matched)
        return replace(document, stamp=stamp, unloaded=())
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


def save_unsynced(file: str) -> Save | None:
    """For a plugin's file that is too large to sync."""
    status, data = _status(file), read_disk(file)
    return None if status is None or data is None else Save(file, data, written_at=status.st_mtime)


def read_disk(file: str) -> bytes | None:
    return read_file(*os.path.split(file), MAX_BYTES)


def _has_typing(data: bytes, document: Document) -> bool:
    """Whether the file holds what was typed, as it does when something edits it right after a save."""
    disk = as_buffer(data, document.text)
    if disk is None or document.loaded is None or not document.is_unsaved:
        return False
    return merge_text(document.loaded, disk, document.text) == disk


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
