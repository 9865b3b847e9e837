"""The commands that restore, and the review that comes before them."""

import pytest

from hutch_ls.link.connect import open_workspace
from tests.agents.hooks import gemini_chat
from tests.nvim.editor import text, turn
from tests.support import write

LINES = ["one", "two", "three", "four", "five", "six"]
# Answers each question with the first item that holds the next of the words in `answers`.
SELECT = """
_G.answers, _G.asked = {}, {}
vim.ui.select = function(items, options, on_choice)
  local labels, word = vim.tbl_map(options.format_item, items), table.remove(answers, 1)
  table.insert(asked, labels)
  vim.schedule(function()
    on_choice(vim.iter(items):find(function(item) return options.format_item(item):find(word, 1, true) end))
  end)
end
"""


def changed(**replacements):
    return [replacements.get(line, line) for line in LINES]


def answer(editor, *words):
    editor.lua("answers = ...", list(words))


@pytest.fixture
def two_turns(root):
    write(root, {"a.txt": text(LINES), "b.txt": "b\n"})
    turn(root, "First job", {"a.txt": text(changed(one="ONE"))})
    turn(root, "Second job", {"a.txt": text(changed(one="ONE", three="THREE", six="SIX")), "b.txt": "B\n"})


def test_a_rename_is_previewed_as_one_file(root, start):
    write(root, {"a.txt": text(LINES)})
    turn(root, "Rename it", {"a.txt": None, "b.txt": text(changed(one="ONE"))})
    editor = start("b.txt")
    editor.run("Hutch")
    assert "D b.txt" not in editor.sees("R b.txt → a.txt  +1 −1")


def test_the_picker_previews_the_highlighted_turn_and_its_scope(root, start, two_turns):
    editor = start("a.txt")
    editor.run("Hutch")
    editor.sees("╭ Rewind to before turn 2", "M a.txt  +2 −2", "codex")
    editor.type("j")
    editor.sees("╭ Rewind to before turn 1", "M a.txt  +3 −3")
    editor.type("s")
    editor.sees("Scope: files only")
    editor.type("s")
    assert "Files that will change" not in editor.sees("Scope: conversation only")
    editor.type("q")
    editor.no_longer_sees("Scope")
    assert len(editor.nvim.windows) == len(editor.nvim.buffers) == 1
    assert (root / "b.txt").read_text() == "B\n"

    # Enter comes before the plan of its row has been seen, so it does nothing.
    editor.run("Hutch")
    editor.sees("╭ Rewind to before turn 2")
    editor.type("j<CR>")
    editor.sees("╭ Rewind to before turn 1")
    assert (root / "b.txt").read_text() == "B\n"
    editor.type("<CR>")
    editor.shows(LINES)


def test_an_open_review_follows_the_history(root, start, two_turns):
    editor = start("a.txt").connected()
    editor.run("Hutch rewind 2")
    editor.sees("<CR> rewind")
    turn(root, "Third job", {"c.txt": "c\n"})
    editor.sees("D c.txt")


def test_turns_can_be_picked_with_ui_select(root, start, two_turns):
    editor = start("a.txt", config=SELECT + "require('hutch').setup({ picker = 'select' })")
    answer(editor, "First job")
    editor.run("Hutch revert")
    editor.sees("Revert turn 1")
    editor.type("<CR>")
    editor.shows(changed(three="THREE", six="SIX"))


def test_revert_a_hunk_then_a_file(root, start, two_turns):
    editor = start("a.txt")
    editor.type("Otyped<Esc>jj:Hutch revert-hunk<CR>")
    editor.sees("No hunk under the cursor")
    editor.type("G:Hutch revert-hunk<CR>")
    editor.shows(["typed", *changed(one="ONE", three="THREE")])
    editor.sees(
        "Reverted hunk 2 of a.txt from turn 2, 'Second job': 1 file changed. :Hutch redo reverses it."
    )
    editor.run("Hutch revert-file")
    editor.sees("M a.txt  +1 −1")
    editor.type("<CR>")
    editor.shows(["typed", *changed(one="ONE")])
    assert (root / "b.txt").read_text() == "B\n"


def test_actions_run_what_the_lenses_offer(root, start, two_turns):
    editor = start("a.txt", config=SELECT)
    editor.sees("Keep · Reject")
    answer(editor, "Revert this hunk")
    editor.type("3G:Hutch actions<CR>")
    editor.sees("Revert hunk 1 of a.txt from turn 2, 'Second job'", "M a.txt  +1 −1")
    editor.type("<CR>")
    editor.shows(changed(one="ONE", six="SIX"))

    editor.sees(":Hutch redo reverses it.")
    answer(editor, "Redo")
    editor.type("gra")
    editor.sees("<CR> redo")
    editor.type("<CR>")
    editor.shows(changed(one="ONE", three="THREE", six="SIX"))


def test_a_conflict_writes_nothing_until_each_file_is_settled(root, start, two_turns):
    write(root, {"b.txt": "mine\n"})
    editor = start("a.txt", config=SELECT)
    editor.type("3GA mine<Esc>:Hutch! undo<CR>")
    editor.sees(
        "nothing is written until you choose", "! a.txt: you edited line 3", "! b.txt: you edited line 1"
    )
    answer(editor, "b.txt", "leave the file")
    editor.type("c")
    editor.sees("→ Skip: leave the file as it is", "nothing is written")
    assert editor.lines("a.txt")[2] == "THREE mine"

    answer(editor, "a.txt", "Overwrite")
    editor.type("<CR>")
    editor.sees("→ Overwrite: take the old side of line 3", "<CR> undo")
    assert (root / "a.txt").read_text() == text(changed(one="ONE", three="THREE", six="SIX"))
    editor.type("<CR>")
    editor.sees("Left out", "b.txt")
    editor.type("q")
    assert editor.lines() == changed(one="ONE")
    assert (root / "b.txt").read_text() == "mine\n"

    editor.run("Hutch redo")
    editor.shows(changed(one="ONE", three="THREE mine", six="SIX"))


