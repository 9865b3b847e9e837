"""Merging a turn's changes into the present again."""

import pytest

from hutch_ls import HutchError

TEN = "".join(f"line {n}\n" for n in range(10))
AGENTS = TEN.replace("line 1", "agent")


def test_after_a_stale_save(project, hutch):
    project.write({"a": TEN})
    project.turn({"a": AGENTS})
    project.write({"a": TEN.replace("line 8", "mine")})
    assert hutch.reapply(1).summary.startswith("Reapplied turn 1")
    assert project.read("a") == AGENTS.replace("line 8", "mine")
    assert [line.turn for line in hutch.blame("a").lines][:3] == [None, 1, None]
    hutch.redo()
    assert project.read("a") == TEN.replace("line 8", "mine")


def test_an_undone_turn_is_active_again_and_can_be_undone_again(project, hutch):
    project.write({"a": TEN, "gone": "x\n"})
    project.turn({"a": AGENTS, "gone": None, "new/file": "y\n"})
    turned = project.files()
    hutch.undo()
    project.turn({"other": "z\n"})
    hutch.reapply(1)
    assert (project.files(), project.active()) == (turned | {"other": "z\n"}, [1, 2])
    hutch.revert(1)
    assert project.files() == {"a": TEN, "gone": "x\n", "other": "z\n"}


def test_one_path_and_a_reverted_hunk(project, hutch):
    project.write({"a": TEN, "b": TEN})
    project.turn({"a": AGENTS.replace("line 7", "too"), "b": AGENTS})
    hutch.revert(1, paths=["a"], hunks=[2])
    hutch.revert(1, paths=["b"])
    hutch.reapply(1, paths=["a"])
    assert project.files() == {"a": AGENTS.replace("line 7", "too"), "b": TEN}
    hutch.revert(1, paths=["a"], hunks=[2])
    assert project.read("a") == AGENTS


@pytest.mark.parametrize("line", ["line 1", "line 2", "line 8"])
def test_what_is_there_already_is_not_doubled(project, hutch, line):
    added = TEN.replace("line 2", "agent\nline 2")
    project.write({"a": TEN})
    project.turn({"a": added})
    project.write({"a": added.replace(line, "mine")})
    result = hutch.reapply(1)
    assert (result.outcome, [caution.code for caution in result.cautions]) == ("nothing", ["already-there"])


def test_a_conflict_writes_nothing(project, hutch):
    project.write({"a": TEN})
    project.turn({"a": AGENTS, "b": "new\n"})
    hutch.undo()
    project.write({"a": TEN.replace("line 1", "mine")})
    assert [each.reason for each in hutch.reapply(1).conflicts] == ["you edited line 2"]
    assert (project.files(), project.active()) == ({"a": TEN.replace("line 1", "mine")}, [])


def test_through_my_rename(project, hutch):
    project.write({"a": TEN})
    project.turn({"a": AGENTS})
    hutch.undo()
    project.write({"a": None, "b": TEN})
    hutch.reapply(1)
    assert project.files() == {"b": AGENTS}


def test_its_rename_takes_my_edit_along(project, hutch):
    project.write({"a": TEN})
    project.turn({"a": None, "b": AGENTS})
    hutch.undo()
    project.write({"a": TEN.replace("line 8", "mine")})
    hutch.reapply(1)
    assert project.files() == {"b": AGENTS.replace("line 8", "mine")}


def test_an_unknown_turn(project, hutch):
    project.turn({"a": TEN})
    with pytest.raises(HutchError, match="7"):
        hutch.reapply(7)
