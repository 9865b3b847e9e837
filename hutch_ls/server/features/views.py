"""Requests that only look, and so never wait for a snapshot."""

import os
import re
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from lsprotocol import types

from hutch_ls.model.as_json import to_json
from hutch_ls.model.diffs import Annotations, Blame
from hutch_ls.model.errors import HutchError
from hutch_ls.model.turns import Status
from hutch_ls.server.editor.documents import Document, read_disk
from hutch_ls.server.features import phrases
from hutch_ls.server.roots import Root, Roots
from hutch_ls.server.rpc.params import Params, parse
from hutch_ls.server.rpc.uris import given_path
from hutch_ls.text.diff import split_lines
from hutch_ls.text.encoding import decode, line_end
from hutch_ls.text.printable import printable

REQUESTS = {
    "hutch/state": "workspace?",
    "hutch/hunks": "uri turn? text?",
    "hutch/baseText": "uri turn? text?",
    "hutch/blame": "uri text?",
}


@dataclass(frozen=True)
class OpenFile:
    root: Root
    workspace: str
    path: str
    text: str


class Views:
    def __init__(self, roots: Roots) -> None:
        self._roots = roots
        self._pool = ThreadPoolExecutor(2)

    def feature(
        self, answer: Callable[[OpenFile, Any], object], nothing: object, params: Any
    ) -> Future[object]:
        """A standard request. Editors make these unasked, so a failure is an empty answer."""
        uri = params.text_document.uri
        document = self._roots.documents.get(uri)

        def run() -> object:
            try:
                file = self._open(uri, document, None)
                return answer(file, params) if file and file.root.workspace.settings.enabled else nothing
            except HutchError as error:
                if error.kind == "bad-setting":
                    self._roots.client.complain_of(error)
                return nothing

        return self._pool.submit(run)

    def request(self, method: str, given: object) -> Future[object]:
        params = parse(method, given, REQUESTS[method])
        if method == "hutch/state":
            return self._pool.submit(self._state, params)
        document = self._roots.documents.get(params["uri"])
        answer = {"hutch/hunks": _hunks, "hutch/baseText": _base_text, "hutch/blame": _blame}[method]
        return self._pool.submit(
            lambda: answer(self._open(params["uri"], document, params.get("text")), params)
        )

    def _state(self, params: Params) -> object:
        if "workspace" in params:
            return {"workspaces": [_state_of(self._roots.named(params["workspace"]))]}
        states = []
        for root in self._roots.all():
            try:
                states.append(_state_of(root))
            except HutchError as error:
                states.append({**to_json(Status(root.path)), "workspace": root.uri, **error.to_json()})
        return {"workspaces": states}

    def _open(self, uri: str, document: Document | None, text: str | None) -> OpenFile | None:
        """None for a file that can have no history."""
        path = document.file if document else given_path(uri)
        if not os.path.isabs(path):
            return None
        file = os.path.realpath(path)
        root = self._roots.with_history_of(file)
        if root is None:
            return None
        if text is None:
            text = document.text if document else decode(read_disk(file) or b"") or ""
        return OpenFile(root, root.uri, os.path.relpath(file, root.path).replace(os.sep, "/"), text)


def hover(file: OpenFile, params: types.HoverParams) -> types.Hover | None:
    if not file.root.workspace.settings.blame_hover:
        return None
    blame = file.root.workspace.blame(file.path, text=file.text)
    for line in blame.lines[params.position.line : params.position.line + 1]:
        for turn in blame.turns:
            if turn.turn == line.turn:
                verb = "Perhaps written" if line.uncertain else "Written"
                text = f"{printable(phrases.headline(turn, 300))}\n{verb} {phrases.age(turn.started_at)}."
                return types.Hover(contents=_literally(text, file.root.editor.client.capabilities))
    return None


def _literally(text: str, capabilities: types.ClientCapabilities) -> types.MarkupContent:
    hovers = capabilities.text_document and capabilities.text_document.hover
    if not hovers or types.MarkupKind.Markdown not in (hovers.content_format or ()):
        return types.MarkupContent(kind=types.MarkupKind.PlainText, value=text)
    # Helix takes even plain text for Markdown, and Neovim shows the backslashes of escapes.
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return types.MarkupContent(kind=types.MarkupKind.Markdown, value=f"{fence}text\n{text}\n{fence}")


def _state_of(root: Root) -> object:
    return {**to_json(root.workspace.status(scan=False)), "workspace": root.uri}


def _annotations(file: OpenFile | None, params: Params, limit: int = 5) -> Annotations:
    turn = params.get("turn")
    if turn is not None and not (turn.isdecimal() and len(turn) < 10):
        raise HutchError("usage", f"{turn!r:.80} is not a turn.", "Give its number.")
    if file is None:
        return Annotations()
    return file.root.workspace.annotate(
        file.path, file.text, turn=None if turn is None else int(turn), limit=limit
    )


def _hunks(file: OpenFile | None, params: Params) -> object:
    return {**to_json(_annotations(file, params)), "workspace": file and file.workspace}


def _blame(file: OpenFile | None, _: Params) -> object:
    blame = file.root.workspace.blame(file.path, text=file.text) if file else Blame([], [])
    return {**to_json(blame), "workspace": file and file.workspace}


def _base_text(file: OpenFile | None, params: Params) -> object:
    hunks = _annotations(file, params, limit=1).hunks
    if file is None or not hunks:
        return {"text": None, "turn": None}
    end = line_end(file.text)
    is_open_ended = bool(file.text) and not file.text.endswith("\n")
    lines = split_lines(file.text + end * is_open_ended)
    for hunk in sorted(hunks, key=lambda hunk: (hunk.line, hunk.hunk), reverse=True):
        lines[hunk.line - 1 : hunk.line - 1 + hunk.lines] = [line + end for line in hunk.old_lines]
    return {"text": "".join(lines).removesuffix(end * is_open_ended), "turn": hunks[0].turn}
