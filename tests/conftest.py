"""Every test gets a scratch home and an environment built from nothing."""

import os
import sys
import tempfile
from pathlib import Path

import pytest

from hutch_ls.worktree.root import find_root
from tests.systems import folds_case, skip_on_use

# The folders that hold Hutch's programs, and the editors and agents under test.
PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
# Programs on Windows do not start without these, and `scripts/wine` names the checkout in the last three.
WINDOWS_NEEDS = ("SYSTEMROOT", "COMSPEC", "PATHEXT", "WINE", "PYTHONPATH", "PYTHONPYCACHEPREFIX")


def pytest_addoption(parser):
    parser.addoption("--folding-disk", help="Put the projects in this folder, whose file system folds case.")


@pytest.fixture
def tmp_path(tmp_path, pytestconfig):
    disk = pytestconfig.getoption("folding_disk")
    if disk:
        tmp_path = Path(tempfile.mkdtemp(dir=disk))
        assert folds_case(tmp_path)
    return tmp_path


@pytest.fixture(autouse=True)
def env(tmp_path_factory, monkeypatch):
    """The whole environment of the test and of whatever it starts."""
    home = tmp_path_factory.mktemp("home")
    scratch = {
        "HOME": str(home),
        "HUTCH_HOME": str(home / "hutch"),
        "HUTCH_RESIDENT": "0",
        "PATH": PATH,
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    if sys.platform == "win32":
        scratch |= {name: value for name, value in os.environ.items() if name.startswith(WINDOWS_NEEDS)}
        scratch |= dict.fromkeys(("USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(home))
        scratch |= dict.fromkeys(("TEMP", "TMP"), str(tmp_path_factory.mktemp("temp")))
    for name in list(os.environ):
        if not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    for name, value in scratch.items():
        monkeypatch.setenv(name, value)
    skip_on_use(monkeypatch)
    return scratch


@pytest.fixture
def root(tmp_path):
    """An empty project folder."""
    folder = tmp_path.resolve() / "project"
    folder.mkdir()
    assert find_root(str(folder)) == str(folder), "a test must never work on an enclosing workspace"
    return folder
