"""What one hook call of a session leaves for the next: a file of `[key, value]` lines.

Parallel calls only append, so there is no lock. Losing the file costs precision, never a checkpoint.
"""

from __future__ import annotations

import os
import time
import zlib

from hutch_ls import places, quick_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

_KEPT_SECONDS = 7 * 86400
_APPEND = os.O_WRONLY | os.O_CREAT | os.O_APPEND


class Memory:
    """A value: only `recall` and `remember` touch the file."""

    def __init__(self, session: str, entries: Iterable[tuple[str, Any]] = ()) -> None:
        self.session = session
        self.entries = list(entries)

    def all(self, key: str) -> list[Any]:
        return [value for name, value in self.entries if name == key]

    def last(self, key: str) -> Any:
        return [None, *self.all(key)][-1]

    def plus(self, key: str, *values: object) -> Memory:
        return Memory(self.session, self.entries + [(key, value) for value in values])

    def including(self, key: str, *values: object) -> Memory:
        present = self.all(key)
        return self.plus(key, *(value for value in values if value not in present))

    def since(self, key: str) -> Memory:
        """What came after the last entry with that key, or all if there is none."""
        start = max((index + 1 for index, (name, _) in enumerate(self.entries) if name == key), default=0)
        return Memory(self.session, self.entries[start:])

    def open_calls(self) -> dict[str, Any]:
        """The newest `open` entry for each of the agent's names, unless that has `ended` since."""
        found = {}
        for key, value in self.entries:
            if key == "open":
                found[value[0]] = value
            elif key == "ended":
                found.pop(value, None)
        return found


def recall(session: str) -> Memory:
    """A subagent with a session of its own shares its parent's memory."""
    memory = _read(session)
    return _read(parent) if (parent := memory.last("parent")) else memory


def remember(before: Memory, after: Memory) -> None:
    """Never raises."""
    file, count = _file(after.session), len(before.entries)
    if (after.session, after.entries) == (before.session, before.entries):
        return
    try:
        if count and after.session == before.session and after.entries[:count] == before.entries:
            _append(file, after.entries[count:])
        else:
            _replace(file, after.entries)
        if not count:
            _remove_abandoned(os.path.dirname(file))
    except OSError:
        return


def is_first(session: str, deed: object) -> bool:
    """Some agents run a hook twice at once. Only one of the two may do what cannot be repeated."""
    file = _file(ascii((session, deed)))
    places.make_private_folder(os.path.dirname(file))
    try:
        os.close(os.open(file, _APPEND | os.O_EXCL, 0o600))
    except FileExistsError:
        return False
    return True


def _file(session: str) -> str:
    # Two checksums, since importing hashlib would add a tenth to every hook.
    name = ascii(session).encode()
    return os.path.join(
        places.data_folder(), "sessions", f"{zlib.crc32(name):08x}{zlib.crc32(name[::-1]):08x}"
    )


def _read(session: str) -> Memory:
    try:
        with open(_file(session), "rb") as stream:
            lines = quick_json.loads(f"[{b','.join(stream).decode()}]")
        return Memory(session, [(key, value) for key, value in lines])
    except (OSError, ValueError, TypeError):
        return Memory(session)


def _append(file: str, entries: list[tuple[str, Any]]) -> None:
    if entries:
        places.make_private_folder(os.path.dirname(file))
        with open(os.open(file, _APPEND, 0o600), "wb") as stream:
            stream.write("".join(quick_json.dumps(entry) + "\n" for entry in entries).encode())


def _replace(file: str, entries: list[tuple[str, Any]]) -> None:
    scratch = f"{file}.{os.getpid()}"
    try:
        _append(scratch, entries)
        os.replace(scratch, file)
    except OSError:  # Also when there is nothing to write. No memory is better than a stale one.
        os.remove(file)


def _remove_abandoned(folder: str) -> None:
    for entry in os.scandir(folder):
        if time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
            os.remove(entry)
