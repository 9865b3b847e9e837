"""opencode's own /undo and /redo, which write the files themselves and then say so."""

import pytest

from hutch_ls import Workspace
from tests.agents.players import Opencode
from tests.support import write


@pytest.fixture
def player(root):
    """Turn N has written N to `a`, and made the file N."""
    write(root, {"a": "0\n"})
    player = Opencode(root)
    for number in "123":
        player.prompt(number)
        player.run("make", {"a": f"{number}\n", number: "made"})
        player.stop()
    return player


def revert(player, turn, files):
    write(player.root, files)
    # The player numbers its messages and its calls together.
    player.report("revert", {}, messageID=turn and f"m{2 * turn - 1}")
    return [turn.turn for turn in Workspace(player.root).list().turns]


def test_turns_go_and_come_back(player, root):
    write(root, {"mine": "mine"})
    assert revert(player, 3, {"a": "2\n", "3": None}) == [1, 2]
    assert revert(player, 2, {"a": "1\n", "2": None}) == [1]
    workspace = Workspace(root)
    assert [line.turn for line in workspace.blame("a").lines] == [1]
    assert [version.author for version in workspace.log("mine").versions] == ["person"]
    assert revert(player, 3, {"a": "2\n", "2": "made"}) == [1, 2]
    assert revert(player, 1, {"a": "0\n", "1": None, "2": None}) == []
    workspace.end_session("s1")
    assert revert(player, None, {"a": "3\n", "1": "made", "2": "made", "3": "made"}) == [1, 2, 3]
    assert (workspace.take_notices("s1"), workspace.status().redo) == ([], [])
    assert (workspace.undo(scope="code").kept, (root / "a").read_text()) == ([], "2\n")


def test_hutch_goes_on_from_there(player, root):
    revert(player, 3, {"a": "2\n", "3": None})
    workspace = Workspace(root)
    assert workspace.undo().target == "2"
    workspace.redo()
    workspace.redo()
    assert ((root / "a").read_text(), (root / "3").exists(), workspace.check().ok) == ("3\n", True, True)


def test_the_next_prompt_makes_it_final(player):
    revert(player, 3, {"a": "2\n", "3": None})
    assert revert(player, None, {}) == [1, 2]


def test_what_it_did_not_put_back_still_stands(player, root):
    assert revert(player, 3, {}) == [1, 2, 3]
    assert Workspace(root).list(all=True).restores == []
    assert revert(player, 3, {"a": "2\n"}) == [1, 2, 3]
    assert [file.path for file in Workspace(root).undo().files] == ["3"]
