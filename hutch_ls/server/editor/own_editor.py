"""This server's own editor, as the engine sees it from one root."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace

from pygls.exceptions import JsonRpcException

from hutch_ls.history.capture.inbox import inbox_of
from hutch_ls.link.peers import Peers
from hutch_ls.link.registry import is_under
from hutch_ls.model.editors import Buffer, BufferUpdate, EditorState, Save
from hutch_ls.server.editor.client import Client
from hutch_ls.server.editor.documents import Document, Documents, beside_disk, read_disk
from hutch_ls.server.editor.news import News
from hutch_ls.server.editor.updates import update_buffers
from hutch_ls.server.rpc.uris import dirty_texts, path_of
from hutch_ls.spelling import real_path
from hutch_ls.text.encoding import shows

_ANSWER_SECONDS = 2.0


@dataclass(frozen=True)
class Arrival:
    """The buffers when a message arrived."""

    documents: list[Document]
    restores: int
    dirty: dict[str, str] | None
    """What a plugin sent with it, by real path."""
    is_event: bool


@dataclass
class OwnEditor:
    client: Client
    documents: Documents
    news: News
    root: str
    uri: Callable[[str], str]
    arrival: Arrival | None = None
    """Set while a message from this editor is being worked on."""

    def collect(self) -> list[EditorState]:
        self.documents.look_at_disk(self.root)
        documents = [document for document in self._documents() if is_under(document.file, self.root)]
        dirty, reachable = None, True
        unrecordable: list[str] = []
        arrival = self.arrival if self.arrival and self.arrival.restores == self.documents.restores else None
        if arrival and arrival.dirty is not None:
            dirty = arrival.dirty
        elif self.client.has_plugin and not (arrival and arrival.is_event):
            answer = self._ask_plugin()
            dirty, unrecordable = dirty_texts(answer.get("buffers")), self._paths(answer.get("unrecordable"))
            reachable = dirty is not None or not documents
        if dirty is None:
            dirty = {document.file: document.text for document in documents if document.is_unsaved}
        loaded = {document.file: document.loaded for document in documents}
        buffers = [
            Buffer(self._relative(file), text, loaded.get(file))
            for file, text in dirty.items()
            if file != self.root and is_under(file, self.root) and not shows(read_disk(file) or b"", text)
        ]
        return [EditorState(self.client.id, buffers, inbox_of(self.root).waiting(), reachable, unrecordable)]

    def update(self, editor: str, updates: Sequence[BufferUpdate]) -> dict[str, str]:
        return update_buffers(self.client, self.documents, self.root, self.uri(self.root), updates)

    def saved(self, save: Save) -> None:
        """Takes one with a real path."""
        inbox_of(self.root).add(self.client.id, [replace(save, path=self._relative(save.path))])

    def history_changed(self) -> None:
        self.news.history_changed(self.root)

    def restored(self, result: dict[str, object]) -> None:
        self.client.connection.protocol.notify(
            "hutch/didRestore", {**result, "workspace": self.uri(self.root)}
        )

    def _documents(self) -> list[Document]:
        """As they arrived, but for those that an earlier restore has changed since."""
        if self.arrival is None:
            return self.documents.all()
        restored = {each.uri: each for each in self.documents.all() if each.restores > self.arrival.restores}
        arrived = {
            each.uri: beside_disk(each) if each.is_unsaved else each for each in self.arrival.documents
        }
        return list((arrived | restored).values())

    def _ask_plugin(self) -> dict[str, object]:
        """Empty if it does not answer."""
        if self.client.is_suspended:
            return {}
        future = self.client.connection.protocol.send_request(
            "hutch/buffers", {"workspace": self.uri(self.root)}
        )
        try:
            answer = future.result(_ANSWER_SECONDS)
        except TimeoutError:
            self.client.unanswered = future
            return {}
        except (CancelledError, JsonRpcException):
            return {}
        return answer if isinstance(answer, dict) else {}

    def _paths(self, uris: object) -> list[str]:
        """Those in the root."""
        given = (path_of(uri) for uri in uris if isinstance(uri, str)) if isinstance(uris, list) else ()
        files = (real_path(path) for path in given if path)
        return [self._relative(file) for file in files if is_under(file, self.root)]

    def _relative(self, file: str) -> str:
        return os.path.relpath(file, self.root).replace(os.sep, "/")


@dataclass
class AllEditors:
    own: OwnEditor
    peers: Peers

    def collect(self) -> list[EditorState]:
        return self.own.collect() + self.peers.collect()

    def update(self, editor: str, updates: Sequence[BufferUpdate]) -> dict[str, str]:
        return (self.own if editor == self.own.client.id else self.peers).update(editor, updates)

    def history_changed(self) -> None:
        self.own.history_changed()
        self.peers.history_changed()

    def restored(self, result: dict[str, object]) -> None:
        # The command tells this editor itself, once it knows how to resume the agent.
        self.peers.restored(result)
