import json
from dataclasses import dataclass

import pytest

from hutch_ls.cli import main
from hutch_ls.worktree.root import find_root
from tests.cli.terminal import Terminal
from tests.support import write


@dataclass
class Answer:
    status: int
    data: bytes
    err: str

    @property
    def out(self):
        return self.data.decode()


class Hutch:
    """The command line, run in this process with no terminal."""

    def __init__(self, root, capture):
        self.root = root
        self._capture = capture

    def __call__(self, *words, status=0):
        self._capture.readouterr()
        found = main([str(word) for word in words])
        out, err = self._capture.readouterr()
        answer = Answer(found, out, err.decode())
        assert answer.status == status, answer
        return answer

    def json(self, *words, status=0):
        return json.loads(self(*words, "--json", status=status).data)

    def turn(self, files, prompt="", session="cli"):
        self("turn", "begin", "--session", session, "--prompt", prompt)
        write(self.root, files)
        self("turn", "end", "--session", session)


@pytest.fixture(autouse=True)
def _confined(env, root):
    """These tests restore files, so none may run where its workspace would be a folder further up."""
    assert find_root(str(root)) == str(root)


@pytest.fixture
def hutch(root, monkeypatch, capfdbinary):
    monkeypatch.chdir(root)
    return Hutch(root, capfdbinary)


@pytest.fixture
def terminal(root):
    """Starts `hutch` on a terminal of its own."""
    started = []

    def start(*words, **options):
        started.append(Terminal(["hutch", *map(str, words)], root, **options))
        return started[-1]

    yield start
    for one in started:
        one.close()
