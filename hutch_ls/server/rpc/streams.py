"""LSP's framing, with a limit on size and without ever waiting for the client to read."""

import json
import queue
import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from hutch_ls.link import wire
from hutch_ls.server.rpc.uris import without_lone_surrogates

_PIECE_BYTES = 1 << 16
_LENGTH = re.compile(rb"content-length:\s*(\d{1,18})\s*$", re.IGNORECASE)
_SURROGATE = re.compile(rb"\\ud[89a-f]")


class Frame(NamedTuple):
    size: int
    body: bytes
    """Only the start and the end of a message that is too large."""


def read_frames(stream: BinaryIO) -> Iterator[Frame]:
    """Anything between messages that is not a header is passed over."""
    size = None
    while line := stream.readline(_PIECE_BYTES):
        if found := _LENGTH.search(line):
            size = int(found[1])
        elif size is not None and not line.strip():
            yield Frame(size, stream.read(size) if size <= wire.MAX_BYTES else _skim(stream, size))
            size = None


def _skim(stream: BinaryIO, size: int) -> bytes:
    start = end = stream.read(_PIECE_BYTES)
    size -= len(start)
    while size and (piece := stream.read(min(size, _PIECE_BYTES))):
        size -= len(piece)
        end = end[-_PIECE_BYTES:] + piece
    return start + end


class Outbox:
    """pygls's writer. A suspended editor reads nothing, and hooks must still be served meanwhile."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._bodies: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._deliver, daemon=True)
        self._thread.start()

    @property
    def backlog(self) -> int:
        return self._bodies.qsize()

    def write(self, data: bytes) -> None:
        if _SURROGATE.search(data):
            data = json.dumps(without_lone_surrogates(json.loads(data))).encode()
        self._bodies.put(data)

    def close(self) -> None:
        self._bodies.put(None)
        self._thread.join(2)

    def _deliver(self) -> None:
        while (body := self._bodies.get()) is not None:
            with suppress(OSError):  # The client has gone, which the reading side will find too.
                self._stream.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
                self._stream.flush()
