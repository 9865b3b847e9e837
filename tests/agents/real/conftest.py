import pytest

from tests.agents.real.rig import LINES, Network
from tests.support import git, write


@pytest.fixture
def agent(request, root, resident, tmp_path):
    """Each that `run_by` names, in a repository with one file."""
    write(root, {"a.txt": LINES})
    git(root, "init")
    network = Network(tmp_path)
    yield request.param(network, root)
    network.close()
