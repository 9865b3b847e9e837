from pathlib import Path

import pytest

from hutch_ls.places import DATABASE
from tests.support import git, tree, write

GARBAGE = b"not a database" * 1000


@pytest.fixture
def damaged(hutch):
    hutch.turn({"a": "1"})
    store = Path(hutch.json("status")["store"])
    for file in store.glob(f"{DATABASE}-*"):
        file.unlink()
    (store / DATABASE).write_bytes(GARBAGE)
    return store / DATABASE


def test_init_takes_the_first_snapshot(hutch, root):
    write(root, {"a": "1", "b/c": "2"})
    assert "2 files" in hutch("init").out
    assert hutch.json("init")["capturedFiles"] == 2


def test_a_sound_store_is_never_set_aside(hutch):
    hutch.turn({"a": "1"})
    assert hutch.json("check", "--full", "--set-aside") == {
        "ok": True,
        "problems": [],
        "checkpoints": [],
        "setAside": None,
    }
    assert len(hutch.json("list")["turns"]) == 1


def test_a_damaged_store_is_set_aside_only_when_asked(hutch, damaged):
    assert "--set-aside" in hutch("check", status=1).out
    assert hutch.json("check", status=1)["problems"]
    assert damaged.read_bytes() == GARBAGE
    moved_to = hutch.json("check", "--set-aside")["setAside"]
    assert Path(moved_to, DATABASE).read_bytes() == GARBAGE
    hutch.turn({"a": "2"})
    hutch("check", "--full")


@pytest.mark.parametrize(("reply", "status"), [("", 1), ("y", 0)])
def test_a_terminal_is_offered_a_new_start(damaged, terminal, reply, status):
    screen = terminal("check")
    assert "damaged" in screen.answer("start a new history?", reply)
    assert screen.wait() == status
    assert damaged.exists() == bool(status)


def test_prune(hutch, root):
    for number in range(8):
        hutch.turn({"a": str(number)})
    hutch("session", "end", "cli")
    write(root, {".hutch.toml": "max_turns = 5"})
    assert "Would prune turns 1-3" in hutch("prune", "--dry-run").out
    assert len(hutch.json("list")["turns"]) == 8
    shown = hutch("prune").out
    assert "Pruned turns 1-3" in shown
    assert str(root) in shown.split("All stores")[1]
    assert "expired" in hutch("rewind", 1, status=1).err


def test_the_demo_plays_and_leaves_nothing_behind(hutch, root, env, monkeypatch):
    git(root, "init")
    monkeypatch.setattr("tempfile.tempdir", str(root))
    before = tree(root), tree(Path(env["HOME"]))
    shown = hutch("demo").out
    assert (tree(root), tree(Path(env["HOME"]))) == before
    listed, rest = shown.split("$ hutch diff 3")
    diff, rest = rest.split("$ hutch rewind 2")
    rewound, redone = (part.split("$ cat cart.py")[1] for part in rest.split("$ hutch redo"))
    assert "Simplify the code" in listed.split("$ hutch list")[1]
    reviewed, answered = listed.split("$ hutch review --list")[1].split("$ hutch keep")
    assert "USD" in reviewed and "TAX = " not in reviewed
    assert all(part in answered for part in ('"EUR"', "item.quantity", "TAX = 0.19"))
    assert "Prices are net" in rewound
    assert "hunk 1" in diff
    assert all("TAX = 0.19" in cart and "item.quantity" in cart for cart in (rewound, redone))
    assert "discount" not in rewound
    assert "int(subtotal - discount)" in redone


def test_the_demo_waits_for_keys_at_a_terminal(terminal):
    screen = terminal("demo")
    screen.expect("Press any key")
    assert "hutch list" not in screen.text
    assert screen.wait(pressing=" ") == 0
    assert "Now in your own project" in screen.text


def test_status_and_doctor_name_the_data_past_the_budget(hutch, root):
    write(root, {".gitignore": "*.state", ".hutch.toml": 'max_data_size = "1 kB"'})
    write(root, {"small.state": "1", "big.state": "1" * 2000})
    hutch.turn({"small.state": "2"})
    assert "1 file of ignored data" in (shown := hutch("status").out)
    assert "big.state  it is ignored data past the budget" in shown
    assert "not guarded: big.state." in hutch("doctor").out
    assert "--data restore" in hutch("undo", status=4).out
    hutch("undo", "--data", "restore")
    assert (root / "small.state").read_text() == "1"
