"""Restores, and asking the person about one where the editor has no plugin."""

import threading
import time
from concurrent.futures import Future
from dataclasses import replace

from lsprotocol import types

from hutch_ls.agents import fork
from hutch_ls.model.as_json import to_json
from hutch_ls.model.errors import HutchError
from hutch_ls.model.plans import Restored
from hutch_ls.server.editor.client import CannotAskError
from hutch_ls.server.editor.previews import show_patch
from hutch_ls.server.features import phrases
from hutch_ls.server.roots import Root
from hutch_ls.server.rpc.params import Params, keywords

OPERATIONS = ("rewind", "undo", "revert", "restore", "redo")

_REPEAT_WITHIN_SECONDS = 120.0
_PREVIEW, _CANCEL = "Preview", "Cancel"
_ON_UNCERTAIN = {"Undo them too": {"uncertain": "undo"}, "Keep them": {"uncertain": "keep"}}
_ON_CONFLICT = {
    "Skip those files": {"on_conflict": "skip"},
    "Write conflict markers": {"on_conflict": "markers"},
    "Overwrite": {"on_conflict": "overwrite"},
}


def start(root: Root, operation: str, params: Params) -> Future[object]:
    options = keywords(params, "force")
    if params.get("force") and options.setdefault("on_conflict", "overwrite").lower() != "overwrite":
        raise HutchError("usage", "`force` contradicts `onConflict`.", "Give one of them.")
    if params.get("confirm") and not params.get("dryRun"):
        return _Dialogue(root, operation, options).start()
    return root.submit(lambda: announce(root, _run(root, operation, options)), params.get("buffers"))


def announce(root: Root, restored: Restored) -> object:
    """Finish a restore's work outside the workspace, and give its JSON."""
    if restored.outcome != "applied":
        return to_json(restored)
    fork.resume(root.workspace, restored)
    result = {**to_json(restored), "workspace": root.uri}
    root.editor.restored(result)
    return result


def _run(root: Root, operation: str, options: Params) -> Restored:
    restored: Restored = getattr(root.workspace, operation)(**options)
    return restored


class _Dialogue:
    """Runs on a thread of its own, as the agent's events must not wait for the person."""

    def __init__(self, root: Root, operation: str, options: Params) -> None:
        self._root = root
        self._client = root.editor.client
        self._operation = operation
        self._options = options

    def start(self) -> Future[object]:
        first = self._root.submit(self._plan)
        answer: Future[object] = Future()
        answer.set_running_or_notify_cancel()

        def converse() -> None:
            try:
                answer.set_result(self._converse(first))
            except Exception as error:
                answer.set_exception(error)

        threading.Thread(target=converse, daemon=True).start()
        return answer

    def _converse(self, planning: Future[Restored]) -> object:
        while True:
            plan = self._with_a_session(planning)
            if plan.outcome == "nothing":
                self._client.show(phrases.outcome(plan))
                return to_json(plan)
            try:
                chosen = self._ask(plan)
            except CannotAskError:
                chosen = {} if self._is_repeated(plan) else None
            if chosen is None:
                return to_json(plan)
            if "uncertain" in chosen:
                self._options |= chosen
            elif (result := self._root.submit(lambda: self._apply(plan, chosen)).result()) is not None:  # noqa: B023
                return result
            planning = self._root.submit(self._plan)

    def _with_a_session(self, planning: Future[Restored]) -> Restored:
        try:
            return planning.result()
        except HutchError as error:
            try:
                session = error.kind == "ambiguous-session" and self._client.choose(
                    error.message, error.choices
                )
            except CannotAskError:
                session = None
            if not session:
                self._client.complain_of(error)
                raise
            self._options["session"] = session
            return self._root.submit(self._plan).result()

    def _ask(self, plan: Restored) -> dict[str, str] | None:
        """The options that the person chose; None if they declined."""
        choices: dict[str, dict[str, str]]
        if plan.outcome != "conflict":
            question, choices = phrases.proposal(plan), {self._operation.capitalize(): {}}
        elif plan.uncertain and "uncertain" not in self._options:
            question, choices = phrases.uncertainty(plan), _ON_UNCERTAIN
        else:
            question, choices = phrases.conflicts(plan), _ON_CONFLICT
        while (choice := self._client.choose(question, [*choices, _PREVIEW, _CANCEL])) == _PREVIEW:
            # Conflicts are previewed as markers, which show both sides.
            how = {"on_conflict": "markers", "uncertain": "undo"} if plan.outcome == "conflict" else {}
            options = {**how, **self._options, "dry_run": True, "diffs": True}
            preview = self._root.submit(lambda: _run(self._root, self._operation, options)).result()  # noqa: B023
            show_patch(self._client, self._operation, preview.diffs or [])
        return choices.get(choice or _CANCEL)

    def _is_repeated(self, plan: Restored) -> bool:
        """With no way to ask, the plan is described, and choosing the same action again is the yes."""
        earlier, self._client.proposal = self._client.proposal, None
        wish = (self._options, _gist(plan))
        if plan.outcome == "conflict":
            settle = f"Nothing was written; settle it with `hutch {self._operation}` in a terminal."
            self._client.show(f"{settle} {phrases.conflicts(plan)}", types.MessageType.Warning)
        elif earlier and earlier[0] == wish and time.monotonic() - earlier[1] < _REPEAT_WITHIN_SECONDS:
            return True
        else:
            self._client.proposal = (wish, time.monotonic())
            self._client.show(
                f"Choose it again to confirm. {phrases.proposal(plan)}", types.MessageType.Warning
            )
        return False

    def _plan(self) -> Restored:
        return _run(self._root, self._operation, {**self._options, "dry_run": True})

    def _apply(self, shown: Restored, chosen: dict[str, str]) -> object:
        """None if it is no longer what the person agreed to."""
        if _gist(self._plan()) != _gist(shown):
            return None
        restored = _run(self._root, self._operation, self._options | chosen)
        result = announce(self._root, restored)
        is_whole = restored.outcome != "conflict" and not restored.skipped
        self._client.show(
            phrases.outcome(restored), types.MessageType.Info if is_whole else types.MessageType.Warning
        )
        return result


def _gist(plan: Restored) -> Restored:
    return replace(plan, warnings=[], kept=[], diffs=None, cut=None)
