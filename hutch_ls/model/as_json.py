"""Records as plain JSON."""

from dataclasses import fields, is_dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any

IF_SET = {"if set": True}
"""The metadata of a field that is left out of the JSON while it is None."""


def to_json(value: Any) -> Any:
    """Plain JSON data, with camelCase keys and RFC 3339 times. Fields hidden from `repr` are left out."""
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    if is_dataclass(value):
        kind: type = type(value)
        items = ((key, getattr(value, name), always) for name, key, always in _json_keys(kind))
        return {key: to_json(item) for key, item, always in items if always or item is not None}
    return value


def camel_case(name: str) -> str:
    return name[0] + name.title().replace("_", "")[1:]


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


@cache
def _json_keys(kind: Any) -> list[tuple[str, str, bool]]:
    return [(each.name, camel_case(each.name), each.metadata != IF_SET) for each in fields(kind) if each.repr]
