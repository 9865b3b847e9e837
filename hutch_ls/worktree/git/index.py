"""Reads which files git tracks without running git."""

import os
import struct
from collections.abc import Container, Generator, Iterator
from contextlib import suppress
from itertools import islice

from hutch_ls.worktree.git.config import own_settings
from hutch_ls.worktree.git.gitfiles import Repository


def index_stamp(repository: Repository) -> str:
    with suppress(OSError, ValueError):
        status = os.stat(os.path.join(repository.git_folder, "index"))
        return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}"
    return ""


def tracked_paths(repository: Repository) -> Iterator[str]:
    """The files in git's index. A damaged index gives those that can be read."""
    id_size = 32 if own_settings(repository).get("extensions.objectformat") == "sha256" else 20
    with suppress(OSError, ValueError, IndexError, struct.error):
        data = _read(repository, "index")
        end = yield from _index_paths(data, id_size, ())
        # A split index names the one shared index that it builds on. Older ones may still lie around.
        if link := _extension(data[end:-id_size], b"link"):
            shared = _read(repository, f"sharedindex.{link[:id_size].hex()}")
            count = min(struct.unpack_from(">8xI", shared)[0], len(shared))
            yield from _index_paths(shared, id_size, _bitmap(link[id_size:], count))


def _read(repository: Repository, name: str) -> bytes:
    if not os.path.isfile(file := os.path.join(repository.git_folder, name)):
        return b""
    with open(file, "rb") as stream:
        return stream.read()


def _extension(data: bytes, wanted: bytes) -> bytes:
    at = 0
    while at < len(data):
        name, size = struct.unpack_from(">4sI", data, at)
        at += 8 + size
        if name == wanted:
            return data[at - size : at]
    return b""


def _bitmap(data: bytes, count: int) -> set[int]:
    """The set bits below `count` of an EWAH bitmap: each marker word gives a run, then plain words."""
    words = iter(struct.unpack_from(f">{struct.unpack_from('>4xI', data)[0]}Q", data, 8) if data else ())
    found: set[int] = set()
    at = 0
    for marker in words:
        run = (marker >> 1 & 0xFFFFFFFF) * 64
        if marker & 1:
            found.update(range(at, min(at + run, count)))
        at += run
        for word in islice(words, marker >> 33):
            found.update(at + bit for bit in range(64) if word >> bit & 1)
            at += 64
    return found


def _index_paths(data: bytes, id_size: int, deleted: Container[int]) -> Generator[str, None, int]:
    """Returns where the entries end."""
    _, version, count = struct.unpack_from(">4sII", data)
    at, path = 12, b""
    for number in range(count):
        start = at
        at += 42 + id_size
        if data[at - 2] & 0x40:  # Extended flags follow.
            at += 2
        kept = b""
        if version == 4:  # Each path drops some bytes of the one before and adds its own.
            dropped = data[at] & 0x7F
            while data[at] & 0x80 and dropped <= len(path):
                at += 1
                dropped = ((dropped + 1) << 7) | (data[at] & 0x7F)
            at += 1
            kept = path[: len(path) - dropped]
        end = data.index(0, at)
        path = kept + data[at:end]
        at = end + 1 if version == 4 else start + (end - start + 8) // 8 * 8
        is_file = data[start + 26] >> 4 in (0b1000, 0b1010)  # Or a link, but not a submodule.
        if is_file and path and number not in deleted:  # An entry with no path updates a shared one.
            yield os.fsdecode(path)
    return at
