"""Restores, and asking the person about one where the editor has no plugin."""

import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import partial

from lsprotocol import types

from hutch_ls.agents import fork
from hutch_ls.model.as_json import to_json
from hutch_ls.model.errors import HutchError
from hutch_ls.model.plans import ForkOffer, Question, Restored
from hutch_ls.present.questions import MARKERS
from hutch_ls.present.titles import fork_by_command
from hutch_ls.server.editor.client import CannotAskError
from hutch_ls.server.editor.previews import show_patch
from hutch_ls.server.features import phrases
from hutch_ls.server.roots import Root
from hutch_ls.server.rpc.params import Params, keywords
from hutch_ls.workspace import Workspace

_REPEAT_WITHIN_SECONDS = 120.0
_PREVIEW, _CANCEL, _FORK = "Preview", "Cancel", "Fork"


def start(root: Root, operation: str, params: Params) -> Future[object]:
    options = keywords(params, "force", "offerFork")
    if params.get("force") and options.setdefault("on_conflict", "overwrite").lower() != "overwrite":
        raise HutchError("usage", "`force` contradicts `onConflict`.", "Give one of them.")
    if params.get("confirm") and not params.get("dryRun"):
        return _Dialogue(root, operation, options).start()
    forking = fork.offer if params.get("offerFork") else fork.resume
    return root.submit(lambda: announce(root, _run(root, operation, options), forking), params.get("buffers"))


def announce(
    root: Root, restored: Restored, forking: Callable[[Workspace, Restored], None] = fork.resume
) -> object:
    """Finish a restore's work outside the workspace, and give its JSON."""
    if restored.outcome != "applied":
        return to_json(restored)
    forking(root.workspace, restored)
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
        first = self._root.submit(
            partial(_run, self._root, self._operation, self._options | {"dry_run": True})
        )
        answer: Future[object] = Future()
        answer.set_running_or_notify_cancel()

        def converse() -> None:
            try:
                answer.set_result(self._converse(self._with_a_session(first)))
            except Exception as error:
                if isinstance(error, HutchError):
                    self._client.complain_of(error)
                answer.set_exception(error)

        threading.Thread(target=converse, daemon=True).start()
        return answer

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
                raise
            self._options["session"] = session
            return self._plan(self._options)

    def _converse(self, plan: Restored) -> object:
        """Answers are about one state of the files. If that changes, they are all asked for again."""
        if plan.refusal:
            raise HutchError("agent-running", plan.refusal, "")
        given = self._options | {"expect": None}
        while plan.outcome in ("planned", "conflict"):
            plan, agreed = self._agree(plan, given)
            if agreed is not None:
                plan, result = self._root.submit(partial(self._apply, plan, agreed)).result()
                if plan.outcome != "stale":
                    self._tell(plan)
                    return result
            if plan.outcome in ("planned", "conflict"):
                return to_json(plan)
            if plan.outcome == "stale":
                self._tell(plan)
                plan = self._plan(given)
        self._tell(plan)
        return to_json(plan)

    def _agree(self, plan: Restored, options: Params) -> tuple[Restored, Params | None]:
        """The last plan, and its options if the person said yes to it."""
        is_agreed = False
        try:
            while asked := _next_questions(plan):
                values = {choice.label: choice.value for choice in asked[0].choices}
                label = self._choose(phrases.questions(plan, asked), values, plan, options)
                if label is None:
                    return plan, None
                answered = _answered(options, asked, values[label])
                # In this order, so that the new plan holds nothing newer than the question.
                following, again = self._plan(answered), self._plan(options | {"expect": plan.plan_id})
                if again.outcome != plan.outcome:
                    return again, None
                # Settling the last file is the yes, since its question describes the whole plan.
                plan, options, is_agreed = following, answered, asked[0].path is not None
            if plan.outcome == "planned" and not is_agreed:
                yes = [self._operation.capitalize()]
                is_agreed = self._choose(phrases.proposal(plan), yes, plan, options) is not None
        except CannotAskError:
            is_agreed = self._is_repeated(plan, options)
        return plan, options if is_agreed else None

    def _choose(self, text: str, labels: Iterable[str], plan: Restored, options: Params) -> str | None:
        while (label := self._client.choose(text, [*labels, _PREVIEW, _CANCEL])) == _PREVIEW:
            preview = self._plan(_showing_most(plan, options) | {"diffs": True})
            show_patch(self._client, self._operation, preview.diffs or [])
        return None if label == _CANCEL else label

    def _is_repeated(self, plan: Restored, options: Params) -> bool:
        """With no way to ask, the plan is described, and choosing the same action again is the yes."""
        earlier, self._client.proposal = self._client.proposal, None
        wish = (self._root.path, self._operation, options, plan.plan_id)
        if plan.outcome == "conflict":
            settle = f"{plan.summary}; settle it with `hutch {self._operation}` in a terminal."
            self._client.show(f"{settle} {phrases.obstacles(plan)}", types.MessageType.Warning)
        elif earlier and earlier[0] == wish and time.monotonic() - earlier[1] < _REPEAT_WITHIN_SECONDS:
            return True
        else:
            self._client.proposal = (wish, time.monotonic())
            self._client.show(
                f"Choose it again to confirm. {phrases.proposal(plan)}", types.MessageType.Warning
            )
        return False

    def _plan(self, options: Params) -> Restored:
        job = partial(_run, self._root, self._operation, options | {"dry_run": True})
        return self._root.submit(job).result()

    def _apply(self, plan: Restored, options: Params) -> tuple[Restored, object]:
        restored = _run(self._root, self._operation, options | {"expect": plan.plan_id})
        return restored, announce(self._root, restored, fork.offer)

    def _tell(self, restored: Restored) -> None:
        is_whole = restored.outcome in ("applied", "nothing") and not restored.skipped
        level = types.MessageType.Info if is_whole else types.MessageType.Warning
        self._client.show(phrases.outcome(restored), level)
        if restored.fork_offer:
            threading.Thread(target=self._offer_fork, args=[restored.fork_offer], daemon=True).start()

    def _offer_fork(self, offer: ForkOffer) -> None:
        """The restore's own answer does not wait for this one."""
        try:
            if self._client.choose(offer.text, [_FORK, "No"]) == _FORK:
                job = partial(fork.fork, self._root.workspace, checkpoint=offer.checkpoint)
                self._client.show(phrases.forked(self._root.submit(job).result()), types.MessageType.Info)
        except CannotAskError:
            self._client.show(fork_by_command(offer), types.MessageType.Info)
        except HutchError as error:
            self._client.complain_of(error)


def _next_questions(plan: Restored) -> list[Question]:
    """The first open question, and those about other files that have the same choices."""

    def kind(question: Question) -> object:
        return question.option, [choice.value for choice in question.choices]

    unanswered = [question for question in plan.questions if question.answer is None]
    return [question for question in unanswered if kind(question) == kind(unanswered[0])]


def _answered(options: Params, asked: list[Question], value: object) -> Params:
    option = asked[0].option
    if asked[0].path is None:
        return options | {option: value}
    return options | {option: {**options.get(option, {}), **{question.path: value for question in asked}}}


def _showing_most(plan: Restored, options: Params) -> Params:
    """For a preview: both sides of a conflict, or else the choice that goes furthest."""
    for question in plan.questions:
        if question.answer is None:
            choice = MARKERS if MARKERS in question.choices else question.choices[-1]
            options = _answered(options, [question], choice.value)
    return {"on_conflict": MARKERS.value, **options}
