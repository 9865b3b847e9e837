"""Unix sockets, as a way to reach another process."""

import _socket
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_MAX_ADDRESS_BYTES = 100


class Call(_socket.socket):
    """A caller's end. Importing `socket` for it would add a tenth to every hook."""

    def __enter__(self) -> "Call":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def available() -> bool:
    return hasattr(_socket, "AF_UNIX")


def family() -> int:
    if sys.platform == "win32" or not available():
        raise OSError("this system has no Unix sockets")
    return _socket.AF_UNIX


def with_address(file: str, use: "Callable[[str], None]") -> None:
    """Bind or connect to a socket file, through a passing link to its folder if its path is too long."""
    if len(os.fsencode(file)) <= _MAX_ADDRESS_BYTES:
        use(file)
        return
    folder, name = os.path.split(file)
    link = f"/tmp/hutch-{os.urandom(8).hex()}"
    os.symlink(folder, link)
    try:
        use(os.path.join(link, name))
    finally:
        os.unlink(link)
