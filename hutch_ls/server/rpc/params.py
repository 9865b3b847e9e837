"""Checking the params of Hutch's own messages against their declared names."""

from collections.abc import Callable
from typing import Any

from hutch_ls.model.errors import HutchError
from hutch_ls.server.rpc.uris import dirty_texts, given_path

Params = dict[str, Any]

_SPELLINGS = {"path": "paths", "hunk": "hunks", "paths": "path"}


def parse(what: str, given: object, declared: str, *, strict: bool = False) -> Params:
    """`declared` lists the names, with `?` after an optional one. `strict` refuses any other."""
    if given in (None, []):
        given = {}
    if not isinstance(given, dict):
        raise HutchError("usage", f"{what} takes one object.", f"Its keys are: {declared}.")
    names = [name.rstrip("?") for name in declared.split()]
    params: Params = {}
    for key, value in given.items():
        name = key if key in names else _SPELLINGS.get(key)
        if value is None or (name not in names and not strict):
            continue
        if name is None or name not in names:
            raise HutchError(
                "usage", f"{what} has no option {key!r:.80}.", f"Its options are: {', '.join(names)}."
            )
        if name in params:
            raise HutchError("usage", f"{what} was given `{name}` in two spellings.", "Give one.")
        try:
            params[name] = _READERS.get(name, _string)(value)
        except ValueError as wanted:
            raise HutchError("usage", f"Bad `{key}` for {what}.", f"It must be {wanted}.") from None
    for name in declared.split():
        if not name.endswith("?") and name not in params:
            raise HutchError("usage", f"{what} needs `{name}`.", "Add it.")
    return params


def paths_in(params: Params) -> list[str]:
    return [params["path"]] if "path" in params else list(params.get("paths", ()))


def with_local_paths(params: Params, root: str) -> Params:
    local = dict(params)
    for name in ("path", "file"):
        if name in params:
            local[name] = given_path(params[name], root)
    if "paths" in params:
        local["paths"] = [given_path(path, root) for path in params["paths"]]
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
        raise ValueError("a string or a whole number")
    return str(value)


def _array(value: object) -> list[Any]:
    if not isinstance(value, list):
        raise ValueError("an array")
    return value


def _one_path(value: object) -> str:
    return _string(value[0] if isinstance(value, list) and len(value) == 1 else value)


def _some(read: Callable[[object], object]) -> Callable[[object], object]:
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


_FLAGS = "all confirm diffs dryRun editsBuffers force full interrupted reportsActions scan show stats"
_READERS: dict[str, Callable[[object], object]] = {
    **dict.fromkeys(_FLAGS.split(), _flag),
    **dict.fromkeys(("checkpoint", "id", "step", "to", "turn"), _name),
    **dict.fromkeys(("limit", "messageCount"), _count),
    "buffers": _buffers,
    "conversation": _array,
    "hunks": _some(_count),
    "path": _one_path,
    "paths": _some(_string),
    "resolutions": _resolutions,
}
"""Any other name is a string."""
