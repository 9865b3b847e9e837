"""What an overwriting redo promises, and the options of a restore to one version."""

import pytest

from hutch_ls import Workspace
from tests.support import write


@pytest.fixture
def workspace(root):
    write(root, {"a": "10\n", "b": "1\n"})
    with Workspace(root) as workspace:
        with workspace.turn():
            write(root, {"a": "20\n"})
        yield workspace


@pytest.mark.parametrize("policy", ["overwrite", "markers"])
@pytest.mark.parametrize("way", ["redo", "revert"])
def test_a_redo_over_a_conflict_can_be_taken_back(root, workspace, policy, way):
    workspace.undo()
    write(root, {"a": "25\n"})
    forced = workspace.redo(on_conflict=policy)
    assert "20\n" in (root / "a").read_text()
    back = workspace.redo() if way == "redo" else workspace.revert(forced.checkpoint)
    assert (back.outcome, (root / "a").read_text()) == ("applied", "25\n")
    assert forced.checkpoint not in [each.checkpoint for each in workspace.status().redo]


def test_a_plain_redo_leaves_nothing_to_redo(workspace):
    workspace.undo()
    workspace.redo()
    assert workspace.status().redo == []


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"scope": "conversation"}, "20\n"),
        ({"paths": ["b"]}, "20\n"),
        ({"scope": "code"}, "10\n"),
        ({"paths": ["a"]}, "10\n"),
        ({"paths": ["."]}, "10\n"),
    ],
)
def test_a_version_is_restored_only_within_the_scope_and_paths(root, workspace, options, text):
    workspace.restore("v1.old", **options)
    assert (root / "a").read_text() == text


def test_a_redo_over_changed_data_can_be_taken_back(root):
    write(root, {".gitignore": "local.ini\n", "local.ini": "10\n"})
    with Workspace(root) as workspace:
        with workspace.turn():
            write(root, {"local.ini": "20\n"})
        workspace.undo(data="restore")
        write(root, {"local.ini": "10\nmine\n"})
        assert workspace.redo(data="restore", on_conflict="overwrite").outcome == "applied"
        workspace.redo()
    assert (root / "local.ini").read_text() == "10\nmine\n"
