"""A hook's JSON, read within limits, and fields taken from it without trusting their types."""

from __future__ import annotations

import os

from hutch_ls import quick_json
from hutch_ls.model.errors import HutchError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

Payload = dict[str, object]

MAX_PARSED_BYTES = 8 << 20
MAX_READ_BYTES = 256 << 20
MAX_DEPTH = 100
MAX_BRACKETS = 200_000
_EDGE_BYTES = 1 << 16
_TRANSCRIPT_BYTES = 1 << 20
_SHORT_FIELD = rb'[{,]\s{0,99}"(\w{1,40})"\s{0,9}:\s{0,9}("(?:[^"\\]|\\.){0,4096}+")'


def read_payload(stream: BinaryIO) -> Payload:
    """Past a limit, only the short strings near its two ends are taken, as one flat object.

    Those still say who called and why, so a huge write counts as a tool that may write anywhere.
    """
    data = stream.read(MAX_PARSED_BYTES + 1).removeprefix(b"\xef\xbb\xbf")
    if not data.lstrip().startswith(b"{"):
        raise HutchError("bad-payload", "The payload is not a JSON object.")
    tail, size = data[-_EDGE_BYTES:], len(data)
    while size <= MAX_READ_BYTES and (more := stream.read(_EDGE_BYTES)):
        tail, size = (tail + more)[-_EDGE_BYTES:], size + len(more)
    if size > MAX_READ_BYTES:
        raise HutchError("bad-payload", f"The payload is larger than {MAX_READ_BYTES >> 20} MiB.")
    payload = _parse(data) if size <= MAX_PARSED_BYTES else None
    return {**_short_fields(tail), **_short_fields(data[:_EDGE_BYTES])} if payload is None else payload


def text(payload: Payload, *keys: str) -> str:
    """The first of these fields that holds some text."""
    return next((value for key in keys if isinstance(value := payload.get(key), str) and value), "")


def part(payload: Payload, key: str) -> Payload:
    value = payload.get(key)
    return value if isinstance(value, dict) else {}


def items(payload: Payload, key: str) -> list[object]:
    value = payload.get(key)
    return value if isinstance(value, list) else []


def count(payload: Payload, key: str) -> int | None:
    value = payload.get(key)
    return int(value) if isinstance(value, int | float) and 0 <= value < 2**31 else None


def seconds(payload: Payload, key: str) -> float | None:
    """Of a time that is given in milliseconds."""
    value = payload.get(key)
    return value / 1000 if isinstance(value, int | float) and 1e12 < value < 1e13 else None


def between(whole: str, before: str, *ends: str) -> str:
    """What follows the first `before`, up to the nearest of `ends`."""
    found = whole.partition(before)[2]
    for end in ends:
        found = found.partition(end)[0]
    return found.strip()


def embedded(json: str | bytes) -> Payload:
    """An object that is given as text. Empty if it is anything else."""
    data = json.encode(errors="replace") if isinstance(json, str) else json
    try:
        return (data.lstrip().startswith(b"{") and _parse(data)) or {}
    except HutchError:
        return {}


def transcript_end(file: str) -> bytes:
    """The last lines of an agent's own record, for what its hooks leave out. Empty if it cannot be read."""
    try:
        if not os.path.isfile(file):
            return b""
        with open(file, "rb") as stream:
            stream.seek(max(os.path.getsize(file) - _TRANSCRIPT_BYTES, 0))
            return stream.read(_TRANSCRIPT_BYTES)
    except OSError:
        return b""


def last_record(lines: bytes, *marks: str) -> Payload:
    """The last line of JSON that holds all these marks."""
    first, *others = (mark.encode(errors="replace") for mark in marks)
    end = len(lines)
    while (at := lines.rfind(first, 0, end)) >= 0:
        end, after = lines.rfind(b"\n", 0, at) + 1, lines.find(b"\n", at)
        line = lines[end : after if after >= 0 else None]
        if all(mark in line for mark in others):
            return embedded(line)
    return {}


def _parse(data: bytes) -> Payload | None:
    # Small lists and objects take many times their size in memory.
    if data.count(b"[") + data.count(b"{") > MAX_BRACKETS:
        return None
    try:
        payload: Payload = quick_json.loads(data.decode(errors="replace"), parse_int=_number)
    except (RecursionError, MemoryError):
        return None
    except ValueError as error:
        raise HutchError("bad-payload", f"The payload is not valid JSON: {error}.") from None
    level: list[object] = [payload]
    for _ in range(MAX_DEPTH):
        children = (c for v in level if isinstance(v, dict | list) for c in _children(v))
        level = [child for child in children if isinstance(child, dict | list)]
        if not level:
            return payload
    return None


def _children(value: Payload | list[object]) -> list[object]:
    return list(value.values()) if isinstance(value, dict) else value


def _number(digits: str) -> int | None:
    """Python refuses integers of thousands of digits, which a tool's output may well hold."""
    return int(digits) if len(digits) < 20 else None


def _short_fields(data: bytes) -> Payload:
    import re  # Slow to import, and few payloads come here.

    fields: Payload = {}
    for key, value in re.findall(_SHORT_FIELD, data):
        try:
            fields.setdefault(key.decode(), quick_json.loads(value.decode("utf-8", "surrogatepass")))
        except ValueError:
            continue
    return fields
