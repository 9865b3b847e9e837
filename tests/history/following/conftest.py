import pytest

from tests.history.conftest import Project


@pytest.fixture
def project(root):
    """Following reads history, and so does not depend on how changes were found."""
    project = Project(root, watch=False)
    yield project
    project.hutch.close()
