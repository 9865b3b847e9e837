"""Bringing buffers into line after a restore, without losing what was typed meanwhile.

An update ends the editor's warning that the file is newer, so the next save must not erase anything.

    the text to show                                 the buffer gets                 and the editor's warning
    has all that the disk has                        that text                       ends
    lacks something, and the two merge               the merged text                 ends
    clashes with the disk, in a buffer that warns    that text: it is `behind`       stays
    ... whose plugin does not know `behind`          nothing; the restore says so    stays
    clashes, in a buffer with no warning to keep     both, between conflict markers

What is typed during the update is merged in, or else the buffer is left alone and the restore says so.
"""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lsprotocol import types

from hutch_ls.model.editors import BufferUpdate
from hutch_ls.server.editor.client import Client
from hutch_ls.server.editor.documents import LINE_END, Document, Documents, read_disk
from hutch_ls.server.rpc.connection import answer_of
from hutch_ls.server.rpc.uris import path_of, uri_of
from hutch_ls.text.conflicts import with_markers
from hutch_ls.text.encoding import as_buffer, bytes_text, decode, shows, text_bytes
from hutch_ls.text.merge import Merged, merge, merge_text

_ATTEMPTS = 5
_ANSWER_SECONDS = 10.0
_TOTAL_SECONDS = 50.0
_ECHO_SECONDS = 1.0
_TYPED = "what was typed during the restore does not merge with it, so the buffer was left as it is"
_BEHIND = "its unsaved text does not merge with the newer file, so the buffer was left as it is"
_NO_ANSWER = "the editor did not update its buffer"


@dataclass
class _Goal:
    """To take a buffer from `expected` to `text`, where None stands for nothing unsaved."""

    path: str
    file: str
    uri: str
    expected: str | None
    text: str | None
    base: str | None
    """The version of the file that `text` grew from, if known."""
    is_behind: bool = False
    known: Document | None = None
    disk: bytes | None = None
    failure: str | None = None

    def wanted(self, like: str) -> str:
        return (as_buffer(self.disk or b"", like) or "") if self.text is None else self.text

    def catch_up(self) -> None:
        """Take in what the disk has and the text lacks."""
        self.is_behind = False
        if self.text is None or self.disk is None or (self.base is not None and shows(self.disk, self.base)):
            return
        if (disk := as_buffer(self.disk, self.text)) is None:
            self.is_behind = self.expected is not None
            return
        merged = None if self.base is None else merge_text(self.base, self.text, disk)
        loaded = self.known.loaded if self.known else None
        if merged is None and self.expected is not None and not (loaded and _same(loaded, disk)):
            self.is_behind = True
        else:
            self.text, self.base = _marked(self.base, self.text, disk) if merged is None else merged, disk

    def absorb(self, typed: str) -> bool:
        """Take in what the buffer holds now. False if that conflicts."""
        if typed != self.expected and not shows(self.disk or b"", typed):
            base = self.known.loaded if self.expected is None and self.known else self.expected
            if base != typed:
                merged = None if base is None else merge_text(base, typed, self.wanted(typed))
                if merged is None:
                    self.failure = _TYPED
                    return False
                if self.text is None:
                    self.base = self.wanted(typed)
                self.text = merged
        self.expected = typed
        return True


def update_buffers(
    client: Client, documents: Documents, root: str, workspace: str, updates: Sequence[BufferUpdate]
) -> dict[str, str]:
    """Returns the reason for each path that could not be updated."""
    open_files = {document.file for document in documents.all()}
    folder = path_of(workspace) or root
    goals = []
    for update in updates:
        file = os.path.normpath(os.path.join(root, update.path))
        uri = uri_of(os.path.join(folder, update.path))
        goal = _Goal(update.path, file, uri, update.expected, update.text, update.base)
        if file in open_files or update.text is not None or update.expected is not None:
            goal.known, goal.disk, goal.failure = documents.of_file(file), read_disk(file), _NO_ANSWER
            goal.uri = goal.known.uri if goal.known else goal.uri
            goal.base = goal.known.loaded if goal.base is None and goal.known else goal.base
        # A plugin may have a file open that is too large to sync.
        if goal.failure or client.has_plugin:
            goals.append(goal)
    attempt: Callable[[list[_Goal], float], list[_Goal]]
    if client.has_plugin:
        attempt = _ThroughPlugin(client, documents, workspace).attempt
    else:
        attempt = _ThroughEdits(client, documents).attempt
    deadline = time.monotonic() + _TOTAL_SECONDS
    pending = goals
    for _ in range(_ATTEMPTS):
        if pending:
            pending = attempt(pending, deadline - time.monotonic())
    return {goal.path: goal.failure for goal in goals if goal.failure}


