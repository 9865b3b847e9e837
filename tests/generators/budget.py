"""How long the property tests run, and where.

By default they are quick, and try the same cases every time. `HUTCH_LONG_RUN=50` tries 50 times as many,
from a fresh seed or from the one given with `--hypothesis-seed`.
"""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from hypothesis import HealthCheck, Phase, settings

from hutch_ls.worktree.root import find_root

_LONG_RUN = int(os.environ.get("HUTCH_LONG_RUN", "0"))


def examples(count, **more):
    return settings(
        max_examples=count * (_LONG_RUN or 1),
        derandomize=not _LONG_RUN,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
        phases=[Phase.explicit, Phase.generate, Phase.shrink],
        **more,
    )


@contextmanager
def scratch_root():
    """An empty project with its own stores. A fixture would be shared by all of a test's examples."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, HUTCH_HOME=f"{folder}/hutch"):
        root = Path(folder).resolve() / "project"
        root.mkdir()
        assert find_root(str(root)) == str(root), "the temporary folder lies in another workspace"
        yield root
