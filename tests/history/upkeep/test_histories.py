"""All the stores: listing, attaching, and what may remove one."""

import os
import shutil

import pytest

from hutch_ls import HutchError, Workspace
from hutch_ls.worktree import mounts
from tests.support import write
from tests.systems import not_on_windows, not_under_wine


def gone(folder, settings="", name=None):
    write(folder, {"a": "1", ".hutch.toml": settings})
    with Workspace(folder) as hutch:
        hutch.save(name) if name else hutch.init()
    shutil.rmtree(folder)


def left(hutch):
    return sorted(os.path.basename(kept.root) for kept in hutch.workspaces().workspaces)


def test_each_store_is_judged_by_its_own_settings_and_names_keep_it(root, tmp_path, later):
    gone(tmp_path / "forever", "max_age_days = 0")
    gone(tmp_path / "brief", "max_age_days = 1")
    gone(tmp_path / "usual")
    gone(tmp_path / "named", "max_age_days = 1", name="release")
    later(days=2)
    with Workspace(root, settings={"max_age_days": 0.001}) as hutch:
        hutch.prune()
        assert left(hutch) == ["forever", "named", "usual"]
        hutch.workspaces(remove=str(tmp_path / "named"))
        assert left(hutch) == ["forever", "usual"]


@not_under_wine("its file numbers may be reused, so Hutch follows no folder by them")
def test_a_history_in_use_is_not_removed(root, tmp_path):
    with Workspace(root) as hutch:
        hutch.init()
    root.rename(tmp_path / "moved")
    root.mkdir()
    with Workspace(root) as hutch:
        (kept,) = hutch.workspaces().workspaces
        assert (kept.root, kept.exists) == (str(tmp_path / "moved"), True)
        with pytest.raises(HutchError, match="still exists"):
            hutch.workspaces(remove=kept.id)


def test_attaching_keeps_the_history_that_it_displaces(root, tmp_path):
    gone(tmp_path / "old", name="theirs")
    with Workspace(root) as hutch:
        hutch.save("ours")
        (displaced,) = (k for k in hutch.workspaces(attach=str(tmp_path / "old")).workspaces if not k.exists)
        assert [each.name for each in hutch.list().checkpoints] == ["theirs"]
        hutch.workspaces(attach=displaced.id)
        assert [each.name for each in hutch.list().checkpoints] == ["ours"]


def test_nothing_goes_for_a_size_that_cannot_be_reached(project, hutch):
    hutch.configure({"max_store_size": "1 MB"})
    for number in range(3):
        project.turn({"a": str(number)})
    project.turn({f"data/{number}": os.urandom(99_000) for number in range(10)})
    project.turn({"a": "last"})
    pruned = hutch.prune()
    assert (pruned.turns, pruned.over_budget, project.active()) == ([], True, [1, 2, 3, 4, 5])


@pytest.mark.parametrize(("kind", "warned"), [("nfs4", True), ("fuse.sshfs", True), ("ext4", False)])
@not_on_windows("it has no table of mounts")
def test_a_store_on_a_network_file_system(root, env, monkeypatch, kind, warned):
    monkeypatch.setattr(mounts, "mounted", lambda: {"/": "nfs", env["HOME"]: kind})
    with Workspace(root) as hutch:
        assert any(f"network file system ({kind})" in each for each in hutch.status().warnings) == warned
