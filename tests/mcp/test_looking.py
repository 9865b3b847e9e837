"""The tools that read, and `save`."""

import os

import pytest

from tests.support import tree, write


def test_history_can_be_asked(agent, root):
    write(root, {"a.py": "one\ntwo\nthree\n"})
    agent.turn({"a.py": "ONE\ntwo\nthree\n"}, "Shout")
    agent.begin()
    agent.act({"b.py": "new\n"}, command="make b")
    before = tree(root)
    assert [(turn["turn"], turn["state"]) for turn in agent("list")["turns"]] == [(2, "open"), (1, "done")]
    assert [turn["prompt"] for turn in agent("list", paths=["a.py"])["turns"]] == ["Shout"]
    assert agent("list", limit=1)["earlier"] == 1
    assert agent("show")["actions"][0]["command"] == "make b"
    assert "-one\n+ONE\n" in agent("diff", turn=1)["patch"]
    assert "+new\n" in agent("diff", turn="2.1")["patch"]
    assert agent("cat", checkpoint="1", path="a.py")["text"] == "one\ntwo\nthree\n"
    runs = agent("blame", path="a.py")["lines"]
    assert [(run["line"], run["lines"], run["turn"]) for run in runs] == [(1, 1, 1), (2, 2, None)]
    found = agent("grep", pattern="one", ignoreCase=True)["matches"]
    assert {(match["text"], match["present"]) for match in found} == {("one", False), ("ONE", True)}
    assert (tree(root), agent.workspace.status().open_turns) == (before, [2])


def test_a_checkpoint_before_something_risky(agent, root):
    write(root, {"a": "good\n"})
    agent.begin()
    assert agent("save", name="safe")["name"] == "safe"
    agent.act({"a": "bad\n"})
    assert agent.refusal("save", name="safe")["kind"] == "name-taken"
    assert "-good\n+bad\n" in agent("diff", turn="safe", to="now")["patch"]
    assert agent("list")["checkpoints"][0]["name"] == "safe"


def test_pages_add_up_to_the_whole(agent):
    text = "".join(f"line {number}\n" for number in range(3000)) + "x" * 30_000
    agent.turn({"long": text}, "p" * 50_000)
    assert "".join(page["text"] for page in agent.pages("cat", checkpoint="now", path="long")) == text
    assert "".join(page["patch"] for page in agent.pages("diff")).count("\n+line ") == 3000
    found = agent.pages("grep", pattern="^line ...$|^x")
    assert sum(len(page["matches"]) for page in found) == 901
    assert found[-1]["matches"][-1]["text"].endswith("and 29700 more characters")
    assert agent("list")["turns"][0]["prompt"].endswith("more characters")
    assert "1 to 1" in agent.refusal("show", page=2)["hint"]


def test_a_turn_of_many_files_is_bounded(agent):
    agent.turn({f"file-{number}": f"{number}" for number in range(400)})
    assert agent("list")["turns"][0]["files"][-1] == "… and 380 more"
    assert len({file["path"] for page in agent.pages("show") for file in page["files"]}) == 400
    assert agent("revert", turn=1)["files"][-1] == "… and 380 more"


def test_files_as_people_save_them(agent, root):
    write(root, {"latin": b"caf\xe9\r\n"})
    agent.turn({"latin": b"th\xe9\r\n", "image": b"\0\1\2", os.fsdecode(b"odd\xff"): "text\n"})
    patch = agent("diff")["patch"]
    assert "-café\r\n+thé\r\n" in patch
    assert "Binary file image was added\n" in patch
    assert len(agent("show")["files"]) == 3
    assert agent.refusal("cat", checkpoint="now", path="image")["kind"] == "not-text"


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("show", {"turn": 9}, "Turn 9 does not exist"),
        ("cat", {"path": "a"}, "needs `checkpoint`"),
        ("grep", {"pattern": "("}, "not a regular expression"),
        ("list", {"limit": "many"}, "Bad `limit`"),
        ("diff", {"turn": 1.1}, "Bad `turn`"),
        ("diff", {"page": 0}, "no page 0"),
        ("grep", {"pattern": "1", "paths": ["*.py"]}, "There is no *.py"),
        ("rewind", {}, "no tool 'rewind'"),
    ],
)
def test_bad_input_is_explained(agent, tool, arguments, words):
    agent.turn({"a": "1"})
    assert words in agent.refusal(tool, **arguments)["message"]


def test_with_no_history(agent):
    assert agent("list")["turns"] == []
    assert agent.refusal("revert", turn=1)["kind"] == "no-history"
