"""A user who is not root, facing paths that cannot be read or written."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from hutch_ls import HutchError, Workspace, places
from tests.reliability.rig.images import image_of
from tests.reliability.rig.users import OWNER, acting_as
from tests.support import paths, write


@pytest.fixture
def root(base, monkeypatch):
    monkeypatch.setenv("HOME", str(base))
    monkeypatch.setenv("HUTCH_HOME", str(base / "hutch"))
    if not os.geteuid():
        os.chown(base, OWNER, OWNER)
    with acting_as(OWNER):
        write(base / "project", {"a": "old\n", "folder/b": "old\n"})
        yield base / "project"
    subprocess.run(["chmod", "-R", "u+rwX", base], check=True)


@pytest.fixture(params=["scanning", "watching"])
def workspace(root, request):
    with Workspace(root, watch=request.param == "watching") as workspace:
        yield workspace


@pytest.mark.parametrize(("path", "mode"), [("folder/b", 0), ("folder", 0), ("folder", 0o600)])
def test_what_becomes_unreadable_is_reported_and_not_taken_for_deleted(root, workspace, path, mode):
    old, old_mode = image_of(root), (root / path).stat().st_mode
    workspace.begin_turn()
    write(root, {"a": "agent\n"})
    (root / path).chmod(mode)
    assert paths(workspace.end_turn().skipped) == [path]
    assert "deleted" not in [file.change for file in workspace.show(1).files]
    assert paths(workspace.status().unprotected) == [path]
    assert path in paths(workspace.undo().skipped)
    (root / path).chmod(old_mode)
    assert image_of(root) == old


@pytest.mark.parametrize("path", ["folder/b", "folder"])
def test_what_was_unreadable_then_is_not_deleted_by_a_restore(root, workspace, path):
    old, old_mode = image_of(root), (root / path).stat().st_mode
    (root / path).chmod(0)
    with workspace.turn():
        (root / path).chmod(old_mode)
        write(root, {"a": "agent\n"})
    workspace.undo()
    assert image_of(root) == old
    assert path in paths(workspace.restore(1).skipped)
    assert image_of(root) == old


def test_what_cannot_be_saved_first_is_not_overwritten(root, workspace):
    with workspace.turn():
        write(root, {"a": "agent\n"})
    write(root, {"a": "the only copy\n"})
    (root / "a").chmod(0o200)
    assert paths(workspace.rewind(1, on_conflict="overwrite").skipped) == ["a"]
    assert paths(workspace.restore(1).skipped) == ["a"]
    (root / "a").chmod(0o600)
    assert (root / "a").read_text() == "the only copy\n"


def test_read_only_files_and_folders_come_back_and_go_again(root, workspace):
    for path, mode in [("a", 0o444), ("folder/b", 0o400), ("folder", 0o555)]:
        (root / path).chmod(mode)
    old = image_of(root)
    with workspace.turn():
        (root / "folder").chmod(0o755)
        shutil.rmtree(root / "folder")
        write(root, {"a": None, "new/c": "agent\n"})
        (root / "new").chmod(0o500)
    new = image_of(root)
    assert workspace.undo().skipped == []
    assert image_of(root) == old
    assert workspace.redo().skipped == []
    assert image_of(root) == new


def test_a_file_in_a_read_only_folder_is_named_and_can_follow_later(root, workspace):
    old = image_of(root)
    with workspace.turn():
        write(root, {"a": "agent\n", "folder/b": "agent\n"})
    (root / "folder").chmod(0o555)
    result = workspace.undo()
    assert (paths(result.files), paths(result.skipped)) == (["a"], ["folder/b"])
    assert "Permission denied" in result.skipped[0].reason
    (root / "folder").chmod(old["folder"][0])
    assert paths(workspace.undo().files) == ["folder/b"]
    assert image_of(root) == old


@pytest.mark.parametrize(
    ("part", "mode"), [("", 0), ("", 0o500), (places.DATABASE, 0), (places.DATABASE, 0o400)]
)
def test_a_store_that_cannot_be_written_is_an_error_and_nothing_is_restored(root, part, mode):
    with Workspace(root) as workspace, workspace.turn():
        write(root, {"a": "agent\n"})
    locked = Path(places.store_folder(str(root))) / part
    locked.chmod(mode)
    with Workspace(root) as workspace:
        for attempt in (workspace.undo, workspace.begin_turn):
            with pytest.raises(HutchError) as refused:
                attempt()
            assert refused.value.kind == "io"
    assert (root / "a").read_text() == "agent\n"
    subprocess.run(["chmod", "-R", "u+rwX", places.stores_folder()], check=True)
    with Workspace(root) as workspace:
        assert workspace.undo().outcome == "applied"


def test_an_unreadable_root_is_an_error_and_not_an_empty_workspace(root, workspace):
    workspace.begin_turn()
    root.chmod(0o300)
    try:
        workspace.end_turn()
    except HutchError as error:
        assert error.kind == "io"
    root.chmod(0o755)
    workspace.end_turn()
    assert workspace.show(1).files == []
