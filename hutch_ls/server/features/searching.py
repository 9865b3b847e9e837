"""`hutch.grep`, whose matching has a thread of its own, so that no event waits for a slow pattern."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future

from hutch_ls.history.query.search.pattern import Pattern
from hutch_ls.link.explain import explain
from hutch_ls.model.as_json import to_json
from hutch_ls.server.roots import Root

_SECONDS = 10


def start(
    root: Root,
    buffers: dict[str, str] | None,
    *,
    pattern: str,
    paths: Sequence[str] = (),
    ignore_case: bool = False,
    fixed: bool = False,
    limit: int | None = None,
) -> Future[object]:
    search = root.submit(
        lambda: root.workspace.search(Pattern(pattern, ignore_case, fixed, _SECONDS), paths, limit), buffers
    )
    answer: Future[object] = Future()
    answer.set_running_or_notify_cancel()

    def finish() -> None:
        try:
            answer.set_result(to_json(search.result().run()))
        except Exception as error:
            answer.set_exception(explain(error))

    threading.Thread(target=finish, daemon=True).start()
    return answer
