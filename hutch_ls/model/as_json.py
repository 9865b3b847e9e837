"""Records as plain JSON."""

from datetime import UTC, datetime
from functools import cache
from typing import Any

from hutch_ls.values import Value, shown_fields


def to_json(value: Any) -> Any:
    """Plain JSON data, with camelCase keys and RFC 3339 times. Fields hidden from `repr` are left out."""
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    if isinstance(value, Value):
        kind: type = type(value)
        return {key: to_json(getattr(value, name)) for name, key in _json_keys(kind)}
    return value


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


@cache
def _json_keys(kind: Any) -> list[tuple[str, str]]:
    return [(name, name[0] + name.title().replace("_", "")[1:]) for name in shown_fields(kind)]
