"""Someone changes the workspace while a restore is under way, or before `recover` finishes it."""

import os
import shutil
import stat

import pytest

from hutch_ls import Workspace
from tests.reliability.rig.images import image_of
from tests.reliability.rig.scenarios import Stage, is_temporary
from tests.reliability.rig.subject import DIE, GO
from tests.support import write

EDIT = b"typed meanwhile\n"


@pytest.fixture
def stage(base):
    return Stage(base, "rewind")


@pytest.fixture
def steps(subject, stage):
    """Those in the workspace, and the one before them, which makes the plan durable."""
    steps = subject.run(stage.base, stage.root, stage.call).steps
    inside = [step for step in steps if step.path.startswith("project")]
    stage.reset()
    return [steps[inside[0].number - 1], *inside]


def die_at(subject, stage, at):
    stage.reset()
    ending = subject.run(
        stage.base, stage.root, stage.call, lambda step: DIE if step.number == at.number else GO
    )
    assert ending.answer is None


def edit_all(stage, spared=None):
    """Writes each file of the plan where that is possible now, and returns their paths."""
    paths = [
        path
        for path, (mode, _) in (stage.old | stage.new).items()
        if stat.S_ISREG(mode) and stage.old.get(path) != stage.new.get(path) and path != spared
    ]
    edited = [path for path in paths if (stage.root / path).parent.is_dir()]
    edited = [path for path in edited if not (stage.root / path).is_dir()]
    write(stage.root, dict.fromkeys(edited, EDIT))
    assert "data.bin" in edited or spared == "data.bin"
    return edited


def assert_kept(stage, edited):
    files = image_of(stage.root)
    assert {path: files.get(path, (0, None))[1] for path in edited} == dict.fromkeys(edited, EDIT)
    assert list(filter(is_temporary, files)) == []
    with Workspace(stage.root) as workspace:
        assert workspace.status().pending_restore is None
        assert workspace.restore("r1").skipped == []
        assert image_of(stage.root) == stage.old
        workspace.redo()
    assert image_of(stage.root) == files


def test_an_edit_between_the_plan_and_any_write_stays(subject, stage, steps, some, counts):
    for at in some(steps, 15):
        stage.reset()
        edited = []

        def edit(step, at=at, edited=edited):
            if step.number == at.number:
                # No system call checks a file and replaces it at once, so this one path is past saving.
                closing = step.call in ("rename", "unlink")
                edited += edit_all(stage, step.path.removeprefix("project/") if closing else None)
            return GO

        result = subject.run(stage.base, stage.root, stage.call, edit).answer["result"]
        named = {each["path"] for each in result["skipped"] + result["files"]}
        assert named >= set(edited)
        assert_kept(stage, edited)
        counts["edits during a restore"] += 1


def test_an_edit_between_any_crash_and_recover_stays_and_is_named(subject, stage, steps, some, counts):
    for at in some(steps, 15):
        die_at(subject, stage, at)
        edited = edit_all(stage)
        with Workspace(stage.root) as workspace:
            assert {skipped.path for skipped in workspace.recover().skipped} >= set(edited)
        assert_kept(stage, edited)
        counts["edits between a crash and recover"] += 1


def test_a_deletion_and_a_folders_mode_stay_too(subject, stage, steps):
    die_at(subject, stage, steps[1])
    (stage.root / "a.txt").unlink()
    (stage.root / "kept").chmod(0o700)
    with Workspace(stage.root) as workspace:
        assert [skipped.path for skipped in workspace.recover().skipped] == ["a.txt", "kept"]
    expected = {path: each for path, each in stage.new.items() if path != "a.txt"}
    assert image_of(stage.root) == expected | {"kept": (stat.S_IFDIR | 0o700, None)}


@pytest.mark.parametrize("stand_in", ["link", "pipe"])
def test_recover_goes_through_nothing_that_took_a_folders_place(subject, stage, steps, stand_in, tmp_path):
    die_at(subject, stage, next(step for step in steps if step.path == "project/old/deep/x"))
    shutil.move(stage.root / "old", tmp_path / "old")
    outside = image_of(tmp_path)
    if stand_in == "link":
        (stage.root / "old").symlink_to(tmp_path / "old")
    else:
        os.mkfifo(stage.root / "old")
    with Workspace(stage.root) as workspace:
        assert [skipped.path for skipped in workspace.recover().skipped] == ["old", "old/deep", "old/deep/x"]
    (stage.root / "old").unlink()
    assert image_of(tmp_path) == outside


def test_the_next_turn_finishes_the_restore_and_does_not_claim_it(subject, stage, steps):
    die_at(subject, stage, steps[len(steps) // 2])
    with Workspace(stage.root) as workspace:
        half = image_of(stage.root)
        assert workspace.status().pending_restore == "r1"
        assert "interrupted" in workspace.restore("start", dry_run=True).warnings[0]
        assert image_of(stage.root) == half
        with workspace.turn(session="other") as recorded:
            assert image_of(stage.root) == stage.new
        assert workspace.show(recorded.turn).files == []
        assert workspace.recover().outcome == "nothing"


def test_a_file_named_like_a_temporary_one_is_the_persons(root):
    with Workspace(root) as workspace:
        write(root, {"a": "old\n"})
        with workspace.turn():
            write(root, {"a": "agent\n"})
        write(root, {".hutch-r1.tmp": EDIT})
        workspace.undo()
    assert (root / ".hutch-r1.tmp").read_bytes() == EDIT
