"""The back end that asks Watchman, which macOS needs.

Before it answers, Watchman makes a file of its own in the project and waits to hear of that. This is a
barrier where events keep their order.
"""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pywatchman

from hutch_ls.worktree.programs import find_program
from hutch_ls.worktree.rules.ignore import VERSION_CONTROL
from hutch_ls.worktree.watch.sieve import Report, Sieve

SECONDS = 4.0
"""Leaves a hook time for the scan."""


class Watchman:
    def __init__(self, root: str) -> None:
        self._root = root
        self._sieve = Sieve(root)
        self._client = pywatchman.client(
            _socket_file(), timeout=SECONDS, transport="local", sendEncoding="bser", recvEncoding="bser"
        )
        self._clock = "c:0:0"
        self._warning = ""
        self._unwatched: set[str] = set()
        try:
            # `watch-project` could take a far larger folder above the root.
            self._ask("watch")
            self.changes()
        except OSError:
            self.close()
            raise

    def watch(self, folder: str) -> None:
        self._sieve.watch(folder)

    def changes(self) -> set[str] | None:
        query = {
            "since": self._clock,
            "fields": ["name", "exists", "new"],
            "empty_on_fresh_instance": True,
            "sync_timeout": int(SECONDS * 1000),
        }
        answer = self._ask("query", query)
        self._clock = answer["clock"]
        warning, last_warning = answer.get("warning", ""), self._warning
        self._warning = warning
        # It repeats its last warning for good. Any but that of an overflow means a folder that it cannot see.
        if warning and not warning.startswith("Recrawled"):
            raise OSError(warning)
        if answer["is_fresh_instance"]:
            self._unwatched = set(self._ignored_folders())
            return None
        if warning != last_warning:
            return None
        reports = [Report(file["name"], file["new"] or not file["exists"]) for file in answer["files"]]
        return self._sieve.changes([*reports, *(Report(folder, True) for folder in self._unwatched)])

    def close(self) -> None:
        """The watch stays: others may share it, and Watchman drops an idle one by itself."""
        self._client.close()

    def _ignored_folders(self) -> Iterator[str]:
        """Those that its settings tell it to pass over. Hutch looks at them every time."""
        for settings in (self._ask("get-config")["config"], *_global_settings()):
            for key in ("ignore_dirs", "ignore_vcs"):
                listed = settings.get(key) if isinstance(settings, dict) else None
                for folder in map(str, listed if isinstance(listed, list) else ()):
                    if VERSION_CONTROL.isdisjoint(folder.split("/")):
                        yield os.path.normpath(folder)

    def _ask(self, command: str, *arguments: object) -> Any:
        try:
            return self._client.query(command, os.fsencode(self._root), *arguments)
        except pywatchman.WatchmanError as error:
            raise OSError(f"Watchman: {error.msg}") from error


def _socket_file() -> str:
    """Asking starts the server. The library would wait without end, and run a `watchman` in the project."""
    if file := os.environ.get("WATCHMAN_SOCK"):
        return file
    try:
        command = [find_program("watchman") or "", "--no-pretty", "get-sockname"]
        done = subprocess.run(
            command, cwd="/", stdin=subprocess.DEVNULL, capture_output=True, timeout=SECONDS, check=True
        )
        return str(json.loads(done.stdout)["sockname"])
    except (subprocess.SubprocessError, ValueError, LookupError, TypeError) as error:
        raise OSError("Watchman did not start") from error


def _global_settings() -> Iterator[object]:
    """Watchman tells only a project's own."""
    for file in (os.environ.get("WATCHMAN_CONFIG_FILE", "/etc/watchman.json"), "~/.watchman.json"):
        with suppress(OSError, ValueError), open(os.path.expanduser(file), "rb") as stream:
            yield json.load(stream)
