"""Named pipes, which stand in for Unix sockets on Windows.

Pipes share one list of names with every user of the machine. So a pipe admits only its owner, and a caller
checks who that is before it says anything. `multiprocessing.connection` does neither, and has no time-outs.
"""

import sys

assert sys.platform == "win32"

import _thread
import _winapi
import ctypes
import errno
import os
import time
from ctypes import byref, c_void_p, c_wchar_p

_BUFFER_BYTES = 1 << 16
_BUSY_SECONDS = 1.0
_REJECT_REMOTE_CLIENTS = 0x8
_NO_IMPERSONATION = 0x100000 | 0x10000
_TOKEN_QUERY, _TOKEN_USER, _KERNEL_OBJECT, _OWNER = 0x8, 1, 6, 1

_security = ctypes.WinDLL("advapi32", use_last_error=True)
_kernel = ctypes.WinDLL("kernel32", use_last_error=True)


class Call:
    """One end, with as much of a socket's interface as `wire` uses."""

    def __init__(self, handle: int) -> None:
        self.handle = handle
        self._deadline = 0.0

    def settimeout(self, seconds: float, /) -> None:
        self._deadline = time.monotonic() + seconds

    def sendall(self, data: bytes, /) -> None:
        sent = 0
        while sent < len(data):
            sent += self._finish(_winapi.WriteFile(self.handle, data[sent : sent + _BUFFER_BYTES], True)[0])

    def recv(self, size: int, /) -> bytes:
        reading, _ = _winapi.ReadFile(self.handle, min(size, _BUFFER_BYTES), True)
        self._finish(reading)
        return reading.getbuffer() or b""

    def close(self) -> None:
        handle, self.handle = self.handle, 0
        if handle:
            _winapi.CloseHandle(handle)

    def __enter__(self) -> "Call":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _finish(self, transfer: "_winapi.Overlapped") -> int:
        try:
            _winapi.WaitForMultipleObjects([transfer.event], False, _milliseconds_until(self._deadline))
        finally:
            transfer.cancel()  # One that is done stays done.
            size, error = transfer.GetOverlappedResult(True)
        if error:
            raise TimeoutError("timed out")
        return size


class Entrance:
    """Each caller takes the pipe's one free instance, and `accept` makes the next."""

    def __init__(self, file: str) -> None:
        self._address = _address_of(file)
        self._lock = _thread.allocate_lock()
        self._free = self._new_instance(_winapi.FILE_FLAG_FIRST_PIPE_INSTANCE)

    def accept(self) -> Call:
        try:
            with self._lock:
                connecting = _winapi.ConnectNamedPipe(self._free.handle, True)
            _winapi.WaitForMultipleObjects([connecting.event], False, _winapi.INFINITE)
            connecting.GetOverlappedResult(True)
        except OSError as error:
            if error.winerror != _winapi.ERROR_NO_DATA:  # The caller has left its news and gone.
                raise
        with self._lock:
            if not self._free.handle:
                raise OSError(errno.EBADF, "the pipe is closed")
            taken, self._free = self._free, self._new_instance(0)
        return taken

    def close(self) -> None:
        with self._lock:
            self._free.close()

    def _new_instance(self, flags: int) -> Call:
        user, rights = own_user(), _SecurityAttributes(ctypes.sizeof(_SecurityAttributes))
        descriptor = c_void_p()
        parse = _security.ConvertStringSecurityDescriptorToSecurityDescriptorW
        _check(parse(f"O:{user}D:P(A;;GA;;;{user})", 1, byref(descriptor), None))
        rights.descriptor = descriptor
        try:
            handle = _winapi.CreateNamedPipe(
                self._address,
                _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED | flags,
                _REJECT_REMOTE_CLIENTS,
                _winapi.PIPE_UNLIMITED_INSTANCES,
                *(_BUFFER_BYTES, _BUFFER_BYTES),
                0,
                ctypes.addressof(rights),
            )
        finally:
            _kernel.LocalFree(descriptor)
        return Call(handle)


def connect(file: str) -> Call:
    """Pipes have no queue of callers, so this waits a moment for a free instance."""
    address, deadline = _address_of(file), time.monotonic() + _BUSY_SECONDS
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    flags = _winapi.FILE_FLAG_OVERLAPPED | _NO_IMPERSONATION
    while True:
        try:
            pipe = Call(_winapi.CreateFile(address, access, 0, 0, _winapi.OPEN_EXISTING, flags, 0))
            break
        except OSError as error:
            if error.winerror != _winapi.ERROR_PIPE_BUSY or time.monotonic() >= deadline:
                raise
        _winapi.WaitNamedPipe(address, _milliseconds_until(deadline))
    try:
        if _owner_of(pipe) != own_user():
            raise ConnectionRefusedError(errno.ECONNREFUSED, "the pipe is another user's")
    except OSError:
        pipe.close()
        raise
    return pipe


def is_open(pipe: Call) -> bool:
    try:
        _winapi.PeekNamedPipe(pipe.handle)
    except OSError:
        return False
    return True


def own_user() -> str:
    """This process's user, as a security identifier."""
    token, user, size = c_void_p(), (c_void_p * 32)(), ctypes.c_ulong()
    _check(_security.OpenProcessToken(c_void_p(_winapi.GetCurrentProcess()), _TOKEN_QUERY, byref(token)))
    try:
        _check(_security.GetTokenInformation(token, _TOKEN_USER, user, ctypes.sizeof(user), byref(size)))
    finally:
        _kernel.CloseHandle(token)
    return _spelt(c_void_p(user[0]))


class _SecurityAttributes(ctypes.Structure):
    _fields_ = (("size", ctypes.c_ulong), ("descriptor", c_void_p), ("is_inherited", ctypes.c_int))


def _owner_of(pipe: Call) -> str:
    owner, descriptor = c_void_p(), c_void_p()
    parts = (byref(owner), None, None, None, byref(descriptor))
    if error := _security.GetSecurityInfo(c_void_p(pipe.handle), _KERNEL_OBJECT, _OWNER, *parts):
        raise ctypes.WinError(error)
    try:
        return _spelt(owner)
    finally:
        _kernel.LocalFree(descriptor)


def _spelt(identifier: c_void_p) -> str:
    text = c_wchar_p()
    _check(_security.ConvertSidToStringSidW(identifier, byref(text)))
    try:
        return text.value or ""
    finally:
        _kernel.LocalFree(text)


def _check(succeeded: int) -> None:
    if not succeeded:
        raise ctypes.WinError(ctypes.get_last_error())


def _address_of(file: str) -> str:
    return "\\\\.\\pipe\\hutch-" + os.path.basename(file)


def _milliseconds_until(deadline: float) -> int:
    return min(max(round((deadline - time.monotonic()) * 1000), 1), 2**31)
