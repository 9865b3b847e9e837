"""When inotify runs out of room, a checkpoint falls back to the scan and misses nothing."""

import subprocess
import sys
from pathlib import Path

import pytest

from hutch_ls import Workspace
from tests.generators.snapshots import counting_scans, on_disk, snapshot
from tests.support import write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has a watcher.")


def scans_to_catch_up(workspace, name):
    with counting_scans() as scans:
        workspace.save(name)
    assert snapshot(workspace) == on_disk(workspace.root)
    return scans.call_count


def test_a_queue_overflow_costs_one_scan_and_no_change(root):
    write(root, {"one": "", "two": "", "quiet/old": "old"})
    with Workspace(root, watch=True) as workspace:
        workspace.init()
        assert scans_to_catch_up(workspace, "warm") == 0
        # The kernel folds repeats of one event, so two files take turns.
        for number in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) + 1):
            (root / ("one", "two")[number % 2]).chmod(0o644)
        write(root, {"quiet/old": "changed", "unheard/deep/new": "new"})
        assert scans_to_catch_up(workspace, "overflowed") == 1
        write(root, {"unheard/deep/new": "changed"})
        assert scans_to_catch_up(workspace, "watching again") == 0


def work_within_limit(root, limit, value, folders_at_first, watches_at_first):
    """Runs in a user namespace of its own, whose limits bind nothing else."""
    Path("/proc/sys/user", limit).write_text(str(value))
    write(Path(root), {f"{number}/file": "first" for number in range(folders_at_first)})
    with Workspace(root, watch=True) as workspace:
        workspace.init()
        assert scans_to_catch_up(workspace, "first") == (0 if watches_at_first else 1)
        write(workspace.root, {f"{number}/file": "second" for number in range(20)})
        scans_to_catch_up(workspace, "second")
        write(workspace.root, {f"{number}/file": "third" for number in range(20)})
        assert scans_to_catch_up(workspace, "third") == 1


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(("max_inotify_watches", 8, 20, False), id="too few watches from the start"),
        pytest.param(("max_inotify_watches", 8, 2, True), id="watches run out later"),
        pytest.param(("max_inotify_instances", 0, 2, False), id="no instance left"),
    ],
)
def test_exhausted_inotify_falls_back_to_the_scan(root, case, pytestconfig):
    program = f"from tests.reliability.test_watch_limits import *; work_within_limit(*{(str(root), *case)!r})"
    command = ["unshare", "--user", "--map-root-user", sys.executable, "-c", program]
    done = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
