import json

import pytest

from tests.support import tree, write

TEXT = "".join(f"line {number}\n" for number in range(1, 21))


@pytest.fixture
def clash(hutch, root):
    """The agent changed three files, and the person then the same line of two."""
    write(root, dict.fromkeys("abc", "old\n"))
    hutch.turn(dict.fromkeys("abc", "agent\n"))
    write(root, dict.fromkeys("ab", "person\n"))


@pytest.fixture
def two_sessions(hutch):
    hutch.turn({"a": "1\n"}, "first's work", "one")
    hutch.turn({"b": "2\n"}, "second's work", "two")


def contents(root):
    return [(root / name).read_text() for name in "abc"]


def test_rewind_keeps_the_persons_edit_and_redo_returns(hutch, root):
    write(root, {"a": TEXT})
    hutch.turn({"a": TEXT.replace("line 1\n", "agent\n"), "new": "x"})
    write(root, {"a": (root / "a").read_text() + "person\n"})
    before = tree(root)
    planned = hutch("rewind", 1, "--dry-run", "--diff").out
    assert tree(root) == before
    assert "- agent" in planned
    assert "nothing was written" in planned
    assert hutch("rewind", 1).out.splitlines() == [
        "Rewound to before turn 1 (2 files)",
        "  modified  a    other edits in it stay",
        "  deleted   new",
        "The state before this is saved as r1; `hutch redo` reverses it.",
    ]
    assert (root / "a").read_text() == TEXT + "person\n"
    hutch("redo")
    assert tree(root) == before
    assert hutch("redo").out == "Nothing to redo.\n"
    assert hutch("recover").out == "Nothing to recover.\n"


@pytest.mark.parametrize("flags", [[], ["--dry-run"], ["--yes"], ["--on-conflict", "abort"]])
def test_a_conflict_exits_3_and_writes_nothing(hutch, root, clash, flags):
    before = tree(root)
    assert [item["path"] for item in hutch.json("undo", *flags, status=3)["conflicts"]] == ["a", "b"]
    shown = hutch("undo", *flags, status=3).out
    assert "a:1" in shown
    assert "--on-conflict" in shown
    assert tree(root) == before


@pytest.mark.parametrize(
    ("flags", "status", "expected"),
    [
        ("--force", 0, ["old\n", "old\n", "old\n"]),
        ("--on-conflict skip", 4, ["person\n", "person\n", "old\n"]),
        ("--force --resolve b=skip", 4, ["old\n", "person\n", "old\n"]),
        ("--path c", 0, ["person\n", "person\n", "old\n"]),
        ("--scope CHAT", 0, ["person\n", "person\n", "agent\n"]),
    ],
)
def test_choices_given_as_options(hutch, root, clash, flags, status, expected):
    hutch("rewind", 1, *flags.split(), status=status)
    assert contents(root) == expected


def test_markers(hutch, root, clash):
    hutch("undo", "--on-conflict", "markers")
    assert all(part in (root / "a").read_text() for part in ("<<<<<<<", "person", "old", ">>>>>>>"))


def test_what_is_left_out_is_named_and_exits_4(hutch, root):
    write(root, {".hutch.toml": "max_file_size = 100", "big": "x" * 200})
    hutch.turn({"big": "y" * 300, "small": "1"})
    assert "Not protected\n  big" in hutch("status").out
    patch = hutch("diff", 1, status=4)
    assert "big" in patch.err
    assert "big" not in patch.out
    assert "Left out\n  big" in hutch("undo", status=4).out
    assert not (root / "small").exists()


def test_revert_takes_the_hunk_numbers_that_diff_shows(hutch, root):
    write(root, {"a": TEXT})
    hutch.turn({"a": TEXT.replace("line 2\n", "two\n").replace("line 15\n", "fifteen\n")})
    assert "fifteen" in hutch("diff", 1, "--numbered").out.split("hunk 2")[1]
    hutch("revert", 1, "--path", "a", "--hunk", 2)
    assert (root / "a").read_text() == TEXT.replace("line 2\n", "two\n")


def test_named_checkpoints(hutch, root):
    write(root, {"a": "saved"})
    assert hutch.json("save", "before refactor")["name"] == "before refactor"
    write(root, {"a": "later", "b": "new"})
    assert "before refactor" in hutch("list").out
    hutch("restore", "before refactor")
    assert [path.read_text() for path in root.iterdir()] == ["saved"]
    hutch("forget", "before refactor")
    assert hutch.json("list")["checkpoints"] == []


def test_rewinding_an_action_cuts_the_conversation(hutch, root, tmp_path):
    file = tmp_path / "conversation.json"
    hutch("turn", "begin", "--reports-actions")
    for name, messages in (("a", 1), ("b", 3)):
        hutch("action", "begin", "--tool", "edit", "--path", name, "--id", name, "--message-count", messages)
        write(root, {name: "1"})
        hutch("action", "end", "--id", name)
    file.write_text(json.dumps(list("vwxyz")))
    hutch("turn", "end", "--conversation", file)
    assert "1.2  edit  b" in hutch("show", 1).out
    file.write_text(json.dumps(list("vwxyz!")))
    assert hutch.json("rewind", "1.2", "--conversation", file)["conversation"] == list("vwx")
    assert [path.name for path in root.iterdir()] == ["a"]
    assert hutch.json("redo")["conversation"] == list("vwxyz!")


