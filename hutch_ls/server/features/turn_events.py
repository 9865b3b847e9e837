"""Turn and action events from an agent."""

from concurrent.futures import Future

from hutch_ls.link.explain import explain
from hutch_ls.model.as_json import to_json
from hutch_ls.server.roots import Roots
from hutch_ls.server.rpc.params import keywords, parse, paths_in, with_local_paths

EVENTS = {
    "hutch/turnBegin": (
        "begin_turn",
        "session prompt? agent? conversation? reportsActions? editsBuffers? id?",
    ),
    "hutch/turnEnd": ("end_turn", "session conversation? interrupted? id?"),
    "hutch/sessionEnd": ("end_session", "session"),
    "hutch/actionBegin": ("begin_action", "session tool id? paths? messageCount?"),
    "hutch/actionEnd": ("end_action", "session id?"),
}
"""Each event's method of `Workspace`, and its params."""


def handle_event(roots: Roots, event: str, given: object) -> Future[object]:
    method, declared = EVENTS[event]
    params = parse(event, given, f"{declared} workspace? buffers?")
    root = roots.named(params.get("workspace"), paths_in(params))
    arguments = keywords(with_local_paths(params, root.path))
    if method == "begin_turn":
        arguments.setdefault("edits_buffers", True)

    def record() -> object:
        try:
            return to_json(getattr(root.workspace, method)(**arguments))
        except Exception as unexplained:
            error = explain(unexplained)
            roots.news.checkpoint_failed(error.message)
            root.workspace.record_failure(
                params["session"],
                method,
                error.message,
                prompt=params.get("prompt", ""),
                agent=params.get("agent"),
            )
            raise error from None

    return root.submit(record, params.get("buffers"), is_event=True)
