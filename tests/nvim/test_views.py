"""Diffs, lenses and blame, and outside text in all of them."""

import re

import pytest

from tests.nvim.editor import text, turn
from tests.support import write

BEFORE = ["gone", "keep", "naïve 😀 = old", "keep too", "last"]
AFTER = ["keep", "naïve 😀 = fresh", "keep too"]
HOSTILE = "%{execute('let hit=1')}%#Error# $(zap) **b** \x1b[31m\u202e\nnext"


@pytest.fixture
def one_turn(root):
    write(root, {"NOTES": text(BEFORE), "logo.bin": b"\0\1"})
    turn(root, "Tidy up", {"NOTES": text(AFTER), "logo.bin": b"\0\2", "new.py": "print(1)\n"})


def test_the_inline_diff_of_a_file_with_no_filetype(start, one_turn):
    editor = start("NOTES", config="vim.keymap.set('n', ']h', '<Plug>(hutch-next)')")
    editor.run("Hutch inline")
    editor.sees("gone", "last")
    assert editor.buffer().options["filetype"] == ""
    assert editor.highlighted("HutchDelete") == ["gone", "naïve 😀 = old", "last"]
    assert editor.highlighted("HutchAddWord") == ["fresh"]
    for keys, hunk in [("]h", 2), ("2]h", 1), (":Hutch prev<CR>", 3)]:
        editor.type(keys)
        editor.sees(f"Hunk {hunk} of 3")
        assert editor.cursor()[0] == hunk
    editor.run("Hutch inline")
    editor.no_longer_sees("gone")
    assert not editor.modified()


def test_lenses_and_blame_follow_typing_and_have_switches(start, one_turn):
    editor = start("NOTES")
    editor.sees("Keep · Reject")
    editor.run("Hutch lens")
    editor.no_longer_sees("Tidy up")
    editor.type("Omine<Esc>:Hutch blame on<CR>")
    rows = editor.sees("turn 1 just now · Tidy up").splitlines()
    assert ["Tidy up" in row for row in rows[:4]] == [False, False, True, False]
    editor.run("Hutch blame")
    editor.no_longer_sees("Tidy up")
    editor.run("Hutch lens on")
    editor.sees("Keep · Reject")


def test_side_by_side_and_all_files(start, one_turn):
    editor = start("NOTES")
    editor.run("Hutch split")
    editor.sees("NOTES (without turn 1)")
    windows = editor.nvim.current.tabpage.windows
    assert [(window.buffer[:], window.options["diff"]) for window in windows] == [
        (BEFORE, True),
        (AFTER, True),
    ]
    editor.type("q")
    assert [window.options["diff"] for window in editor.nvim.windows] == [False]

    editor.run("Hutch diff")
    editor.sees("Turn 1: 3 files", "M NOTES  +1 −3", "M logo.bin  binary", "A new.py  +1 −0")
    assert editor.highlighted("HutchDeleteWord").count("old") == 1
    editor.type("]]s")
    editor.sees("NOTES (before turn 1)", "NOTES (after turn 1)")
    editor.type("qG<CR>")
    assert editor.lines() == ["print(1)"]
    assert editor.buffer().name.endswith("/new.py")


def test_hostile_prompts_and_names_show_as_text(root, start):
    name = "%{1+1} `x` $HOME|é.txt"
    write(root, {name: "a\n"})
    turn(root, HOSTILE, {name: "b\n", "new\nline\udcff": "c\n"}, agent="\x1b]0;x\x07")
    editor = start(name, size=(200, 32), config="require('hutch').setup({ blame = true })")
    editor.until(lambda: editor.look().count("%{execute(") >= 2)
    editor.run("Hutch diff")
    editor.sees(f"M {name}", "A new line")
    editor.type("G<CR>")
    assert editor.lines() == ["c"]
    editor.type(":tabonly<CR>:Hutch<CR>")
    screen = editor.sees("%#Error# $(zap) **b** <1b>[31m<202e>", f"M {name}")
    assert "╭ Rewind to before turn 1, '%{execute('let hit=1')}%#Error#" in screen
    assert not re.search("[\x00-\x09\x0b-\x1f\u202e]", screen)
    editor.type("<CR>")
    editor.sees("2 files changed")
    assert editor.lines(name) == ["a"]
    assert "hit" not in editor.nvim.vars


def test_replies_and_commands_show_as_text(root, start):
    write(root, {"a.txt": "a\n"})
    editor = start("a.txt", size=(160, 32))
    editor.lua(
        """
        local hutch, said = require("hutch"), ...
        hutch.turn_begin({ session = "s", prompt = "yes" })
        hutch.action_begin({ session = "s", tool = "shell", command = "make " .. said })
        hutch.action_end({ session = "s", failed = true })
        hutch.turn_end({ session = "s", reply = "Built " .. said })
        """,
        HOSTILE,
    )
    shown = "%{execute('let hit=1')}%#Error# $(zap) **b** <1b>[31m<202e> next"
    editor.run("Hutch diff 1")
    editor.sees("Prompt  yes", f"1.1     [failed] make {shown}", f"Reply   Built {shown}")
    editor.type("q:Hutch<CR>")
    editor.sees("yes ↳ Built %{execute('let hit=1')}")
    assert "hit" not in editor.nvim.vars


def test_text_is_escaped_cut_and_dated(start):
    editor = start()
    fit = "return require('hutch.ui.text').fit(...)"
    assert editor.lua(fit, "a\x1b[31m\u202e\x85\0\r\nb", 40) == "a<1b>[31m<202e><85><00> b"
    assert editor.lua(fit, "日本語" * 100_000, 6) == "日本…"
    ages = """
        vim.env.TZ = "Asia/Kolkata"
        return vim.tbl_map(function(seconds)
          return require("hutch.ui.text").age(os.date("!%Y-%m-%dT%H:%M:%S.000Z", os.time() - seconds))
        end, ...)
    """
    days = range(1, 1500, 7)
    expected = ["just now", "5 min ago", "2 h ago", *(f"{day} d ago" for day in days)]
    assert editor.lua(ages, [0, 300, 7200, *(day * 86400 for day in days)]) == expected
