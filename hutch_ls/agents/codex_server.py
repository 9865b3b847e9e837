"""Requests to `codex app-server`, which speaks JSON-RPC, a message a line."""

import itertools
import json
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from hutch_ls import __version__
from hutch_ls.agents.programs import running
from hutch_ls.model.errors import HutchError

Ask = Callable[[str, Mapping[str, object]], Any]


@contextmanager
def codex_server(folder: str, *options: str, home: str | None = None) -> Iterator[Ask]:
    with running(["codex", *options, "app-server"], folder, {"CODEX_HOME": home} if home else {}) as server:
        assert server.stdin and server.stdout
        requests, answers, numbers = server.stdin, server.stdout, itertools.count(1)

        def ask(method: str, params: Mapping[str, object]) -> Any:
            number = next(numbers)
            print(json.dumps({"id": number, "method": method, "params": params}), file=requests, flush=True)
            for line in answers:
                answer = json.loads(line) if line.startswith("{") else {}
                if answer.get("id") == number and "error" in answer:
                    raise HutchError("agent-failed", f"Codex said: {answer['error'].get('message')}")
                if answer.get("id") == number and "result" in answer:
                    return answer["result"]
            raise HutchError("agent-failed", "`codex app-server` stopped without answering")

        ask("initialize", {"clientInfo": {"name": "hutch", "version": __version__}})
        print(json.dumps({"method": "initialized"}), file=requests, flush=True)
        yield ask
        # It writes out what it holds when its input ends.
        requests.close()
        with suppress(subprocess.TimeoutExpired):
            server.wait(10)
