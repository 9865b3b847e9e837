"""Fails call N of an operation, for every N: see shim.c for the calls, and `Stage.verify` for what must hold.

A short run takes every few N, starting at another one in each test; `--long` takes them all.
"""

import errno
import random
from contextlib import closing, contextmanager

import pytest

from tests.reliability.rig.images import Platter, image_of, lay, scrambled
from tests.reliability.rig.scenarios import SCENARIOS, Stage
from tests.reliability.rig.subject import DIE, GO, Call

NEEDS_SPACE = ("write", "create", "mkdir", "link", "symlink", "rename", "sync")
FAULTS = {
    "process death": lambda step, at: DIE if step.number == at else GO,
    "full disk": lambda step, at: errno.ENOSPC if step.number >= at and step.call in NEEDS_SPACE else GO,
    "one I/O error": lambda step, at: errno.EIO if step.number == at else GO,
    "lasting I/O errors": lambda step, at: errno.EIO if step.number >= at else GO,
}


def unsynced_journal(steps):
    """The journal is written and can be read, but would not outlast a power cut."""
    first = next(step for step in steps if step.path.startswith("project"))
    return [step for step in steps[: first.number] if step.call == "sync"][-1]


def half_written(steps):
    return [step for step in steps if step.call == "rename"][2]


# `recover` is tried on a rewind that died at one of these steps.
DEATHS = {"recover-unsynced": unsynced_journal, "recover-half-written": half_written}
NAMES = [*SCENARIOS, *DEATHS]


def prepare(subject, base, name):
    """The stage, the call to interrupt, and the step at which the stage's own call dies first, if any."""
    if name in SCENARIOS:
        stage = Stage(base, name)
        return stage, stage.call, None
    stage = Stage(base, "rewind")
    death = DEATHS[name](subject.run(base, stage.root, stage.call).steps)
    stage.reset()
    return stage, Call("recover"), death


def without_runs(steps):
    """Of a run of writes to one file, as when SQLite writes its pages, only the first and the last."""
    kinds = [None, *(step[1:] for step in steps), None]
    return [step for step in steps if len(set(kinds[step.number : step.number + 3])) > 1]


@contextmanager
def noting(what):
    try:
        yield
    except Exception as error:
        error.add_note(what)
        raise


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("name", NAMES)
def test_a_fault_at_each_step(subject, base, name, fault, some, long, counts):
    stage, call, death = prepare(subject, base, name)
    if death:
        subject.run(base, stage.root, stage.call, lambda step: DIE if step == death else GO)
        stage.start = image_of(base)
    steps = subject.run(base, stage.root, call).steps
    assert {"write", "sync"} <= {step.call for step in steps if "history.db" in step.path}
    chosen, reached = some(steps if long else without_runs(steps), 5), 0
    for at in chosen:
        stage.reset()
        with noting(f"{fault} at {at}"):
            ending = subject.run(base, stage.root, call, lambda step, at=at: FAULTS[fault](step, at.number))
            if error := (ending.answer or {}).get("error"):
                assert error["kind"] in ("disk-full", "io") and error["hint"], error
            elif ending.acknowledged:
                assert not ending.answer["result"].get("skipped")
            stage.verify(ending.acknowledged)
        # What the stat cache keeps depends on timing, so a run may write a page less than the first.
        reached += len(ending.steps) > at.number
    assert reached >= len(chosen) - 2 > 0
    counts[f"trials of {fault}"] += reached


@pytest.mark.parametrize("name", NAMES)
def test_a_power_cut_at_each_step(subject, base, name, some, counts):
    stage, call, death = prepare(subject, base, name)
    chance = random.Random(name)
    cuts = {
        "all that was not synced is lost": lambda path, synced, now: synced,
        "names are kept, bytes lost": lambda path, synced, now: now if isinstance(now, dict) else synced,
        "the store loses": lambda path, synced, now: synced if path.startswith("home") else now,
        "the workspace loses": lambda path, synced, now: now if path.startswith("home") else synced,
        "chance decides": lambda path, synced, now: scrambled(chance, synced, now),
    }
    outcomes, acknowledged = {}, []

    def cut_now(when):
        platter.look()
        for how, keep in cuts.items():
            # SQLite rebuilds its shared memory file, so states that differ only there are one.
            image = {path: each for path, each in platter.after_cut(keep).items() if path[-4:] != "-shm"}
            outcomes.setdefault((frozenset(image.items()), bool(acknowledged)), f"cut {when}: {how}")

    def watch(step, dies_at=None):
        cut_now(f"before {step}")
        if step == dies_at:
            return DIE
        if step.call == "sync":
            platter.sync(step.path)
        return GO

    def on_answer():
        acknowledged.append(True)

    with closing(Platter(base)) as platter:
        if death:
            subject.run(base, stage.root, stage.call, lambda step: watch(step, death))
            outcomes.clear()
        assert subject.run(base, stage.root, call, watch, on_answer).acknowledged
        cut_now("at the end")
    # The first state after the answer is where a missing sync shows, so a short run always has it.
    at_answer = [outcome for outcome in outcomes if outcome[1]][:1]
    for image, answered in at_answer + some([each for each in outcomes if each not in at_answer], 10):
        lay(base, dict(image))
        with noting(outcomes[image, answered]):
            stage.verify(answered)
        counts["states after a power cut"] += 1
