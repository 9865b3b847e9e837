"""`/hutch-undo` and `/hutch-redo`. The hook of such a prompt carries it out, for that prompt's session."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from typing import Any, NamedTuple

from hutch_ls.agents.event import Event
from hutch_ls.agents.payload import Payload
from hutch_ls.link.connect import open_workspace
from hutch_ls.link.explain import explain
from hutch_ls.model.errors import HutchError
from hutch_ls.model.plans import Restored
from hutch_ls.present.chat import report
from hutch_ls.text.printable import printable
from hutch_ls.workspace import Workspace
from hutch_ls.worktree.root import root_for_events

_OPTIONS = ("--uncertain", "--data")
_FOR_THE_MODEL = "Read any changed file again before relying on it, and do not redo that work unasked."
_NO_HISTORY = ("no-such-session", "no-history")


class _Said(NamedTuple):
    text: str
    is_whole: bool = False
    """All that was asked for was done."""


def answer(agent: str, event: Event, with_notes: Callable[[str], Payload]) -> Payload:
    """The hook's answer, for the person and for the model. It reports a failure too."""
    typed = f"{'$' if agent == 'codex' else '/'}hutch-{event.asks}"
    try:
        said = _carry_out(event, typed, tells_model=agent != "cursor")
    except Exception as error:
        failure = explain(error)
        said = _Said(printable(f"{typed} failed. {failure.message} {failure.hint}"))
    shown = f"Hutch: {said.text}"
    notes = f"Hutch's report on the user's {typed}:\n{said.text}\n{_FOR_THE_MODEL}"
    match agent:
        case "cursor":  # Its prompts take no notes, so its model is told with its next tool result.
            return {"continue": False, "user_message": shown}
        case "opencode" | "pi":
            return with_notes(notes) | {"notice": said.text, "isWhole": said.is_whole}
    return with_notes(notes) | {"systemMessage": shown}


def _carry_out(event: Event, typed: str, *, tells_model: bool) -> _Said:
    options = _options(event.prompt, typed) | {"session": event.session}
    with _workspaces(event.folders) as workspaces:
        workspace, *others = _newest_first(workspaces, event)
        result = _restore(workspace, event.asks, options)
        if result is None or not (result.target or result.skipped or result.cautions):
            return _Said(f"Nothing to {event.asks} in this chat. `hutch list --all` shows all of history.")
        if tells_model and result.outcome == "applied":
            workspace.count_as_told(event.session)
        elsewhere = ["-C", str(workspace.root)] * (workspace is not workspaces[0])
        at_terminal = shlex.join(["hutch", *elsewhere, event.asks, "--session", event.session])
        lines = report(result, typed, at_terminal)
        lines += [f"That was in {workspace.root}."] * bool(others or elsewhere)
        lines += [f"This chat has more to {event.asks} in {other.root}." for other in others]
        return _Said("\n".join(map(printable, lines)), result.outcome == "applied" and not result.skipped)


def _options(prompt: str, typed: str) -> dict[str, str]:
    """The rest of the first line. Words that are not understood must not be passed over."""
    words = prompt.strip().partition("\n")[0].replace("=", " ").split()[1:]
    names, values = words[::2], words[1::2]
    if len(names) != len(values) or not set(names) <= set(_OPTIONS):
        message = f"It takes only {' and '.join(_OPTIONS)}, so nothing was changed."
        raise HutchError("usage", message, f"Give `{typed}` alone, or use `hutch` in a terminal.")
    return {name.removeprefix("--"): value for name, value in zip(names, values, strict=True)}


@contextmanager
def _workspaces(folders: list[str]) -> Iterator[list[Workspace]]:
    with ExitStack() as stack:
        roots = dict.fromkeys(map(root_for_events, folders))
        yield [stack.enter_context(open_workspace(root)) for root in roots]


def _newest_first(workspaces: list[Workspace], event: Event) -> list[Workspace]:
    """A session may have worked in several. Those with nothing to do are left out, unless all are so."""
    times = {each: _time_of_next(each, event) for each in workspaces} if workspaces[1:] else {}
    due = {each: time for each, time in times.items() if time}
    return sorted(due, key=lambda each: due[each], reverse=True) or workspaces[:1]


def _time_of_next(workspace: Workspace, event: Event) -> datetime | None:
    """When the turn or the restore that is next to be reversed began."""
    plan = _restore(workspace, event.asks, {"session": event.session, "dry_run": True})
    if plan and plan.target.isdecimal():
        return workspace.show(plan.target).started_at
    stack = workspace.status(scan=False).redo
    return next((each.created_at for each in stack if plan and each.checkpoint == plan.target), None)


def _restore(workspace: Workspace, operation: str, options: dict[str, Any]) -> Restored | None:
    try:
        return workspace.undo(**options) if operation == "undo" else workspace.redo(**options)
    except HutchError as error:
        if error.kind not in _NO_HISTORY:
            raise
        return None
