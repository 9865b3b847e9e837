"""Budgets, pins, and the size of the store."""

import os
import random
import shutil

import pytest

from hutch_ls import HutchError, Workspace
from tests.support import write


def every_turn(hutch):
    return [turn.turn for turn in hutch.list(all=True).turns]


def test_the_count_budget_and_its_pins(project, hutch):
    hutch.configure({"maxTurns": 3})
    for number in range(8):
        project.turn({"f": str(number)})
    hutch.rewind(7)
    project.turn({"g": "1"}, "other")
    assert every_turn(hutch) == [1, 2, 3, 4, 5, 6, 7, 8, 9]
    hutch.end_session("s")
    project.turn({"g": "2"}, "other")
    assert every_turn(hutch) == [4, 5, 6, 7, 8, 9, 10]
    with pytest.raises(HutchError, match="Turn 2 has expired"):
        hutch.rewind(2)
    hutch.prune()
    hutch.rewind(4)
    assert project.read("f") == "2"


def test_age_spares_named_checkpoints(project, hutch, later):
    project.turn({"f": "1", "g": "1"})
    hutch.save("keep")
    project.turn({"f": "2"})
    project.turn({"f": "3", "g": None})
    later(days=31)
    project.turn({"f": "4"})
    assert (hutch.prune(dry_run=True).turns, every_turn(hutch)) == ([1, 2, 3], [1, 2, 3, 4])
    hutch.tidy()
    assert every_turn(hutch) == [4]
    hutch.restore("keep")
    assert (project.files(), hutch.check(full=True).ok) == ({"f": "1", "g": "1"}, True)


def test_the_size_budget_gives_space_back_and_spares_the_newest(project, hutch):
    hutch.configure({"max_store_size": "1 MB"})
    versions = [os.urandom(200_000) for _ in range(12)]
    for data in versions:
        project.turn({"f": data})
    before = hutch.status().store_bytes
    planned, pruned = hutch.prune(dry_run=True), hutch.prune()
    assert planned.turns == pruned.turns == list(range(1, len(pruned.turns) + 1))
    assert hutch.status().store_bytes < 1_100_000 < 2_400_000 < before
    assert pruned.freed_bytes >= planned.freed_bytes > 1_400_000
    hutch.configure({"max_store_size": hutch.status().store_bytes - 300_000})
    hutch.prune()
    hutch.undo()
    assert (every_turn(hutch), (project.root / "f").read_bytes()) == ([12], versions[-2])
    hutch.prune()
    hutch.redo()
    assert (project.root / "f").read_bytes() == versions[-1]


def test_budgets_can_be_turned_off(project, hutch, later):
    hutch.configure({"max_turns": 0, "max_age_days": 0, "max_store_size": 0})
    project.turn({"f": "1"})
    later(days=400)
    assert (hutch.prune().turns, every_turn(hutch)) == ([], [1])


def test_the_store_of_a_deleted_workspace_goes_once_it_has_aged_out(hutch, tmp_path, later):
    write(tmp_path, {"gone/f": "1"})
    with Workspace(tmp_path / "gone") as other:
        store = other.init().store
    shutil.rmtree(tmp_path / "gone")
    result = hutch.prune()
    assert [(info.orphaned, info.removed) for info in result.stores] == [(True, False)]
    assert result.total_bytes > 0
    later(days=31)
    assert hutch.prune(dry_run=True).stores[0].removed and os.path.exists(store)
    assert hutch.prune().total_bytes == 0 and not os.path.exists(store)


def test_a_growing_conversation_takes_linear_space(root):
    conversation = []
    with Workspace(root) as hutch:
        for _ in range(150):
            with hutch.turn(conversation=conversation):
                conversation.append({"text": os.urandom(1000).hex()})
        hutch.prune()
        assert hutch.status().store_bytes < 2 * 150 * 2000
        assert hutch.rewind(100).conversation == conversation[:99]


def test_small_edits_to_a_large_file_take_little_space(root):
    rng = random.Random(1)
    lines = [f"line {rng.getrandbits(128):x}\n" for _ in range(10_000)]
    write(root, {"f": "".join(lines)})
    with Workspace(root) as hutch:
        hutch.init()
        hutch.prune()
        start = hutch.status().store_bytes
        for number in range(30):
            with hutch.turn():
                lines[rng.randrange(len(lines))] = f"edit {number}\n"
                write(root, {"f": "".join(lines)})
        hutch.prune()
        assert hutch.status().store_bytes - start < 100_000
        assert hutch.check(full=True).ok
