"""Windows' back end: `ReadDirectoryChangesW` on the root, for the whole tree.

One read is always waiting, and between reads the system keeps events in a buffer of the same size. A read
ends at a completion port, since otherwise it would be cancelled with the thread that began it.
"""

import sys

assert sys.platform == "win32"

import _overlapped
import _winapi
import ctypes
import re
import struct
from collections.abc import Iterator
from ctypes import wintypes

from hutch_ls.worktree.watch.sieve import Report, Sieve

BUFFER_BYTES = 1 << 20
_LIST_DIRECTORY, _SHARE_ALL, _BACKUP_SEMANTICS = 0x1, 0x7, 0x02000000
_NAMES_ATTRIBUTES_SIZES_TIMES_AND_RIGHTS = 0x1 | 0x2 | 0x4 | 0x8 | 0x10 | 0x40 | 0x100
_MODIFIED = 3
_OVERFLOW = 1022
_SHORT_NAME = re.compile(r"(^|/)(?=[^/.]{3,8}(\.[^/.]{1,3})?(/|$))[^/.]+~\d+(\.|/|$)")


class _Overlapped(ctypes.Structure):
    _fields_ = (("unused", ctypes.c_void_p * 2), ("offset", ctypes.c_uint64), ("event", wintypes.HANDLE))


_kernel = ctypes.WinDLL("kernel32", use_last_error=True)


class DirectoryChanges:
    def __init__(self, root: str) -> None:
        self._is_reading = False
        self._handles: list[int] = []
        self._sieve = Sieve(root)
        self._buffer = (wintypes.DWORD * (BUFFER_BYTES // 4))()
        self._overlapped = _Overlapped()
        flags = _BACKUP_SEMANTICS | _winapi.FILE_FLAG_OVERLAPPED
        self._folder = _winapi.CreateFile(
            root, _LIST_DIRECTORY, _SHARE_ALL, 0, _winapi.OPEN_EXISTING, flags, 0
        )
        self._handles.append(self._folder)
        self._port = _overlapped.CreateIoCompletionPort(self._folder, 0, 0, 0)
        self._handles.append(self._port)
        self._begin_read()

    def watch(self, folder: str) -> None:
        self._sieve.watch(folder)

    def changes(self) -> set[str] | None:
        reports: set[Report] = set()
        in_doubt = False
        while ended := _overlapped.GetQueuedCompletionStatus(self._port, 0):
            error, size, *_ = ended
            self._is_reading = False
            if error not in (0, _OVERFLOW):
                raise ctypes.WinError(error)
            in_doubt |= bool(error or not size)
            reports.update(_reports_in(ctypes.string_at(self._buffer, size)))
            self._begin_read()
        # An event may give a name's old 8.3 form, and after a deletion nothing can say what that stood for.
        if in_doubt or any("~" in path and _SHORT_NAME.search(path) for path, _ in reports):
            return None
        return self._sieve.changes(reports)

    def close(self) -> None:
        if self._is_reading:  # The system writes to the buffer until the read has ended.
            _kernel.CancelIoEx(wintypes.HANDLE(self._folder), None)
            _overlapped.GetQueuedCompletionStatus(self._port, _winapi.INFINITE)
            self._is_reading = False
        while self._handles:
            _winapi.CloseHandle(self._handles.pop())

    __del__ = close

    def _begin_read(self) -> None:
        if not _kernel.ReadDirectoryChangesW(
            wintypes.HANDLE(self._folder),
            *(self._buffer, ctypes.sizeof(self._buffer)),
            True,
            _NAMES_ATTRIBUTES_SIZES_TIMES_AND_RIGHTS,
            *(None, ctypes.byref(self._overlapped), None),
        ):
            raise ctypes.WinError(ctypes.get_last_error())
        self._is_reading = True


def _reports_in(records: bytes) -> Iterator[Report]:
    at = 0
    while records:
        step, action, size = struct.unpack_from("III", records, at)
        name = records[at + 12 : at + 12 + size].decode("utf-16-le", "surrogatepass")
        path = name.replace("\\", "/").partition(":")[0]  # `a:b` is a stream of `a`.
        yield Report(path, action != _MODIFIED)
        if not step:
            return
        at += step
