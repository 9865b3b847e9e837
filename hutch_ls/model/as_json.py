"""Records as plain JSON."""

from dataclasses import fields, is_dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any


def to_json(value: Any) -> Any:
    """Plain JSON data, with camelCase keys and RFC 3339 times. Fields hidden from `repr` are left out."""
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    if is_dataclass(value):
        kind: type = type(value)
        return {key: to_json(getattr(value, name)) for name, key in _json_keys(kind)}
    return value


def camel_case(name: str) -> str:
    return name[0] + name.title().replace("_", "")[1:]


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


@cache
def _json_keys(kind: Any) -> list[tuple[str, str]]:
    return [(each.name, camel_case(each.name)) for each in fields(kind) if each.repr]
