import os

import pytest

from tests.nvim.editor import Editor
from tests.support import git

# The Neovims to test in, separated as in PATH. Read before each test's environment is emptied.
PROGRAMS = os.environ.get("HUTCH_TEST_NVIM", "nvim").split(os.pathsep)


@pytest.fixture
def root(root):
    """A repository, so that files in its folders belong to one workspace."""
    git(root, "init")
    return root


@pytest.fixture(params=PROGRAMS, ids=[f"nvim{index}" for index in range(len(PROGRAMS))])
def start(request, root):
    """Starts Neovim on some files. No editor may have shown an error by the end of the test."""
    editors = []

    def start(*files, folder=root, **options):
        editors.append(Editor(request.param, folder, *files, **options))
        return editors[-1]

    yield start
    try:
        assert [error for editor in editors for error in editor.errors()] == []
    finally:
        for editor in editors:
            editor.close()
