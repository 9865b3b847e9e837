"""`pytest tests/reliability --long` runs every sweep in full, and the long load and soak tests."""

import shutil
import tempfile
import zlib
from collections import Counter
from pathlib import Path

import pytest

from hutch_ls.worktree.root import find_root

pytest.register_assert_rewrite("tests.reliability.rig.scenarios")

from tests.reliability.rig.subject import Subject  # noqa: E402

_COUNTS = Counter()


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="run the reliability tests at full length")


def pytest_terminal_summary(terminalreporter):
    for what, count in sorted(_COUNTS.items()):
        terminalreporter.line(f"{count:>10,} {what}")


@pytest.fixture(scope="session")
def long(request):
    return request.config.getoption("--long", False)


@pytest.fixture
def some(request, long):
    """Takes about `count` of the items, evenly spread, and other ones in each test; all in a long run."""

    def some(items, count):
        stride = 1 if long else max(1, len(items) // count)
        return items[zlib.crc32(request.node.name.encode()) % stride :: stride]

    return some


@pytest.fixture
def counts():
    """What the tests tried, printed at the end."""
    return _COUNTS


@pytest.fixture(scope="session")
def subject(tmp_path_factory):
    subject = Subject(tmp_path_factory.mktemp("shim"))
    yield subject
    subject.close()


@pytest.fixture
def root(base, env, monkeypatch):
    env["HUTCH_HOME"] = str(base / "hutch")
    monkeypatch.setenv("HUTCH_HOME", env["HUTCH_HOME"])
    (base / "project").mkdir()
    return base / "project"


@pytest.fixture
def base():
    """A scratch folder in memory, where thousands of syncs cost nothing, and that other users can reach."""
    folder = Path(tempfile.mkdtemp(prefix="hutch-test-", dir="/dev/shm")).resolve()
    folder.chmod(0o755)
    assert find_root(str(folder)) == str(folder), "restores here would reach a folder above"
    yield folder
    shutil.rmtree(folder)
