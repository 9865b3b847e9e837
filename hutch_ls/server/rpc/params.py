"""Reading the params of Hutch's own messages as the options that an operation declares."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

from hutch_ls.model.as_json import camel_case
from hutch_ls.model.errors import HutchError
from hutch_ls.operations import Option, Options
from hutch_ls.server.rpc.uris import dirty_texts, given_path

Params = dict[str, Any]
"""By their names in a message, which are in camelCase."""
_Reader = Callable[[object], object]


@dataclass
class DirtyBuffer:
    uri: str
    text: str


@dataclass
class PathChoice:
    path: str
    choice: str


ROUTING = {"workspace": Option(str), "buffers": Option(Sequence[DirtyBuffer])}
"""What every command and event takes beside its own options."""
SPELLINGS = {"path": "paths", "hunk": "hunks", "paths": "path"}
OTHER_FORMS = {"resolutions": Sequence[PathChoice]}
"""Documented forms that an option takes in a message only."""


def parse(what: str, given: object, options: Options, *, strict: bool = False) -> Params:
    """`strict` refuses a key that is no option."""
    if given in (None, []):
        given = {}
    if not isinstance(given, dict):
        raise HutchError("usage", f"{what} takes one object.", f"Its keys are: {synopsis(options)}.")
    known = {camel_case(name): option for name, option in options.items()}
    params: Params = {}
    for key, value in given.items():
        name = key if key in known else SPELLINGS.get(key)
        if value is None or (name not in known and not strict):
            continue
        if name is None or name not in known:
            raise HutchError(
                "usage", f"{what} has no option {key!r:.80}.", f"Its options are: {', '.join(known)}."
            )
        if name in params:
            raise HutchError("usage", f"{what} was given `{name}` in two spellings.", "Give one.")
        try:
            params[name] = reader(name, known[name].type)(value)
        except ValueError as wanted:
            raise HutchError("usage", f"Bad `{key}` for {what}.", f"It must be {wanted}.") from None
    for name, option in known.items():
        if option.required and name not in params:
            raise HutchError("usage", f"{what} needs `{name}`.", "Add it.")
    return params


def synopsis(options: Options) -> str:
    """The names, with `?` after an optional one."""
    return " ".join(camel_case(name) + "?" * (not option.required) for name, option in options.items())


def reader(name: str, kind: Any) -> _Reader:
    """What checks an option's value. It raises `ValueError` with what the value should have been."""
    if known := _READERS_BY_NAME.get(name) or _READERS_BY_TYPE.get(kind):
        return known
    if get_origin(kind) is Literal:
        return _one_of(get_args(kind))
    if get_origin(kind) is Sequence:
        return _some(reader("", get_args(kind)[0]))
    raise TypeError(f"the option `{name}` has the type {kind}, which needs a reader in {__name__}")


def paths_in(params: Params) -> list[str]:
    return [params["path"]] if "path" in params else list(params.get("paths", ()))


def with_local_paths(params: Params, root: str) -> Params:
    local = dict(params)
    for name in ("path", "file"):
        if name in params:
            local[name] = given_path(params[name], root)
    for name in ("paths", "exclude"):
        if name in params:
            local[name] = [given_path(path, root) for path in params[name]]
    if "resolutions" in params:
        local["resolutions"] = {given_path(path, root): how for path, how in params["resolutions"].items()}
    return local


def keywords(params: Params, *without: str) -> Params:
    """As arguments of a `Workspace` method."""
    kept = (name for name in params if name not in ("workspace", "buffers", "confirm", *without))
    return {"".join(f"_{c.lower()}" if c.isupper() else c for c in name): params[name] for name in kept}


def _string(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("a string")
    return value


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false")
    return value


def _count(value: object) -> int:
    if isinstance(value, str) and value.isascii() and value.isdigit() and len(value) < 10:
        return int(value)
    if isinstance(value, bool) or not isinstance(value, int) or not 0 <= value < 2**31:
        raise ValueError("a whole number, 0 or more")
    return value


def _name(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError('a whole number or a string, such as 7 or "7.2"')
    return str(value)


def _array(value: object) -> list[Any]:
    if not isinstance(value, list):
        raise ValueError("an array")
    return value


def _object(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("an object")
    return value


def _one_of(choices: Sequence[str]) -> _Reader:
    def read(value: object) -> object:
        if value not in choices:
            raise ValueError(f"one of: {', '.join(choices)}")
        return value

    return read


def _one_path(value: object) -> str:
    return _string(value[0] if isinstance(value, list) and len(value) == 1 else value)


def _some(read: _Reader) -> _Reader:
    return lambda value: [read(item) for item in (value if isinstance(value, list) else [value])]


def _resolutions(value: object) -> dict[str, str]:
    if isinstance(value, list) and all(isinstance(item, dict) for item in value):
        pairs = [(item.get("path"), item.get("choice")) for item in value]
    else:
        pairs = list(value.items()) if isinstance(value, dict) else [(None, None)]
    if not all(isinstance(part, str) for pair in pairs for part in pair):
        raise ValueError("a list of {path, choice}")
    return dict(pairs)


def _buffers(value: object) -> dict[str, str]:
    if (texts := dirty_texts(value)) is None:
        raise ValueError("a list of {uri, text}")
    return texts


_READERS_BY_TYPE: dict[Any, _Reader] = {
    str: _string,
    bool: _flag,
    int: _count,
    int | str: _name,
    Sequence[Any]: _array,
    Mapping[str, Any]: _object,
}
_READERS_BY_NAME: dict[str, _Reader] = {
    **dict.fromkeys(("id", "step", "to"), _name),
    "buffers": _buffers,
    "path": _one_path,
    "resolutions": _resolutions,
}
"""These take more forms in a message than in Python."""