def test_several_sessions_need_a_choice(hutch, root, two_sessions):
    assert sorted(hutch.json("undo", status=1)["error"]["choices"]) == ["one", "two"]
    assert all(word in hutch("undo", status=1).err for word in ("one", "two", "--session"))
    hutch("undo", "--session", "one")
    assert [path.name for path in root.iterdir()] == ["b"]


def test_the_preview_waits_for_a_yes(hutch, root, terminal):
    hutch.turn({"a": "agent's line\n"})
    screen = terminal("undo")
    assert "deleted  a" in screen.answer("Go ahead?", "")
    assert screen.wait() == 1
    assert (root / "a").exists()
    screen = terminal("undo")
    screen.answer("Go ahead?", "d")
    assert "- agent's line" in screen.answer("Go ahead?", "what")
    screen.answer("Go ahead?", "y")
    assert screen.wait() == 0
    assert not (root / "a").exists()


@pytest.mark.parametrize("flag", ["--yes", "--json"])
def test_no_question_when_told_not_to_ask(hutch, root, terminal, flag):
    hutch.turn({"a": "1"})
    assert terminal("undo", flag).wait() == 0
    assert not (root / "a").exists()


def test_a_yes_is_for_the_plan_that_was_shown(hutch, root, terminal):
    hutch.turn({"a": "1"})
    screen = terminal("undo")
    screen.expect("Go ahead?")
    hutch.turn({"b": "2"})
    screen.type("y\n")
    assert "turn 2" in screen.expect("Go ahead?")
    screen.type("\x03")
    assert screen.wait() == 1
    assert sorted(path.name for path in root.iterdir()) == ["a", "b"]


def test_nothing_to_do_needs_no_yes(hutch, terminal):
    hutch.turn({"a": "1"})
    screen = terminal("redo")
    assert screen.wait() == 0
    assert screen.text == "Nothing to redo.\n"


def test_conflicts_are_settled_file_by_file(root, clash, terminal):
    screen = terminal("undo")
    screen.answer("What now?", "abort")
    assert screen.wait() == 3
    screen = terminal("undo")
    screen.answer("What now?", "d")
    assert "- person" in screen.answer("What now?", "each")
    screen.answer("What now?", "o")
    screen.answer("What now?", "s")
    screen.expect("Go ahead?")
    assert contents(root) == ["person\n", "person\n", "agent\n"]
    screen.type("y\n")
    assert screen.wait() == 4
    assert contents(root) == ["old\n", "person\n", "old\n"]


@pytest.mark.parametrize(("reply", "stays"), [("keep", True), ("undo", False)])
def test_uncertain_changes_are_asked_about(hutch, root, terminal, reply, stays):
    hutch.turn({"sure": "1"})
    hutch("turn", "begin")
    write(root, {"unsure": "1"})
    assert "--uncertain" in hutch("rewind", 1, status=3).out
    screen = terminal("rewind", 1)
    assert "unsure" in screen.answer("What now?", reply).split("Uncertain")[1]
    screen.answer("Go ahead?", "y")
    assert screen.wait() == 0
    assert ((root / "sure").exists(), (root / "unsure").exists()) == (False, stays)


def test_the_session_is_asked_for(root, two_sessions, terminal):
    screen = terminal("undo")
    (row,) = [line for line in screen.expect("Which one?").splitlines() if "first's work" in line]
    screen.type(row.split()[0] + "\n")
    screen.answer("Go ahead?", "y")
    assert screen.wait() == 0
    assert [path.name for path in root.iterdir()] == ["b"]


def test_a_plan_id_lets_through_only_its_plan(hutch, root, clash):
    previewed = hutch.json("undo", "--force", "--dry-run")["planId"]
    write(root, {"a": "typed since\n"})
    stale = hutch.json("undo", "--force", "--expect", previewed, status=3)
    assert (stale["outcome"], contents(root)) == ("stale", ["typed since\n", "person\n", "agent\n"])
    write(root, {"unrelated": "1"})
    assert f"--expect {stale['planId']}" in hutch("undo", "--force", "--dry-run").out
    hutch("undo", "--force", "--expect", stale["planId"])
    assert contents(root) == ["old\n"] * 3


def test_overwriting_at_a_terminal_takes_only_what_was_shown(hutch, root, clash, terminal):
    screen = terminal("undo")
    screen.answer("What now?", "overwrite")
    screen.expect("Go ahead?")
    write(root, {"a": "typed since\n"})
    screen.type("y\n")
    assert "has changed since the preview" in screen.answer("Go ahead?", "n")
    assert (screen.wait(), contents(root)[0]) == (1, "typed since\n")
