"""Reads which files git tracks without running git."""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress

from hutch_ls.worktree.git.config import config_values
from hutch_ls.worktree.git.gitfiles import Repository


def index_stamp(repository: Repository) -> str:
    with suppress(OSError, ValueError):
        status = os.stat(os.path.join(repository.git_folder, "index"))
        return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}"
    return ""


def tracked_paths(repository: Repository) -> Iterator[str]:
    """The files in git's index. A damaged index gives those that can be read."""
    formats = config_values(os.path.join(repository.common_folder, "config"), "extensions", "objectformat")
    with suppress(OSError, ValueError, IndexError, struct.error):
        for name in os.listdir(repository.git_folder):
            file = os.path.join(repository.git_folder, name)
            if (name == "index" or name.startswith("sharedindex.")) and os.path.isfile(file):
                with open(file, "rb") as stream:
                    yield from _index_paths(stream.read(), 32 if "sha256" in formats else 20)


def _index_paths(data: bytes, id_size: int) -> Iterator[str]:
    _, version, count = struct.unpack_from(">4sII", data)
    at, path = 12, b""
    for _ in range(count):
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
        if data[start + 26] >> 4 in (0b1000, 0b1010):  # A file or a link, not a submodule.
            yield os.fsdecode(path)
