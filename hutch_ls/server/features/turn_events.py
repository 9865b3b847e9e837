"""Turn and action events from an agent."""

from concurrent.futures import Future
from dataclasses import replace

from hutch_ls.link.explain import explain
from hutch_ls.model.as_json import to_json
from hutch_ls.operations import Option, table
from hutch_ls.recorder import Recorder
from hutch_ls.server.roots import Roots
from hutch_ls.server.rpc.params import ROUTING, keywords, parse, paths_in, with_local_paths

EVENTS = {
    event.lsp_name: replace(
        event, options=event.lsp_options | {"session": Option(str, required=True)} | ROUTING
    )
    for event in table(Recorder)
    if event.lsp_name
}
"""The events that `Recorder` declares. Over LSP, `session` has no default."""


def handle_event(roots: Roots, event: str, given: object) -> Future[object]:
    method = EVENTS[event].name
    params = parse(event, given, EVENTS[event].options)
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
