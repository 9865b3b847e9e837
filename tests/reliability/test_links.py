"""A hard link is written in place, so a death can leave it between its versions."""

import os

import pytest

from hutch_ls import Workspace
from tests.reliability.rig.scenarios import Stage
from tests.reliability.rig.subject import DIE, GO
from tests.support import paths


@pytest.fixture
def torn(subject, base):
    """`linked` has its old bytes back, followed by the rest of the turn's."""
    stage = Stage(base, "undo-links")

    def die_before_truncating(step):
        return DIE if (step.call, step.path) == ("truncate", "project/linked") else GO

    subject.run(base, stage.root, stage.call, die_before_truncating)
    assert (stage.root / "linked").read_bytes() not in (stage.old["linked"][1], stage.new["linked"][1])
    return stage


def test_recover_finishes_a_torn_file(torn):
    torn.verify(acknowledged=False)


def test_an_edit_to_a_torn_file_stays(torn):
    with open(torn.root / "linked", "r+b") as stream:
        stream.write(b"the person's")
    edited = (torn.root / "linked").read_bytes()
    with Workspace(torn.root) as workspace:
        assert paths(workspace.recover().skipped) == ["linked", "linked-too"]
    assert (torn.root / "linked").read_bytes() == edited


def test_a_name_gained_before_recover_keeps_its_bytes(torn):
    os.link(torn.root / "shrunk", backup := torn.base / "backup")
    with Workspace(torn.root) as workspace:
        workspace.recover()
    assert backup.read_bytes() == torn.old["shrunk"][1]
    assert (torn.root / "shrunk").read_bytes() == torn.new["shrunk"][1]
