"""opencode forks a session through its HTTP server, started here on loopback behind a one-off password."""

import base64
import http.client
import json
import re
import secrets
import tempfile
from collections.abc import Iterable
from contextlib import closing
from typing import Any
from urllib.parse import quote

from hutch_ls.agents.programs import SECONDS, running
from hutch_ls.model.errors import HutchError
from hutch_ls.model.plans import Cut


def fork(cut: Cut, folder: str) -> str | None:
    password = secrets.token_hex(16)
    command = ["opencode", "serve", "--pure", "--hostname", "127.0.0.1", "--port", "0"]
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        running(command, folder, _environment(scratch, password)) as server,
    ):
        port = _port(server.stdout or ())
        session = f"/session/{quote(cut.session, safe='')}"
        messages = [message["info"] for message in _ask(port, password, f"{session}/message")]
        prompts = [message["id"] for message in messages if message["role"] == "user"]
        if cut.anchor["message"] not in prompts:
            raise HutchError("fork-failed", "that prompt is no longer in its session")
        kept = prompts.index(cut.anchor["message"]) + cut.at_end
        if kept == len(prompts):
            return cut.session
        if kept == 0:
            return None
        return str(_ask(port, password, f"{session}/fork", {"messageID": prompts[kept]})["id"])


def _environment(scratch: str, password: str) -> dict[str, str]:
    """The person's sessions and nothing else of theirs.

    With their settings it would start downloads under a lock, which, left behind, stalls its next start for a
    minute.
    """
    return {
        "OPENCODE_SERVER_USERNAME": "hutch",
        "OPENCODE_SERVER_PASSWORD": password,
        "XDG_CONFIG_HOME": scratch,
        "XDG_STATE_HOME": scratch,
        "npm_config_offline": "true",
        **{f"OPENCODE_DISABLE_{name}": "1" for name in ("PROJECT_CONFIG", "MODELS_FETCH", "DEFAULT_PLUGINS")},
    }


def _port(output: Iterable[str]) -> int:
    for line in output:
        if address := re.search(r"http://127\.0\.0\.1:(\d+)", line):
            return int(address[1])
    raise HutchError("fork-failed", "`opencode serve` did not start")


def _ask(port: int, password: str, path: str, body: object = None) -> Any:
    login = base64.b64encode(f"hutch:{password}".encode()).decode()
    headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=SECONDS)) as connection:
        connection.request("POST" if body else "GET", path, json.dumps(body) if body else None, headers)
        answer = connection.getresponse()
        if answer.status != 200:
            raise HutchError("fork-failed", f"opencode answered {answer.status} {answer.reason}")
        return json.load(answer)
