import pytest

from hutch_ls import HutchError, Workspace
from tests.support import paths, tree


def test_the_copy_is_the_state_with_its_links_modes_and_empty_folders(project, hutch, root, tmp_path):
    project.write({"run": "#!/bin/sh\n", "d/gone": b"\0\xff", ".gitignore": ".env\n", ".env": "KEY=1\n"})
    (root / "run").chmod(0o755)
    (root / "empty").mkdir()
    (root / "link").symlink_to("run")
    before = tree(root)
    project.turn({"d/gone": None, "run": "changed", "new": "n", "node_modules/x": "x"})
    after = tree(root)
    done = hutch.copy(1, str(tmp_path / "a/b"))
    assert (tree(tmp_path / "a/b"), done.files, done.skipped) == (before, 5, [])
    assert tree(root) == after


def test_a_folder_that_was_a_link_is_not_written_through(project, hutch, root, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (root / "d").symlink_to(outside)
    project.turn(lambda: ((root / "d").unlink(), project.write({"d/f": "f"})))
    hutch.copy(1, str(tmp_path / "one"))
    hutch.copy("now", str(tmp_path / "two"))
    assert (tmp_path / "one/d").readlink() == outside
    assert (tmp_path / "two/d/f").read_text() == "f"
    assert tree(outside) == {}


@pytest.mark.parametrize("place", ["full", "full/.hidden", "link", "dangling", "project", "project/.git/new"])
def test_only_a_new_or_empty_folder_will_do(project, hutch, tmp_path, place):
    project.turn({"f": "f", "../full/.hidden": "mine"})
    (tmp_path / "empty").mkdir()
    (tmp_path / "link").symlink_to("empty")
    (tmp_path / "dangling").symlink_to("nowhere")
    before = tree(tmp_path)
    with pytest.raises(HutchError) as raised:
        hutch.copy("1.end", str(tmp_path / place))
    assert raised.value.kind in ("bad-folder", "not-empty")
    assert tree(tmp_path) == before


def test_what_was_not_captured_is_named(root, tmp_path):
    (root / "big").write_bytes(b"x" * 5000)
    with Workspace(root, settings={"max_file_size": 1000}) as hutch:
        hutch.save("here")
        assert paths(hutch.copy("here", str(tmp_path / "copy")).skipped) == ["big"]
