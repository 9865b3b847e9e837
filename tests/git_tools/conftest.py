"""These tests need git 2.47 or later, git-lfs, git-filter-repo and jj on PATH. `.ci/git` installs them."""

import pytest

from tests.history.conftest import Project


@pytest.fixture
def project(root):
    project = Project(root, watch=False)
    yield project
    project.hutch.close()
