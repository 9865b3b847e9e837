"""Drops an event whose sender has given up: the agent has gone on, and it would come late."""

from collections.abc import Callable, Sequence
from typing import Any

from hutch_ls.link.calls import Call
from hutch_ls.model.as_json import to_json
from hutch_ls.model.editors import BufferUpdate, Editors, EditorState
from hutch_ls.model.errors import HutchError
from hutch_ls.recorder import Recorder


class Guard:
    """Checks on the sender again under the workspace's lock, from when no later event can overtake."""

    def __init__(self, editors: Editors) -> None:
        self._editors = editors
        self._is_awaited: Callable[[], bool] | None = None

    def make_calls(
        self, workspace: Recorder, calls: Sequence[Call], is_awaited: Callable[[], bool]
    ) -> list[Any]:
        """`workspace` has this guard for its editors."""
        self._is_awaited = is_awaited
        try:
            results = []
            for method, arguments in calls:
                self._check()
                results.append(to_json(getattr(workspace, method)(**arguments)))
            return results
        finally:
            self._is_awaited = None

    def collect(self) -> list[EditorState]:
        self._check()
        return self._editors.collect()

    def update(self, editor: str, updates: Sequence[BufferUpdate]) -> dict[str, str]:
        return self._editors.update(editor, updates)

    def history_changed(self) -> None:
        self._editors.history_changed()

    def restored(self, result: dict[str, object]) -> None:
        self._editors.restored(result)

    def _check(self) -> None:
        if self._is_awaited and not self._is_awaited():
            raise HutchError("timeout", "The event's sender stopped waiting for it.", "Run `hutch doctor`.")
