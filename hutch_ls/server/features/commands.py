"""`workspace/executeCommand`: the command line's operations."""

from collections.abc import Callable
from concurrent.futures import Future

from lsprotocol import types

from hutch_ls.model.as_json import to_json
from hutch_ls.model.errors import HutchError
from hutch_ls.server.editor.previews import show_patch
from hutch_ls.server.features import dialogue
from hutch_ls.server.roots import Root, Roots
from hutch_ls.server.rpc.params import Params, keywords, parse, paths_in, with_local_paths

RESTORE_OPTIONS = (
    "dryRun? diffs? scope? paths? hunks? session? conversation? "
    "onConflict? force? resolutions? uncertain? confirm?"
)
_HANDOFF_FIELDS = "task? step? stepTitle? workItem? notes?"

COMMANDS = {
    "hutch.list": "all? session? limit? stats?",
    "hutch.show": "turn",
    "hutch.status": "scan?",
    "hutch.sessions": "",
    "hutch.save": "name",
    "hutch.forget": "name",
    "hutch.diff": "turn to? paths? show?",
    "hutch.blame": "path",
    "hutch.log": "path",
    "hutch.rewind": f"turn {RESTORE_OPTIONS}",
    "hutch.undo": RESTORE_OPTIONS,
    "hutch.revert": f"turn {RESTORE_OPTIONS}",
    "hutch.restore": f"checkpoint {RESTORE_OPTIONS}",
    "hutch.redo": RESTORE_OPTIONS,
    "hutch.recover": "",
    "hutch.handoff": f"action? session? file? {_HANDOFF_FIELDS}",
    "hutch.export": "session",
    "hutch.init": "",
    "hutch.check": "full?",
    "hutch.prune": "dryRun?",
}
"""Each command's options. Unless it has a function below, it is the method of `Workspace` with its name."""


def execute(roots: Roots, request: types.ExecuteCommandParams) -> Future[object]:
    if request.command not in COMMANDS:
        hint = f"The commands are: {', '.join(COMMANDS)}."
        raise HutchError("usage", f"There is no command {request.command!r:.80}.", hint)
    arguments = list(request.arguments or [None])
    declared = f"{COMMANDS[request.command]} workspace? buffers? confirm?"
    params = parse(request.command, arguments[0] if len(arguments) == 1 else arguments, declared, strict=True)
    root = roots.named(params.get("workspace"), paths_in(params))
    params = with_local_paths(params, root.path)
    name = request.command.removeprefix("hutch.")
    if name in dialogue.OPERATIONS:
        return dialogue.start(root, name, params)

    def run() -> object:
        if name in _SPECIAL:
            return to_json(_SPECIAL[name](root, params))
        return to_json(getattr(root.workspace, name)(**keywords(params)))

    return root.submit(run, params.get("buffers"))


def _sessions(root: Root, _: Params) -> object:
    return {"sessions": to_json(root.workspace.sessions())}


def _diff(root: Root, params: Params) -> object:
    diff = root.workspace.diff(**keywords(params, "show"))
    if params.get("show"):
        show_patch(root.editor.client, f"turn-{params['turn']}", diff.files)
    return diff


def _handoff(root: Root, params: Params) -> object:
    session, fields = params.get("session"), keywords(params, "action", "session", "file")
    match params.get("action", "set" if fields else "show"):
        case "show":
            return root.workspace.handoff(session)
        case "set":
            return root.workspace.set_handoff(session, **fields)
        case "clear":
            root.workspace.clear_handoff(session)
            return None
        case "export":
            return root.workspace.export_handoff(session)
        case "import" if "file" in params:
            return root.workspace.import_handoff(root.workspace.root / params["file"], session)
    raise HutchError(
        "usage", "Bad `action` for hutch.handoff.", "Use show, set, clear, export, or import with `file`."
    )


_SPECIAL: dict[str, Callable[[Root, Params], object]] = {
    "sessions": _sessions,
    "diff": _diff,
    "handoff": _handoff,
    "recover": lambda root, _: dialogue.announce(root, root.workspace.recover()),
}
