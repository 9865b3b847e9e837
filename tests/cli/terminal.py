"""A program on a pseudo-terminal, typed at as a person would."""

import os
import re
import select
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.support import eventually

# Makes the terminal the controlling one, so that Ctrl-C reaches the program.
_LOGIN = "import os, sys; os.login_tty(0); os.execvp(sys.argv[1], sys.argv[1:])"


class Terminal:
    def __init__(self, command, folder, rows=50, columns=100, **variables):
        termios = pytest.importorskip("termios", reason="Windows has no pseudo-terminals of this kind")
        self._master, slave = os.openpty()
        termios.tcsetwinsize(slave, (rows, columns))
        environment = {**os.environ, "TERM": "xterm-256color", **variables}
        login = [sys.executable, "-S", "-c", _LOGIN, *command]
        self.process = subprocess.Popen(login, cwd=folder, stdin=slave, env=environment)
        os.close(slave)
        self._data = b""
        self._seen = 0

    def _read(self):
        while select.select([self._master], [], [], 0)[0]:
            try:
                more = os.read(self._master, 65536)
            except OSError:
                break
            if not more:
                break
            self._data += more

    @property
    def raw(self):
        self._read()
        return self._data.decode(errors="replace")

    @property
    def text(self):
        return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|\r", "", self.raw)

    def expect(self, wanted):
        """Waits for new output that holds `wanted`, and returns it up to there."""
        eventually(lambda: wanted in self.text[self._seen :] or self.process.poll() is not None)
        new = self.text[self._seen :]
        assert wanted in new
        end = new.index(wanted) + len(wanted)
        self._seen += end
        return new[:end]

    def type(self, keys):
        os.write(self._master, keys.encode())

    def answer(self, question, reply):
        shown = self.expect(question)
        self.type(reply + "\n")
        return shown

    def wait(self, pressing=""):
        """The exit status. Output is read meanwhile, so that the program never blocks on it."""

        def ended():
            with suppress(OSError):
                self.type(pressing)
            self._read()
            return self.process.poll() is not None

        eventually(ended)
        return self.process.returncode

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._master)
