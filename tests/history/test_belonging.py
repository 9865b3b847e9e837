"""Which history a folder has, as projects are moved, copied, deleted and replaced."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from hutch_ls import HutchError, Workspace
from hutch_ls.worktree import homes, system
from tests.support import git, tree, write
from tests.systems import not_under_wine, only_on_linux


def work(folder, prompt):
    write(folder, {"a": f"before {prompt}", "src/b": f"kept by {prompt}"})
    with Workspace(folder) as hutch, hutch.turn(prompt):
        write(folder, {"a": prompt})


def prompts(folder):
    with Workspace(folder) as hutch:
        return [turn.prompt for turn in hutch.list(all=True).turns]


def undone(folder):
    with Workspace(folder) as hutch:
        assert hutch.undo().outcome == "applied"
        return (hutch.root / "a").read_text()


@pytest.mark.parametrize("moves", [("x/y/p", "x/y/q"), ("x", "z"), ("x/y/p", "p")])
@not_under_wine("its file numbers may be reused, so Hutch follows no folder by them")
def test_it_follows_a_move_and_a_stranger_gets_none(tmp_path, moves):
    old, new = tmp_path / "x/y/p", tmp_path / "x/y/p".replace(*moves, 1)
    work(old, "mine")
    (tmp_path / moves[0]).rename(tmp_path / moves[1])
    write(old, {"a": "another's"})
    assert prompts(old) == []
    work(old, "theirs")
    assert (prompts(old), prompts(new / "src")) == (["theirs"], ["mine"])
    assert (undone(new), undone(old)) == ("before mine", "before theirs")


@not_under_wine("its file numbers may be reused, so Hutch follows no folder by them")
def test_two_projects_swap_names(tmp_path):
    for name in "pq":
        work(tmp_path / name, name)
    for old, new in ("pt", "qp", "tq"):
        (tmp_path / old).rename(tmp_path / new)
    assert (undone(tmp_path / "p"), undone(tmp_path / "q")) == ("before q", "before p")


@not_under_wine("its file numbers may be reused, so Hutch follows no folder by them")
def test_a_copy_takes_nothing_even_at_the_old_path(root, tmp_path):
    work(root, "mine")
    shutil.copytree(root, tmp_path / "copy")
    assert prompts(tmp_path / "copy") == []
    root.rename(tmp_path / "moved")
    shutil.copytree(tmp_path / "moved", root)
    assert (prompts(root), prompts(tmp_path / "copy"), prompts(tmp_path / "moved")) == ([], [], ["mine"])


def test_a_reused_inode_number_is_another_folder(root, tmp_path, monkeypatch):
    reused, real = (root.name, "other"), system.identity
    monkeypatch.setattr(
        system, "identity", lambda file, status: "7:0" if Path(file).name in reused else real(file, status)
    )
    work(root, "mine")
    shutil.rmtree(root)
    write(tmp_path, {"other/a": "another's"})
    assert prompts(tmp_path / "other") == []


def test_a_folder_that_gets_another_identity_at_each_mount(root, monkeypatch):
    work(root, "mine")
    monkeypatch.setattr(system, "birth_ns", lambda file, status: 1)
    assert undone(root) == "before mine"


@only_on_linux("it moves the project to /dev/shm")
def test_it_follows_a_move_to_another_file_system(root):
    work(root, "mine")
    with Workspace(root) as hutch, tempfile.TemporaryDirectory(dir="/dev/shm") as other:
        hutch.save("settled")
        shutil.copytree(root, Path(other, "copy"))
        assert prompts(Path(other, "copy")) == []
        subprocess.run(["mv", root, other], check=True)
        assert undone(Path(other, "project")) == "before mine"


@not_under_wine("its file numbers may be reused, so Hutch follows no folder by them")
def test_a_move_during_a_turn(project, hutch, tmp_path):
    project.write({"a": "old"})
    project.turn(lambda: (project.write({"a": "new"}), project.root.rename(tmp_path / "moved")))
    assert (undone(tmp_path / "moved"), project.root.exists()) == ("old", False)


@pytest.mark.parametrize("replacement", [{}, {"scaffold": "unrelated"}])
def test_a_turn_that_removes_the_root_is_undone(project, hutch, replacement):
    project.write({"a": "1", "src/b": "2"})
    before = tree(project.root)
    project.turn(lambda: (shutil.rmtree(project.root), project.write(replacement)))
    assert (hutch.undo().outcome, tree(project.root)) == ("applied", before)
    project.turn({"a": "3"})
    assert (hutch.undo().outcome, tree(project.root)) == ("applied", before)


def test_a_root_that_no_turn_removed_comes_back_as_last_seen(tmp_path):
    work(root := tmp_path / "code/project", "mine")
    before = tree(root)
    shutil.rmtree(tmp_path / "code")
    with Workspace(root) as hutch:
        assert (hutch.undo(dry_run=True).outcome, root.exists()) == ("planned", False)
        assert (hutch.undo().outcome, tree(root)) == ("applied", before)
    assert undone(root) == "before mine"
    with pytest.raises(HutchError, match="not a folder"):
        Workspace(tmp_path / "never")


def test_restore_reaches_the_old_work_from_a_fresh_clone(root, tmp_path):
    write(tmp_path, {"origin/a": "committed"})
    for command in (["init"], ["add", "."], ["commit", "-m", "One"]):
        git(tmp_path / "origin", *command)
    git(tmp_path, "clone", "origin", "project")
    work(root, "mine")
    shutil.rmtree(root)
    write(tmp_path, {"origin/a": "newer"})
    git(tmp_path / "origin", "commit", "-am", "Two")
    git(tmp_path, "clone", "origin", "project")
    with Workspace(root) as hutch:
        hutch.restore("1.end")
        assert (root / "a").read_text() == "mine"
        hutch.redo()
    assert git(root, "status", "--porcelain") == ""


def test_a_stranger_after_a_removal_is_told_of_the_old_history(root):
    work(root, "mine")
    shutil.rmtree(root)
    write(root, {"a": "another's"})
    with Workspace(root) as hutch, pytest.raises(HutchError) as raised:
        hutch.restore("1.end")
    assert (prompts(root), "hutch workspaces --attach" in raised.value.hint) == ([], True)


@not_under_wine("its file numbers may be reused, so Hutch follows no folder by them")
def test_a_store_that_knows_no_identity_opens_at_its_path_and_then_follows(root, tmp_path):
    work(root, "mine")
    Path(homes.all_stores()[0], "home.json").unlink()
    assert undone(root) == "before mine"
    assert prompts(root.rename(tmp_path / "moved")) == ["mine"]


def test_a_plain_folder_does_not_take_over_the_repositories_below_it(root):
    write(root, {"one/src/x": "", "notes/y": ""})
    git(root / "one", "init")
    work(root, "above")
    assert (prompts(root / "one/src"), prompts(root / "notes")) == ([], ["above"])
    with Workspace(root / "one") as hutch:
        assert f"hutch -C {root} list" in hutch.status().warnings[0]
