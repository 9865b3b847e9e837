"""The body of test_full_disk.py. It mounts file systems, so it runs in a mount namespace of its own."""

import errno
import os
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

from hutch_ls import HutchError, Workspace
from tests.reliability.rig.images import image_of
from tests.reliability.rig.scenarios import Stage
from tests.support import write

PAGE = 4096
SIZE = 4 << 20


def mount(folder):
    folder.mkdir(parents=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={SIZE}", "tmpfs", folder], check=True)


def fill(disk, pages_left):
    """Returns the open file that takes up the room. It has no name, so no snapshot sees it."""
    filler = os.open(disk, os.O_TMPFILE | os.O_WRONLY)
    size = os.write(filler, bytes(SIZE))
    try:
        os.write(filler, b"\0")
    except OSError as error:
        assert error.errno == errno.ENOSPC
        os.ftruncate(filler, max(0, size - pages_left * PAGE))
        return filler
    raise AssertionError("the disk is not full")


def refusal(attempt, filler):
    try:
        attempt()
    except HutchError as error:
        assert error.kind == "disk-full", error.to_json()
        return error
    finally:
        os.close(filler)


def sweep(base, name, full, stride):
    """Leaves ever more room, until the call goes through."""
    mount(base / full)
    stage = Stage(base, name)
    for refused, pages in enumerate(range(0, SIZE // PAGE, stride)):
        stage.reset()
        error = refusal(lambda: stage.call.on(stage.root), fill(base / full, pages))
        stage.verify(acknowledged=error is None)
        if error is None:
            assert refused
            return refused
    raise AssertionError("it never went through")


def outlive(base, stride):
    """A process with a watcher and an open store, as an editor's server is, misses nothing afterwards."""
    mount(base / "home")
    os.environ["HUTCH_HOME"] = str(base / "home" / "hutch")
    (root := base / "project").mkdir()
    with Workspace(root, watch=True) as workspace:
        for refused, pages in enumerate(range(0, SIZE // PAGE, stride)):
            old = image_of(root)
            turn = workspace.begin_turn().turn
            workspace.prune()  # Empties the log, so that the next commit needs new room.
            write(root, {f"{pages}/data": random.Random(pages).randbytes(20_000)})
            error = refusal(workspace.end_turn, fill(base / "home", pages))
            workspace.end_turn()
            assert f"{pages}/data" in [file.path for file in workspace.show(turn).files]
            assert workspace.undo().outcome == "applied"
            assert image_of(root) == old
            if error is None:
                assert refused and workspace.check(full=True).ok
                return refused
    raise AssertionError("it never went through")


def main(base, stride):
    refusals = Counter()
    for name, full in [
        ("first-checkpoint", "home"),
        ("turn-end", "home"),
        ("prune", "home"),
        ("rewind", ""),
        ("rewind", "project"),
    ]:
        refusals[name] += sweep(base / f"{name}-{full}", name, full, 1 if full == "project" else stride)
    print(refusals.total() + outlive(base / "outlive", stride))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
