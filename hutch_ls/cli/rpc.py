"""The least that an agent needs to speak to the language server: JSON-RPC over its pipes."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO, Any

from hutch_ls.model.errors import HutchError

# The server of this very installation; -P keeps the current folder off its import path.
_SERVER = [sys.executable, "-P", "-c", "from hutch_ls.server import main; main()"]
_EXIT_SECONDS = 10


class Connection:
    def __init__(self, requests: IO[bytes], answers: IO[bytes]) -> None:
        self._requests = requests
        self._answers = answers
        self._ids = count(1)

    def request(self, method: str, params: object = None) -> Any:
        number = next(self._ids)
        self._send({"id": number, "method": method, "params": params})
        while True:
            message = self._receive()
            if "method" not in message:
                break
            if "id" in message:
                self._send({"id": message["id"], "result": None})
        if "error" in message:
            raise HutchError("server", f"The language server refused {method}: {message['error']['message']}")
        return message["result"]

    def notify(self, method: str, params: object = None) -> None:
        self._send({"method": method, "params": params})

    def execute(self, command: str, **options: object) -> Any:
        return self.request("workspace/executeCommand", {"command": command, "arguments": [options]})

    def _send(self, message: dict[str, object]) -> None:
        if message.get("params", {}) is None:
            del message["params"]
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        # If the server has gone, the next read says so.
        with suppress(BrokenPipeError):
            self._requests.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self._requests.flush()

    def _receive(self) -> Any:
        length = 0
        while header := self._answers.readline().strip():
            name, _, value = header.partition(b":")
            if name.lower() == b"content-length":
                length = int(value)
        if not length:
            raise HutchError("server", "The language server stopped.", "Run `hutch-ls` to see why.")
        return json.loads(self._answers.read(length))


@contextmanager
def language_server(root: Path) -> Iterator[Connection]:
    """A new server, initialised on `root`."""
    server = subprocess.Popen(_SERVER, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert server.stdin and server.stdout
    try:
        connection = Connection(server.stdin, server.stdout)
        folders = [{"uri": root.as_uri(), "name": root.name}]
        connection.request("initialize", {"processId": None, "capabilities": {}, "workspaceFolders": folders})
        connection.notify("initialized", {})
        yield connection
        connection.request("shutdown")
        connection.notify("exit")
        server.communicate(timeout=_EXIT_SECONDS)
    finally:
        server.kill()
        server.communicate()
