"""The calls that may be made through the link."""

from typing import Any

from hutch_ls.model.errors import HutchError

Call = tuple[str, dict[str, Any]]

_METHODS = {
    "begin_turn": "session prompt agent conversation reports_actions edits_buffers id pid supervised anchor",
    "end_turn": "session conversation interrupted id anchor",
    "begin_action": "session tool! id paths message_count agent",
    "end_action": "session id tool paths",
    "end_session": "session!",
    "continue_session": "session! parent!",
    "take_notices": "session!",
}
"""Each method's arguments; `!` marks one that is required."""

_NOT_STRINGS = {
    "anchor": dict,
    "conversation": list,
    "edits_buffers": bool,
    "interrupted": bool,
    "message_count": int,
    "paths": list,
    "pid": int,
    "reports_actions": bool,
    "supervised": bool,
}


def check_calls(calls: object) -> list[Call]:
    """Checks them all before any is made. An argument that is None takes its default."""
    if not isinstance(calls, list):
        raise _bad("the calls are not a list")
    return [_check_call(call) for call in calls]


def _check_call(call: object) -> Call:
    match call:
        case [str(method), dict(given)] if method in _METHODS:
            arguments = {name: value for name, value in given.items() if value is not None}
        case _:
            raise _bad("a call does not name an event and its arguments")
    known = _METHODS[method].split()
    for name in known:
        if name.endswith("!") and name[:-1] not in arguments:
            raise _bad(f"{method} needs `{name[:-1]}`")
    for name, value in arguments.items():
        if name not in [each.rstrip("!") for each in known]:
            raise _bad(f"{method} takes no {name!r:.80}")
        if (
            type(value) is not _NOT_STRINGS.get(name, str)
            or (
                name == "paths"
                and isinstance(value, list)
                and not all(isinstance(path, str) for path in value)
            )
            or (type(value) is int and not 0 <= value < 2**31)
        ):
            raise _bad(f"the `{name}` of {method} has the wrong type")
    return method, arguments


def _bad(what: str) -> HutchError:
    return HutchError("usage", f"Bad event: {what}.", "Mend its sender.")
