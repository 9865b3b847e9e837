"""Real `SIGKILL`, at moments that no call to the system marks."""

import multiprocessing
import random
import subprocess
import time

from hutch_ls import Workspace
from tests.agents.hooks import hutch
from tests.reliability.rig.images import image_of
from tests.reliability.rig.scenarios import SCENARIOS, Stage
from tests.support import git, tree, write

FORK = multiprocessing.get_context("fork")


def run_and_kill(stage, seconds):
    """Returns whether the call was acknowledged, and how long it ran."""
    begun, done = FORK.RawValue("d"), FORK.RawValue("d")

    def work():
        begun.value = time.monotonic()
        stage.call.on(stage.root)
        done.value = time.monotonic()

    stage.reset()
    process = FORK.Process(target=work)
    process.start()
    process.join(seconds)
    process.kill()
    process.join()
    assert process.exitcode in (0, -9)
    return bool(done.value), done.value - begun.value


def test_at_random_moments(base, long, counts):
    chance, interrupted = random.Random(7), 0
    for name in SCENARIOS if long else ("first-checkpoint", "turn-end", "rewind", "prune"):
        (base / name).mkdir()
        stage = Stage(base / name, name)
        _, seconds = run_and_kill(stage, 60)
        for _ in range(50 if long else 5):
            acknowledged, _ = run_and_kill(stage, chance.uniform(0, seconds))
            stage.verify(acknowledged)
            interrupted += not acknowledged
    assert interrupted
    counts["operations cut short by SIGKILL"] += interrupted


def test_the_command_line_killed_halfway_through_a_rewind(root):
    paths = [f"file{number:03}" for number in range(400)]
    write(root, dict.fromkeys(paths, "old\n"))
    git(root, "init")
    git(root, "add", paths[0])
    old, repository = image_of(root), tree(root / ".git")
    with Workspace(root) as workspace, workspace.turn():
        write(root, dict.fromkeys(paths, "agent\n"))
    with subprocess.Popen(["hutch", "rewind", "1"], cwd=root, stdin=subprocess.DEVNULL) as process:
        while (root / paths[0]).read_text() != "old\n":
            assert process.poll() is None
            time.sleep(0.001)
        process.kill()
    assert {(root / path).read_text() for path in paths} == {"old\n", "agent\n"}
    assert tree(root / ".git") == repository
    assert hutch(root, "status")["pendingRestore"] == "r1"
    assert hutch(root, "recover")["outcome"] == "applied"
    assert image_of(root) == old
