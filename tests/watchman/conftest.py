"""Every test here uses a Watchman server of its own, and never the user's."""

import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
import pywatchman

from hutch_ls.worktree.watch import watchman
from tests.generators.backends import Backend, Inotify
from tests.support import eventually, stopped


class Server(Backend):
    def __init__(self, folder, env):
        self.folder, self.socket, self._env = folder, str(folder / "sock"), env
        self._lapses = 0
        self.command = [shutil.which("watchman"), f"--sockname={self.socket}", "--no-save-state"]
        self.command += [f"--{kind}file={folder / kind}" for kind in ("log", "pid", "state")]

    def start(self):
        self.process = subprocess.Popen([*self.command, "--foreground"], env=self._env, cwd=self.folder)
        eventually(self.is_listening)

    def stop(self):
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()

    def is_listening(self):
        with suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
            connection.connect(self.socket)
            return True
        return False

    def ask(self, *request):
        with pywatchman.client(self.socket, timeout=60) as client:
            return client.query(*request)

    def overflow(self, root, meanwhile):
        with stopped(self.process.pid):
            eventually(self.is_stopped)
            Inotify().overflow(root, meanwhile)

    def restart(self, pair, meanwhile):
        self.stop()
        meanwhile()
        self.start()

    def has_just_lost_track(self):
        """It crawls anew if an event comes from a folder that it is only beginning to watch."""
        before, self._lapses = self._lapses, (self.folder / "log").read_bytes().count(b"dir missing from")
        return self._lapses > before

    def is_stopped(self):
        threads = Path(f"/proc/{self.process.pid}/task").iterdir()
        with suppress(OSError):
            return all((thread / "stat").read_text().rpartition(") ")[2][0] == "T" for thread in threads)
        return False


@pytest.fixture(autouse=True)
def backend(env, monkeypatch):
    assert shutil.which("watchman"), "run .ci/watchman"
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as folder:
        env |= {"HUTCH_WATCHER": "watchman", "WATCHMAN_CONFIG_FILE": f"{folder}/config", "TMPDIR": folder}
        server = Server(Path(folder), {**env, "USER": "hutch"})
        env["WATCHMAN_SOCK"] = server.socket
        for name in ("HUTCH_WATCHER", "WATCHMAN_CONFIG_FILE", "WATCHMAN_SOCK"):
            monkeypatch.setenv(name, env[name])
        monkeypatch.setattr(watchman, "SECONDS", 60)
        server.start()
        try:
            yield server
        finally:
            server.stop()
