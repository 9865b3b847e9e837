"""Messages on the link: a four-byte length, then a JSON object. Also the limits on JSON from outside."""

import time

from hutch_ls import quick_json
from hutch_ls.model.errors import HutchError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hutch_ls.link.transport import Call

MAX_BYTES = 128 << 20
MAX_DEPTH = 200
MAX_VALUES = 4_000_000

_STRING = rb'"(?:[^"\\]++|\\.)*+"?'


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise _too_large(f"is larger than {MAX_BYTES >> 20} MiB")


def parse(body: bytes | bytearray) -> "Any":
    """JSON within the limits."""
    # Small values take many times their size in memory, so they are counted before they are built.
    if len(body) > MAX_VALUES and _separators(body) > MAX_VALUES:
        import re  # Slow to import, and few messages come here.

        outline, strings = re.subn(_STRING, b"", body, count=MAX_VALUES)
        if strings == MAX_VALUES or _separators(outline) > MAX_VALUES:
            raise _too_large(f"holds more than {MAX_VALUES:,} values")
    too_deep = _too_large(f"is nested more than {MAX_DEPTH} deep")
    try:
        value = quick_json.loads(_decode(body), parse_float=_finite)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise HutchError(
            "bad-message", f"A message is not valid JSON: {error}.", "Mend its sender."
        ) from None
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        if not level:
            break
        members = (item for group in level for item in (group.values() if type(group) is dict else group))
        level = [item for item in members if type(item) in (dict, list)]
    if level:
        raise too_deep
    return value


def pack(message: "dict[str, Any]") -> bytes:
    try:
        body = quick_json.dumps(message).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise HutchError(
            "bad-message", f"A message is not plain JSON: {error}.", "Mend its sender."
        ) from None
    check_size(len(body))
    return len(body).to_bytes(4) + body


def send(connection: "Call", packed: bytes, deadline: float) -> None:
    _wait_until(connection, deadline)
    connection.sendall(packed)


def receive(connection: "Call", deadline: float) -> "dict[str, Any]":
    """Raises `OSError` if the other end goes or the deadline passes, and `HutchError` for a bad message."""
    size = int.from_bytes(_read(connection, 4, deadline))
    check_size(size)
    message = parse(_read(connection, size, deadline))
    if not isinstance(message, dict):
        raise HutchError("bad-message", "A message is not a JSON object.", "Mend its sender.")
    return message


def result_of(reply: "dict[str, Any]") -> "Any":
    if error := reply.get("error"):
        raise HutchError(error["kind"], error["message"], error["hint"], tuple(error.get("choices", ())))
    return reply.get("result")


def _read(connection: "Call", size: int, deadline: float) -> bytearray:
    data = bytearray()
    while len(data) < size:
        _wait_until(connection, deadline)
        piece = connection.recv(min(size - len(data), 1 << 20))
        if not piece:
            raise ConnectionResetError("the other end has gone")
        data += piece
    return data


def _wait_until(connection: "Call", deadline: float) -> None:
    # What has already arrived is still read after the deadline.
    connection.settimeout(max(deadline - time.monotonic(), 0.001))


def _separators(body: bytes | bytearray) -> int:
    return body.count(b",") + body.count(b"[") + body.count(b"{")


def _decode(body: bytes | bytearray) -> str:
    try:
        return body.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        # Neovim sends a binary buffer as it is, which must not cost the rest of the message.
        return body.decode("utf-8", "replace")


def _finite(spelt: str) -> float:
    number = float(spelt)
    if number - number != 0:
        raise ValueError(f"{spelt:.40} is not a finite number")
    return number


def _too_large(how: str) -> HutchError:
    return HutchError("too-large", f"A message {how}.", "Send less at once.")
