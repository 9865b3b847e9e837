"""Death or an error at each step of moving a history, and of making a removed root again."""

import errno
import shutil

import pytest

from hutch_ls import Workspace
from tests.reliability.rig.images import image_of
from tests.reliability.rig.subject import DIE, GO, Call
from tests.support import write


def moved(old):
    return old.rename(old.with_name("moved")), Call("save", ("after",))


def removed(old):
    shutil.rmtree(old)
    return old, Call("undo")


def attached(old):
    shutil.rmtree(old)
    write(new := old.with_name("new"), {"a": "unrelated"})
    Call("save", ("displaced",)).on(new)
    return new, Call("workspaces", options={"attach": str(old)})


@pytest.mark.parametrize("fault", [DIE, errno.ENOSPC])
@pytest.mark.parametrize("change", [moved, removed, attached])
def test_the_history_is_reached_after_a_fault_at_each_step(subject, base, monkeypatch, change, fault):
    def stage(number):
        monkeypatch.setenv("HUTCH_HOME", str(base / str(number) / "home"))
        write(old := base / str(number) / "project", {"a": "1", "src/b": "2"})
        Call("save", ("start",)).on(old)
        return image_of(old), *change(old)

    _, root, call = stage("whole")
    # The database's own steps are those of any operation.
    steps = [step for step in subject.run(base, root, call).steps if "history.db" not in step.path]
    assert any("home.json" in step.path for step in steps)
    for at in steps:
        files, root, call = stage(at.number)
        subject.run(base, root, call, lambda step, at=at: fault if step.number == at.number else GO)
        with Workspace(root) as workspace:
            kept = {name: each for each in workspace.workspaces().workspaces for name in each.checkpoints}
            if change is attached:
                assert kept.keys() == {"start", "displaced"}
                if not kept["start"].exists:
                    workspace.workspaces(attach=kept["start"].id)
            workspace.restore("start")
            assert image_of(root) == files, at
