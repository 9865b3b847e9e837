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
    from typing import Any

_KEPT_SECONDS = 7 * 86400
_APPEND = os.O_WRONLY | os.O_CREAT | os.O_APPEND


class Memory:
    def __init__(self, session: str) -> None:
        self._folder = os.path.join(places.data_folder(), "sessions")
        # Two checksums, since importing hashlib would add a tenth to every hook.
        name = ascii(session).encode()
        self._file = os.path.join(self._folder, f"{zlib.crc32(name):08x}{zlib.crc32(name[::-1]):08x}")
        self._entries: list[tuple[str, Any]] = []
        try:
            with open(self._file, "rb") as stream:
                lines = (quick_json.loads(line.decode()) for line in stream)
                self._entries = [(key, value) for key, value in lines]
        except (OSError, ValueError, TypeError):
            return

    def all(self, key: str) -> list[Any]:
        return [value for name, value in self._entries if name == key]

    def last(self, key: str) -> Any:
        return [None, *self.all(key)][-1]

    def add(self, key: str, value: object) -> None:
        self._entries.append((key, value))
        try:
            self._write(self._file, [(key, value)])
        except OSError:
            return

    def replace(self, entries: list[tuple[str, Any]]) -> None:
        if not self._entries:
            self._remove_abandoned()
        self._entries = entries
        scratch = f"{self._file}.{os.getpid()}"
        try:
            self._write(scratch, entries)
            os.replace(scratch, self._file)
        except OSError:
            self.forget()

    def forget(self) -> None:
        try:
            os.remove(self._file)
        except OSError:
            return

    def _write(self, file: str, entries: list[tuple[str, Any]]) -> None:
        places.make_private_folder(self._folder)
        with open(os.open(file, _APPEND, 0o600), "wb") as stream:
            stream.write("".join(quick_json.dumps(entry) + "\n" for entry in entries).encode())

    def _remove_abandoned(self) -> None:
        try:
            for entry in os.scandir(self._folder):
                if time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                    os.remove(entry)
        except OSError:
            return
