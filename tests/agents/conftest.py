import os
import signal
from contextlib import suppress

import pytest

from hutch_ls.link.client import residents
from tests.support import eventually


@pytest.fixture
def resident(root, monkeypatch):
    """Lets hooks start a resident, as they do for users. Gives a function that waits for its process id."""
    monkeypatch.delenv("HUTCH_RESIDENT")
    yield lambda: eventually(lambda: residents(root))[0]["pid"]
    for found in residents(root):
        with suppress(ProcessLookupError):
            os.kill(found["pid"], getattr(signal, "SIGKILL", signal.SIGTERM))
