"""What differs between Linux, macOS and Windows, for files and processes."""

import ctypes
import errno
import os
import struct
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from operator import methodcaller

if sys.platform == "win32":
    import _winapi
else:
    import fcntl
    import resource

    _FULL_SYNC = getattr(fcntl, "F_FULLFSYNC", None)

_BINARY = getattr(os, "O_BINARY", 0)
# A pipe swapped in for a file must not hang the read, nor a link be followed.
READ_FLAGS = os.O_RDONLY | _BINARY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
CREATE_FLAGS = os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY
REWRITE_FLAGS = READ_FLAGS | os.O_WRONLY
BIRTH_IS_INHERITED = sys.platform != "linux"
"""Whether a file that is written anew can take on the birth time of the one before it."""
_DELETE, _SHARE_ALL, _SHARING_VIOLATION = 0x10000, 7, 32
_FS_IOC_GETVERSION = 0x80087601
_AT_FDCWD, _AT_SYMLINK_NOFOLLOW, _STATX_BTIME = -100, 0x100, 0x800


def list_folder(folder: str) -> dict[str, os.stat_result]:
    """The `lstat` of each entry, leaving out those that vanish meanwhile."""
    if sys.platform == "win32":
        return _list(folder, lambda entry: status_at(entry.path))  # Listings there lack inodes.
    # Through a descriptor, each `lstat` resolves one name instead of a whole path.
    descriptor = os.open(folder, READ_FLAGS | os.O_DIRECTORY)
    try:
        return _list(descriptor, methodcaller("stat", follow_symlinks=False))
    finally:
        os.close(descriptor)


def _list(
    folder: str | int, status_of: Callable[[os.DirEntry[str]], os.stat_result]
) -> dict[str, os.stat_result]:
    listing = {}
    with os.scandir(folder) as entries:
        for entry in entries:
            try:
                listing[entry.name] = status_of(entry)
            except FileNotFoundError:
                continue
    return listing


def has_reserved_name(file: str) -> bool:
    """Whether Windows opens something else when given this path: a device for `nul`, or `a` for `a.`."""
    if sys.platform == "win32":
        plain = "C:\\" + os.path.basename(file)
        return os.path.abspath(plain) != plain
    return False


def status_at(file: str) -> os.stat_result:
    """The `lstat` of the entry itself, even if its name is reserved."""
    if has_reserved_name(file):
        file = file.replace("/", "\\")
        file = "\\\\?\\" + ("UNC" + file[1:] if file.startswith("\\\\") else file)
    return os.lstat(file)


def is_lock_error(error: OSError) -> bool:
    """Whether another program's lock may be the cause. Windows gives the same error for a lack of rights."""
    return sys.platform == "win32" and error.errno == errno.EACCES


def is_held_open(file: str) -> bool:
    """Whether Windows would refuse to replace the file, because a program has it open."""
    if sys.platform == "win32":
        try:
            _winapi.CloseHandle(_winapi.CreateFile(file, _DELETE, _SHARE_ALL, 0, _winapi.OPEN_EXISTING, 0, 0))
        except OSError as error:
            return error.winerror == _SHARING_VIOLATION
    return False


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def blocks_read() -> int:
    """Grows while this process reads what is not in memory. Always 0 where `read_ahead` does nothing."""
    if sys.platform == "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_inblock
    return 0


def read_ahead(files: Iterable[str]) -> None:
    if sys.platform == "linux":
        for file in files:
            with suppress(OSError):
                descriptor = os.open(file, READ_FLAGS)
                try:
                    os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_WILLNEED)
                finally:
                    os.close(descriptor)


def identity(file: str, status: os.stat_result) -> str:
    """Stays the same when a file is moved. File systems reuse inode numbers, hence the second part."""
    # NTFS counts the reuses of a file's number in its top bits.
    birth = status.st_ino >> 48 if sys.platform == "win32" else getattr(status, "st_birthtime", 0)
    if sys.platform == "linux":
        with suppress(OSError):
            descriptor = os.open(file, READ_FLAGS)
            try:
                birth = struct.unpack("l", fcntl.ioctl(descriptor, _FS_IOC_GETVERSION, bytes(8)))[0]
            finally:
                os.close(descriptor)
    return f"{status.st_ino}:{birth}"


def birth_ns(file: str, status: os.stat_result) -> int:
    """When the file was made, which a move keeps and a copy does not; 0 where that is not known."""
    if sys.platform == "linux":
        found = ctypes.create_string_buffer(256)
        statx = _statx()
        if statx and statx(_AT_FDCWD, os.fsencode(file), _AT_SYMLINK_NOFOLLOW, _STATX_BTIME, found) == 0:
            mask, seconds, nanoseconds = struct.unpack_from("I76xqI", found)
            return int(seconds * 10**9 + nanoseconds) if mask & _STATX_BTIME else 0
    if sys.platform == "win32":
        return getattr(status, "st_birthtime_ns", status.st_ctime_ns)  # Python 3.11 has only the second.
    return int(getattr(status, "st_birthtime", 0) * 10**9)


def changed_ns(status: os.stat_result) -> int:
    """When the entry last changed, as far as the system says. On Windows the ctime is its birth."""
    return max(status.st_ctime_ns, status.st_mtime_ns) if sys.platform == "win32" else status.st_ctime_ns


@cache
def _statx() -> Callable[..., int] | None:
    return getattr(ctypes.CDLL(None), "statx", None)


def is_junction(status: os.stat_result) -> bool:
    """A Windows mount point, which looks like a folder and leads elsewhere."""
    return getattr(status, "st_reparse_tag", 0) == 0xA0000003


def sync_file(descriptor: int) -> None:
    """On macOS a plain `fsync` leaves the data in the drive's cache."""
    if sys.platform != "win32" and _FULL_SYNC:
        try:
            fcntl.fcntl(descriptor, _FULL_SYNC)
            return
        except OSError as error:
            if error.errno not in (errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOTTY, errno.EINVAL):
                raise
    os.fsync(descriptor)


def sync_folder(folder: str) -> None:
    """Make the folder's entries durable. Windows has no such call."""
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            sync_file(descriptor)
        finally:
            os.close(descriptor)


def give_owner(file: str, like: os.stat_result) -> None:
    """So that root, or a member of the group, does not take over a file by restoring it."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(file, like.st_uid, like.st_gid, follow_symlinks=False)


def is_running(pid: int) -> bool:
    if sys.platform == "win32":
        handle = ctypes.windll.kernel32.OpenProcess(0x00100000, False, pid)  # SYNCHRONIZE
        if not handle:
            return False
        running = ctypes.windll.kernel32.WaitForSingleObject(handle, 0) != 0
        ctypes.windll.kernel32.CloseHandle(handle)
        return bool(running)
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    with suppress(OSError), open(f"/proc/{pid}/stat", "rb") as stream:
        return stream.read().rpartition(b") ")[2][:1] != b"Z"
    return True


@contextmanager
def removable(file: str) -> Iterator[None]:
    """Windows neither deletes nor replaces a read-only file. If the block fails, it is read-only again."""
    is_in_the_way = sys.platform == "win32" and os.path.isfile(file) and not os.access(file, os.W_OK)
    if not is_in_the_way or os.path.islink(file):
        yield
        return
    os.chmod(file, 0o600)
    try:
        yield
    except OSError:
        os.chmod(file, 0o400)
        raise