def test_a_choice_does_not_cover_a_conflict_that_came_after_it(root, start, two_turns):
    editor = start("a.txt", config=SELECT)
    editor.type("3GA mine<Esc>:Hutch undo<CR>")
    editor.sees("! a.txt: you edited line 3")
    answer(editor, "Overwrite")
    editor.type("c")
    editor.sees("<CR> undo")
    write(root, {"b.txt": "mine\n"})
    editor.type("<CR>")
    editor.sees("! b.txt: you edited line 1", "nothing is written")
    assert (root / "b.txt").read_text() == "mine\n"


def test_overwrite_removes_only_text_that_the_preview_showed(root, start, two_turns):
    write(root, {"b.txt": "seen\n"})
    editor = start("a.txt", config=SELECT)
    editor.run("Hutch undo")
    editor.sees("! b.txt: you edited line 1")
    answer(editor, "Overwrite")
    editor.type("c")
    editor.sees("<CR> undo", "seen")
    write(root, {"b.txt": "written later\n"})
    editor.type("<CR>")
    editor.sees("has changed since the preview", "written later", "<CR> undo")
    assert (root / "b.txt").read_text() == "written later\n"
    assert editor.lines("a.txt") == changed(one="ONE", three="THREE", six="SIX")

    editor.type("<CR>")
    editor.shows(changed(one="ONE"))
    assert (root / "b.txt").read_text() == "b\n"


def test_a_choice_for_all_files_covers_those_that_offer_it(root, start):
    write(root, {"a.txt": "a\n", "logo.bin": b"\0old"})
    turn(root, "Redraw", {"a.txt": "A\n", "logo.bin": b"\0new"})
    write(root, {"a.txt": "mine\n", "logo.bin": b"\0mine"})
    editor = start("a.txt", config=SELECT)
    editor.run("Hutch undo")
    editor.sees("! a.txt", "! logo.bin")
    answer(editor, "all 2 files", "Mark", "logo.bin", "Overwrite")
    editor.type("c")
    editor.sees("→ Mark", "! logo.bin", "nothing is written")
    editor.type("c")
    editor.sees("→ Mark", "<CR> undo")
    assert [label.split(":")[0] for label in editor.lua("return asked[4]")] == ["Skip", "Overwrite"]


def test_uncertain_changes_need_a_yes(root, start):
    write(root, {"a.txt": "old\n"})
    with open_workspace(root) as workspace:
        workspace.begin_turn("s1")
        write(root, {"a.txt": "whose?\n"})
        workspace.end_session("s1")
    editor = start("a.txt")
    editor.run("Hutch rewind 1")
    editor.sees("Changes that may be yours", "nothing is written")
    editor.type("u")
    editor.sees("→ Keep them")
    editor.type("u")
    editor.sees("→ Undo them too")
    editor.type("<CR>")
    editor.shows(["old"], "a.txt")


def test_undo_asks_whose_turn(root, start):
    write(root, {"a.txt": "a\n", "b.txt": "b\n"})
    turn(root, "One", {"a.txt": "A\n"}, session="left")
    turn(root, "Two", {"b.txt": "B\n"}, session="right")
    editor = start("a.txt", config=SELECT)
    answer(editor, "left")
    editor.run("Hutch undo")
    editor.sees("Rewind to before turn 1, 'One'")
    editor.type("<CR>")
    editor.sees("Later turns of other sessions stay")
    editor.shows(["a"], "a.txt")
    assert (root / "b.txt").read_text() == "B\n"
    assert len(editor.lua("return asked")) == 1


def test_a_named_checkpoint_holds_the_last_keystroke(root, start):
    write(root, {"a.txt": "a\n"})
    editor = start("a.txt", config=SELECT)
    editor.type("A unsaved<Esc>:Hutch save before the rewrite<CR>")
    editor.sees('Saved "before the rewrite"')
    assert editor.nvim.funcs.getcompletion("Hutch restore before th", "cmdline") == ["the rewrite"]
    editor.type("ccother<Esc>:write<CR>:edit b.txt<CR>:bwipeout a.txt<CR>")
    answer(editor, "before the rewrite", "before the rewrite")
    editor.run("Hutch restore")
    editor.sees("Restore everything exactly as at 'before the rewrite'", "M a.txt")
    editor.type("<CR>")
    editor.sees("1 file changed")
    assert (editor.lines("a.txt"), editor.modified("a.txt")) == (["a unsaved"], True)
    assert editor.buffer().name.endswith("b.txt")
    assert (root / "a.txt").read_text() == "a\n"
    editor.run("Hutch forget")
    editor.sees('Forgot "before the rewrite"')


def test_the_conversation_is_forked_only_when_asked(start, root, tmp_path):
    gemini_chat(root, tmp_path / "chats/original", {"First": {"a": "1\n"}, "Second": {"a": "2\n"}})
    editor = start("a")
    editor.run("Hutch undo")
    editor.sees("Files that will change")
    editor.type("<CR>")
    editor.sees("Fork the conversation of Gemini CLI")
    assert not list(tmp_path.glob("chats/session-*"))
    editor.type("f")
    editor.sees("yank the command")
    editor.type("y")
    editor.shows(["1"])
    assert editor.lua("return vim.fn.getreg('\"')").startswith("gemini --resume ")
