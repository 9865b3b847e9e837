"""`workspace/executeCommand`: the commands that `Workspace` declares."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any, TypedDict, Unpack

from lsprotocol import types

from hutch_ls.agents import fork
from hutch_ls.model.as_json import to_json
from hutch_ls.model.diffs import Diff
from hutch_ls.model.errors import HutchError
from hutch_ls.model.plans import Forked, Restored, RestoreOptions
from hutch_ls.model.review import Kept
from hutch_ls.model.turns import Handoff, Session
from hutch_ls.operations import Operation, Option, describe, table
from hutch_ls.server.editor.previews import show_patch
from hutch_ls.server.features import dialogue, searching
from hutch_ls.server.roots import Root, Roots
from hutch_ls.server.rpc.params import ROUTING, keywords, parse, paths_in, with_local_paths
from hutch_ls.workspace import Workspace


def execute(roots: Roots, request: types.ExecuteCommandParams) -> Future[object]:
    if request.command not in COMMANDS:
        hint = f"The commands are: {', '.join(COMMANDS)}."
        raise HutchError("usage", f"There is no command {request.command!r:.80}.", hint)
    command = COMMANDS[request.command]
    arguments = list(request.arguments or [None])
    given = arguments[0] if len(arguments) == 1 else arguments
    params = parse(request.command, given, command.options, strict=True)
    needs_no_root = command.name == "workspaces" and "attach" not in params
    root = roots.any() if needs_no_root else roots.named(params.get("workspace"), paths_in(params))
    params = with_local_paths(params, root.path)
    if is_restore(command):
        return dialogue.start(root, command.name, params)
    if command.name == "grep":
        return searching.start(root, params.get("buffers"), **keywords(params))

    def run() -> object:
        if command.name in _WRAPPERS:
            result = _WRAPPERS[command.name](root, **keywords(params))
        else:
            result = getattr(root.workspace, command.name)(**keywords(params))
        if isinstance(result, Kept) and result.outcome == "stale" and params.get("confirm"):
            root.editor.client.show(f"{result.summary}.", types.MessageType.Warning)
        return dialogue.announce(root, result) if isinstance(result, Restored) else to_json(result)

    return root.submit(run, params.get("buffers"))


def is_restore(command: Operation) -> bool:
    return command.options.keys() >= RestoreOptions.__optional_keys__


@dataclass
class Sessions:
    sessions: list[Session]


def _sessions(root: Root) -> Sessions:
    return Sessions(root.workspace.sessions())


def _diff(root: Root, *, show: bool = False, **options: Any) -> Diff:
    diff = root.workspace.diff(**options)
    if show:
        show_patch(root.editor.client, f"turn-{options.get('turn', 'newest')}", diff.files)
    return diff


class _HandoffFields(TypedDict, total=False):
    task: str
    step: str
    step_title: str
    work_item: str
    notes: str


def _handoff(
    root: Root,
    *,
    action: str | None = None,
    session: str | None = None,
    file: str | None = None,
    **fields: Unpack[_HandoffFields],
) -> Handoff | dict[str, Any] | None:
    if action is None:
        action = "set" if fields else "show"
    match action:
        case "show":
            return root.workspace.handoff(session)
        case "set":
            return root.workspace.set_handoff(session, **fields)
        case "clear":
            root.workspace.clear_handoff(session)
            return None
        case "export":
            return root.workspace.export_handoff(session)
        case "import" if file is not None:
            return root.workspace.import_handoff(root.workspace.root / file, session)
    raise HutchError(
        "usage", "Bad `action` for hutch.handoff.", "Use show, set, clear, export, or import with `file`."
    )


def _fork(root: Root, *, checkpoint: int | str) -> Forked:
    return fork.fork(root.workspace, checkpoint=checkpoint)


_WRAPPERS: dict[str, Callable[..., object]] = {
    "sessions": _sessions,
    "diff": _diff,
    "handoff": _handoff,
    "fork": _fork,
}
"""For commands that differ from their methods. A wrapper's signature adds options and gives the result."""


def _over_lsp(command: Operation) -> Operation:
    options, result = command.lsp_options, command.result
    if command.name in _WRAPPERS:
        wrapper = describe(_WRAPPERS[command.name])
        options, result = options | wrapper.options, wrapper.result
    if is_restore(command):
        options |= {"force": Option(bool), "offer_fork": Option(bool)}
    return replace(command, options=options | ROUTING | {"confirm": Option(bool)}, result=result)


# `Workspace` knows no agent, so cannot declare this one.
_FORK = replace(describe(fork.fork), lsp_name="hutch.fork")
COMMANDS = {command.lsp_name: _over_lsp(command) for command in (*table(Workspace), _FORK)}
