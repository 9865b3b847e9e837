"""Checking the calls made through the link, which are the events that `Recorder` declares."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, get_args, get_origin

from hutch_ls.model.errors import HutchError
from hutch_ls.operations import alternatives, table
from hutch_ls.recorder import Recorder

Call = tuple[str, dict[str, Any]]

_EVENTS = {event.name: event.options for event in table(Recorder)}


def check_calls(calls: object) -> list[Call]:
    """Checks them all before any is made. An argument that is None takes its default."""
    if not isinstance(calls, list):
        raise _bad("the calls are not a list")
    return [_check_call(call) for call in calls]


def _check_call(call: object) -> Call:
    match call:
        case [str(method), dict(given)] if method in _EVENTS:
            arguments = {name: value for name, value in given.items() if value is not None}
        case _:
            raise _bad("a call does not name an event and its arguments")
    options = _EVENTS[method]
    for name, option in options.items():
        if option.required and name not in arguments:
            raise _bad(f"{method} needs `{name}`")
    for name, value in arguments.items():
        if name not in options:
            raise _bad(f"{method} takes no {name!r:.80}")
        if not any(_fits(value, kind) for kind in alternatives(options[name].type)):
            raise _bad(f"the `{name}` of {method} has the wrong type")
    return method, arguments


def _fits(value: object, kind: Any) -> bool:
    origin, inner = get_origin(kind), get_args(kind)
    if origin is Sequence:
        return type(value) is list and (inner[0] is Any or all(_fits(item, inner[0]) for item in value))
    if origin is Mapping:
        return type(value) is dict and (inner[1] is Any or all(_fits(v, inner[1]) for v in value.values()))
    if origin is Literal:
        return value in inner
    return type(value) is kind and (type(value) is not int or 0 <= value < 2**31)


def _bad(what: str) -> HutchError:
    return HutchError("usage", f"Bad event: {what}.", "Mend its sender.")