@dataclass
class _ThroughPlugin:
    client: Client
    documents: Documents
    workspace: str

    def attempt(self, goals: list[_Goal], seconds: float) -> list[_Goal]:
        """Returns the goals to try again."""
        for goal in goals:
            goal.catch_up()
            if goal.is_behind and not self.client.keeps_warnings:
                goal.failure = _BEHIND
        goals = [goal for goal in goals if goal.failure != _BEHIND]
        updates = [
            {
                "uri": goal.uri,
                "expected": goal.expected,
                "text": goal.text,
                "exists": os.path.lexists(goal.file),
                "behind": goal.is_behind,
            }
            for goal in goals
        ]
        params = {"workspace": self.workspace, "updates": updates}
        request = self.client.connection.protocol.send_request("hutch/updateBuffers", params)
        answer = answer_of(request, min(seconds, _ANSWER_SECONDS + len(goals)))
        results = answer.get("results") if isinstance(answer, dict) else None
        by_path = {
            path_of(result["uri"]): result
            for result in (results if isinstance(results, list) else [])
            if isinstance(result, dict) and isinstance(result.get("uri"), str)
        }
        return [goal for goal in goals if self._needs_retry(goal, by_path.get(path_of(goal.uri)))]

    def _needs_retry(self, goal: _Goal, result: object) -> bool:
        match result:
            case {"status": "updated"}:
                goal.failure = None
                if goal.known or goal.text is not None:
                    like = goal.known.text if goal.known else ""
                    self.documents.restored(goal.file, goal.known, goal.wanted(like), goal.is_behind)
            case {"status": "changed", "text": str(typed)}:
                goal.disk, goal.failure = read_disk(goal.file), _NO_ANSWER
                return goal.absorb(typed)
            case {"status": "changed"}:
                # It was saved, reloaded or closed. What a save has written must stay.
                disk, goal.disk = goal.disk, read_disk(goal.file)
                saved = as_buffer(goal.disk or b"", goal.expected or "")
                if goal.disk != disk and goal.text is not None and saved is not None:
                    goal.text, goal.base = merge_text(goal.expected or "", saved, goal.text), saved
                    if goal.text is None:
                        goal.failure = _TYPED
                        return False
                goal.expected = None
                return True
            case {"status": "failed", "reason": str(reason)}:
                goal.failure = reason or _NO_ANSWER
        return False


@dataclass
class _ThroughEdits:
    client: Client
    documents: Documents

    def attempt(self, goals: list[_Goal], seconds: float) -> list[_Goal]:
        """Returns the goals to try again."""
        deadline = time.monotonic() + seconds
        patience = _ANSWER_SECONDS if self.client.can("workspace.apply_edit") else _ECHO_SECONDS
        sent = []
        for goal in goals:
            document = self.documents.of_file(goal.file)
            if not self._needs_edit(goal, document):
                continue
            text = goal.wanted(document.text if document else "")
            wait = min(patience, deadline - time.monotonic())
            edit = self._request(goal.uri, document, _replacement(goal, document, text))
            answer = answer_of(self.client.connection.workspace_apply_edit(edit), wait)
            if not isinstance(answer, dict):
                patience = 0
            sent.append((goal, document, text, isinstance(answer, dict) and answer.get("applied") is True))
        echo = time.monotonic() + (_ECHO_SECONDS if patience else 0)
        return [each[0] for each in sent if self._needs_retry(*each, echo)]

    def _request(
        self, uri: str, document: Document | None, edit: types.TextEdit
    ) -> types.ApplyWorkspaceEditParams:
        """The protocol allows a versioned edit only to a client that declares one of these two."""
        declared = ("document_changes", "resource_operations")
        if any(self.client.can(f"workspace.workspace_edit.{name}") for name in declared):
            named = types.OptionalVersionedTextDocumentIdentifier(uri=uri, version=self._version(document))
            whole = types.WorkspaceEdit(
                document_changes=[types.TextDocumentEdit(text_document=named, edits=[edit])]
            )
        else:
            whole = types.WorkspaceEdit(changes={uri: [edit]})
        return types.ApplyWorkspaceEditParams(edit=whole, label="Hutch restore")

    def _version(self, document: Document | None) -> int | None:
        """Neovim checks no edit for version 0. It takes a newer one, and its first change goes past 1."""
        return (document.version or int(self.client.name == "Neovim")) if document else None

    def _needs_edit(self, goal: _Goal, document: Document | None) -> bool:
        if document is None:
            goal.failure = None if goal.text is None else goal.failure
            goal.catch_up()
            return goal.text is not None
        if not document.is_unsaved and goal.text is None:
            goal.failure = None  # At worst it stays stale, which loses nothing.
            if goal.disk is None or decode(goal.disk) is None:
                return False
        elif document.is_unsaved and not goal.absorb(document.text):
            return False
        goal.catch_up()
        if _same(document.text, goal.wanted(document.text)):
            self._done(goal, document, document.text)
            return False
        return True

    def _needs_retry(
        self, goal: _Goal, before: Document | None, text: str, applied: bool, echo: float
    ) -> bool:
        # Neovim skips an edit for an older version yet calls it applied. Only the text that follows can tell.
        now = before and self.documents.await_change(before, echo)
        if before and now and now.version != before.version and not _same(now.text, text):
            if applied and merge_text(before.text, now.text, text) == now.text:
                self._done(goal, now, now.text)
                return False
            goal.failure = goal.failure or (_NO_ANSWER if now.is_unsaved else None)
            return True
        if applied or (now and _same(now.text, text)):
            self._done(goal, before, text)
        return False

    def _done(self, goal: _Goal, known: Document | None, text: str) -> None:
        goal.failure = None
        self.documents.restored(goal.file, known, text, goal.is_behind)


def _marked(base: str | None, text: str, disk: str) -> str:
    sides = text_bytes(text), text_bytes(disk)
    merged = Merged(*sides) if base is None else merge(text_bytes(base), *sides)
    return bytes_text(with_markers(merged, ("unsaved", "on disk")) or sides[0])


def _same(one: str, other: str) -> bool:
    return one == other or shows(text_bytes(other), one)


def _replacement(goal: _Goal, document: Document | None, text: str) -> types.TextEdit:
    """Replaces everything, whether or not the editor has reloaded by then: so it cannot apply twice."""
    end = max(_end_of(document.text if document else ""), _end_of(decode(goal.disk or b"") or ""))
    return types.TextEdit(range=types.Range(types.Position(0, 0), types.Position(*end)), new_text=text)


def _end_of(text: str) -> tuple[int, int]:
    lines = LINE_END.split(text)
    return len(lines) - 1, len(lines[-1].encode("utf-16-le", "surrogatepass")) // 2
