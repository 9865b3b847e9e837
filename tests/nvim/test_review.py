"""Keeping, rejecting and commenting on pending hunks."""

import os

import pytest

from hutch_ls import Workspace
from tests.nvim.editor import text, turn
from tests.support import write

KEYS = """
for key, name in pairs({ gy = "keep", gx = "reject", gc = "comment" }) do
  vim.keymap.set({ "n", "x" }, "\\\\" .. key, "<Plug>(hutch-" .. name .. ")")
end
vim.keymap.set("n", "]h", "<Plug>(hutch-next)")
vim.keymap.set("n", "[h", "<Plug>(hutch-prev)")
"""
BEFORE = ["one = 1", "", "two = 2", "", "naïve = old", "", "last"]
AFTER = ["one = 10", "", "two = 2", "", "naïve = fresh", ""]


@pytest.fixture
def two_turns(root):
    write(root, {"a.py": text(BEFORE)})
    turn(root, "Grow", {"a.py": text(["one = 5", *BEFORE[1:]])})
    turn(root, "Tidy", {"a.py": text(AFTER), "src/b.py": "b\n"})


def listed(editor):
    items = editor.nvim.funcs.getqflist()
    return [(os.path.basename(editor.nvim.buffers[item["bufnr"]].name), item["lnum"]) for item in items]


def comes_to(editor, name, line):
    editor.until(lambda: (os.path.basename(editor.buffer().name), editor.cursor()[0]) == (name, line))


def test_a_review_from_the_first_hunk_to_the_last(root, start, two_turns):
    editor = start("a.py", config=KEYS, size=(80, 24)).connected()
    editor.sees("4 to review")
    editor.type("3GA  # mine<Esc>:Hutch review<CR>")
    editor.sees("turns 1, 2  Tidy", "] Hutch review", "naïve = old")
    assert listed(editor) == [("a.py", 1), ("a.py", 5), ("a.py", 7), ("b.py", 1)]
    assert editor.highlighted("HutchDeleteWord") == ["1", "old"]
    assert editor.highlighted("HutchAddWord") == ["10", "fresh"]
    assert not any("mine" in run for run in editor.highlighted("HutchAdd"))
    editor.no_longer_sees("Keep · Reject")

    for keys, name, line in [("2]h", "a.py", 6), ("]h", "b.py", 1), ("]h", "a.py", 1), ("3G[h", "a.py", 1)]:
        editor.type(keys)
        comes_to(editor, name, line)
    editor.type("\\gy")
    comes_to(editor, "a.py", 5)
    editor.sees("Kept 1 hunk of a.py", "3 to review")
    assert (root / "a.py").read_text() == text(AFTER)
    editor.run("Hutch unkeep")
    editor.sees("4 to review")
    editor.type("3G\\gx")
    editor.sees("No pending hunk here")

    editor.type("5G\\gx")
    comes_to(editor, "a.py", 6)
    assert editor.lines()[2:5] == ["two = 2  # mine", "", "naïve = old"]
    editor.type("\\gx")
    comes_to(editor, "b.py", 1)
    editor.type("\\gy")
    comes_to(editor, "a.py", 1)
    editor.type("\\gy")
    editor.no_longer_sees("Quickfix")
    editor.no_longer_sees("to review")
    assert (root / "a.py").read_text() == text(["one = 10", *BEFORE[1:]])
    assert editor.lines() == ["one = 10", "", "two = 2  # mine", *BEFORE[3:]]
    editor.run("Hutch review")
    editor.sees("Nothing waits for review")


def test_ranges_files_and_comments_with_no_review_open(root, start, two_turns):
    editor = start("a.py", config=KEYS).connected()
    editor.type("ggVjj\\gcWhy %{this}?<CR>")
    editor.sees("goes with your next prompt")
    editor.type("ggV4j\\gy")
    editor.sees("Kept 2 hunks of a.py")
    editor.run("1,2Hutch reject-all")
    editor.sees("`reject-all` takes no range")
    editor.run("Hutch reject-file")
    editor.sees("╭ Reject 1 hunk of a.py")
    editor.type("<CR>")
    editor.shows([*AFTER, "last"])
    editor.run("Hutch comments")
    editor.sees("Yanked 1 comment")
    assert "`a.py:1-3`" in editor.nvim.funcs.getreg('"')

    editor.run("Hutch keep-all")
    editor.sees("Kept 1 hunk of src/b.py")
    editor.run("Hutch review")
    assert editor.sees("» Why %{this}?").splitlines()[3] == "» Why %{this}?"
    editor.type("2G:Hutch uncomment<CR>")
    editor.no_longer_sees("» Why")
    with Workspace(root) as workspace:
        assert workspace.comment_list().comments == []


def test_the_list_follows_an_agent_and_answers_files_with_no_text(root, start):
    write(root, {"a.bin": b"\0\1", "b.txt": "gone\n", "c.txt": "c\n", "d.txt": "d\n"})
    turn(root, "%{execute('let hit=1')} \x1b[31m", {"a.bin": b"\0\2", "b.txt": None})
    editor = start(config=KEYS)
    editor.run("Hutch review")
    editor.until(lambda: editor.look().count("%{execute('let hit=1')} <1b>[31m") == 3)
    editor.type("\\gx")
    comes_to(editor, "b.txt", 1)
    editor.until(lambda: editor.highlighted("HutchDelete") == ["gone"])
    assert (root / "a.bin").read_bytes() == b"\0\1"

    editor.nvim.funcs.setqflist([{"text": "the person's own list"}])
    turn(root, "More", {"c.txt": "C\n", "d.txt": "D\n"})
    editor.sees("3 to review")
    assert [item["text"] for item in editor.nvim.funcs.getqflist()] == ["the person's own list"]
    editor.run("colder")
    editor.until(lambda: listed(editor) == [("b.txt", 1), ("c.txt", 1), ("d.txt", 1)])
    editor.type("\\gx")
    comes_to(editor, "c.txt", 1)
    assert (root / "b.txt").read_text() == "gone\n"

    editor.type(":copen<CR>G\\gx")
    editor.until(lambda: listed(editor) == [("c.txt", 1)])
    assert [(root / name).read_text() for name in ("c.txt", "d.txt")] == ["C\n", "d\n"]
    editor.run("Hutch review off")
    editor.sees("Keep · Reject")
    assert editor.highlighted("HutchDelete") == []
    assert "hit" not in editor.nvim.vars
