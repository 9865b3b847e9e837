"""Requests that only look, and so never wait for a snapshot."""

import os
import re
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

from lsprotocol import types

from hutch_ls.model.as_json import to_json
from hutch_ls.model.diffs import Annotations, Blame
from hutch_ls.model.errors import HutchError
from hutch_ls.model.review import Review
from hutch_ls.model.turns import Status
from hutch_ls.operations import Operation, Option, describe
from hutch_ls.server.editor.documents import Document, read_disk
from hutch_ls.server.features import phrases
from hutch_ls.server.roots import Root, Roots
from hutch_ls.server.rpc.params import keywords, parse
from hutch_ls.server.rpc.uris import given_path
from hutch_ls.spelling import real_path
from hutch_ls.text.diff import split_lines
from hutch_ls.text.encoding import decode, line_end
from hutch_ls.text.printable import printable

EVERY_TURN = 2**31


@dataclass(kw_only=True)
class RootStatus(Status):
    workspace: str
    pending_hunks: int = 0
    """How many waited for review at the last checkpoint."""


@dataclass
class Problem:
    kind: str
    message: str
    hint: str


@dataclass(kw_only=True)
class UnreadableRoot(RootStatus):
    """The fields of its status are empty."""

    error: Problem


@dataclass
class State:
    workspaces: list[RootStatus | UnreadableRoot]


@dataclass(kw_only=True)
class FileHunks(Annotations):
    workspace: str | None


@dataclass
class FileBlame(Blame):
    workspace: str | None


@dataclass(kw_only=True)
class FileReview(Review):
    workspace: str | None


@dataclass
class BaseText:
    text: str | None = None
    turn: int | None = None


@dataclass(frozen=True)
class OpenFile:
    root: Root
    workspace: str
    path: str
    text: str
    document: Document | None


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
        params = parse(method, given, REQUESTS[method].options)
        if method not in _OF_A_FILE:
            return self._pool.submit(lambda: to_json(_state(self._roots, **params)))
        document = self._roots.documents.get(params["uri"])

        def run() -> object:
            file = self._open(params["uri"], document, params.get("text"))
            return to_json(_OF_A_FILE[method](file, **keywords(params, "uri", "text")))

        return self._pool.submit(run)

    def _open(self, uri: str, document: Document | None, text: str | None) -> OpenFile | None:
        """None for a file that can have no history."""
        path = document.file if document else given_path(uri)
        if not os.path.isabs(path):
            return None
        file = real_path(path)
        root = self._roots.with_history_of(file)
        if root is None:
            return None
        if text is None:
            text = document.text if document else decode(read_disk(file) or b"") or ""
        return OpenFile(root, root.uri, os.path.relpath(file, root.path).replace(os.sep, "/"), text, document)


def hover(file: OpenFile, params: types.HoverParams) -> types.Hover | None:
    if not file.root.workspace.settings.blame_hover:
        return None
    blame = file.root.workspace.blame_line(file.path, file.text, params.position.line + 1)
    for line in blame.lines:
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


def _state(roots: Roots, workspace: str | None = None) -> State:
    """The status of every root, or of the one asked for. Nothing is scanned."""
    if workspace is not None:
        return State([_status_of(roots.named(workspace))])
    state = State([])
    for root in roots.all():
        try:
            state.workspaces.append(_status_of(root))
        except HutchError as error:
            problem = Problem(error.kind, error.message, error.hint)
            state.workspaces.append(UnreadableRoot(root.path, workspace=root.uri, error=problem))
    return state


def _status_of(root: Root) -> RootStatus:
    status, waiting = root.workspace.status(scan=False), root.workspace.waiting() or {}
    return RootStatus(**vars(status), workspace=root.uri, pending_hunks=sum(waiting.values()))


def _annotations(file: OpenFile | None, given: int | str | None, limit: int = 5) -> Annotations:
    turn = None if given is None else str(given)
    if turn is not None and not (turn.isdecimal() and len(turn) < 10):
        raise HutchError("usage", f"{turn!r:.80} is not a turn.", "Give its number.")
    if file is None:
        return Annotations()
    return file.root.workspace.annotate(
        file.path, file.text, turn=None if turn is None else int(turn), limit=limit
    )


def _hunks(file: OpenFile | None, turn: int | str | None = None, all: bool = False) -> FileHunks:
    """Where the hunks of `turn` stand now; or of the file's five newest turns, or `all` of them."""
    found = _annotations(file, turn, EVERY_TURN) if all else _annotations(file, turn)
    return FileHunks(**vars(found), workspace=file.workspace if file else None)


def _blame(file: OpenFile | None) -> FileBlame:
    """The turn behind each line of a file."""
    if file is None:
        return FileBlame([], [], None)
    return FileBlame(**vars(file.root.workspace.blame(file.path, text=file.text)), workspace=file.workspace)


def _review(file: OpenFile | None) -> FileReview:
    """A file's pending hunks and comments, in its present text."""
    if file is None:
        return FileReview(workspace=None)
    return FileReview(**vars(file.root.workspace.review_file(file.path, file.text)), workspace=file.workspace)


def _base_text(file: OpenFile | None, turn: int | str | None = None) -> BaseText:
    """The present text without the hunks of `turn`, by default the file's newest."""
    hunks = _annotations(file, turn, limit=1).hunks
    if file is None or not hunks:
        return BaseText()
    end = line_end(file.text)
    is_open_ended = bool(file.text) and not file.text.endswith("\n")
    lines = split_lines(file.text + end * is_open_ended)
    for hunk in sorted(hunks, key=lambda hunk: (hunk.line, hunk.hunk), reverse=True):
        others = [lines[number - 1] for number in hunk.other_lines]
        lines[hunk.line - 1 : hunk.line - 1 + hunk.lines] = [line + end for line in hunk.old_lines] + others
    return BaseText("".join(lines).removesuffix(end * is_open_ended), hunks[0].turn)


def _of_a_file(request: Operation) -> Operation:
    return replace(
        request, options={"uri": Option(str, required=True), **request.options, "text": Option(str)}
    )


_OF_A_FILE: dict[str, Callable[..., object]] = {
    "hutch/hunks": _hunks,
    "hutch/baseText": _base_text,
    "hutch/blame": _blame,
    "hutch/review": _review,
}
REQUESTS = {
    "hutch/state": describe(_state),
    **{method: _of_a_file(describe(answer)) for method, answer in _OF_A_FILE.items()},
}
