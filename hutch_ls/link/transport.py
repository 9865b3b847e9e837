"""How one process reaches another: by a Unix socket, or on Windows by a named pipe of the same name."""

import _socket
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_MAX_ADDRESS_BYTES = 100


def available() -> bool:
    return sys.platform == "win32" or hasattr(_socket, "AF_UNIX")


if sys.platform == "win32":
    from hutch_ls.link.pipes import Call, Entrance, connect, is_open
else:

    class Call(_socket.socket):
        """One end. Importing `socket` for it would add a tenth to every hook."""

        def __enter__(self) -> "Call":
            return self

        def __exit__(self, *_: object) -> None:
            self.close()

    class Entrance:
        """Where a listener takes calls, from its own user alone."""

        def __init__(self, file: str) -> None:
            import socket

            self._socket = socket.socket(socket.AF_UNIX)
            try:
                _with_address(file, self._socket.bind)
                os.chmod(file, 0o600)
                self._socket.listen(128)
            except OSError:
                self._socket.close()
                raise

        def accept(self) -> Call:
            return Call(fileno=self._socket.accept()[0].detach())

        def close(self) -> None:
            """Also ends a wait in `accept`."""
            try:  # noqa: SIM105 (contextlib would be one more import for every hook)
                self._socket.shutdown(_socket.SHUT_RDWR)
            except OSError:
                pass
            self._socket.close()

    def connect(file: str) -> Call:
        """Raises `FileNotFoundError` or `ConnectionRefusedError` if nobody listens."""
        connection = Call(_socket.AF_UNIX)
        try:
            connection.setblocking(False)
            _with_address(file, connection.connect)
        except OSError:
            connection.close()
            raise
        return connection

    def is_open(connection: Call) -> bool:
        """A caller sends nothing after its request, so all there can be to read is the end."""
        try:
            connection.setblocking(False)
            return bool(connection.recv(1, _socket.MSG_PEEK))
        except OSError as error:
            return isinstance(error, BlockingIOError)


__all__ = ["Call", "Entrance", "available", "connect", "is_open"]


def _with_address(file: str, use: "Callable[[str], None]") -> None:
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
