"""`workspaces`, and `-C` for a project that is gone."""

import json
import os
import shutil
import subprocess

from tests.support import write
from tests.systems import not_on_windows, not_under_wine


def hutch(folder, *words):
    return subprocess.run(["hutch", *map(str, words)], cwd=folder, capture_output=True, text=True)


@not_on_windows("a folder in which a program runs cannot be deleted")
def test_a_deleted_project_is_listed_from_home_and_comes_back(root):
    home = os.environ["HOME"]
    write(root, {"a": "1", "b": "2"})
    hutch(root, "run", "--", "rm", "-rf", root)
    (kept,) = json.loads(hutch(home, "workspaces", "--json").stdout)["workspaces"]
    assert (kept["root"], kept["exists"]) == (str(root), False)
    assert hutch(home, "-C", root, "undo", "--path", "a").returncode == 0
    assert os.listdir(root) == ["a"]
    shutil.rmtree(root)
    assert "No histories" in hutch(root.parent, "workspaces", "--remove", root.name).stdout


@not_under_wine("its file numbers may be reused, so Hutch follows no folder by them")
def test_the_old_path_of_a_moved_project_names_the_new_one(root):
    hutch(root, "init")
    moved = root.rename(root.with_name("moved"))
    done = hutch(moved, "-C", root, "undo")
    assert (done.returncode, f"moved to {moved}" in done.stderr) == (2, True)
