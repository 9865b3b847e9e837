"""Both sides of a conflict, and merging a turn in again."""

from tests.nvim.editor import hutch, text, turn
from tests.support import write

LINES = ["one", "f(a, b)", "three", "four"]


def test_a_turn_under_unsaved_text_is_merged_into_it(root, start):
    write(root, {"a.txt": text(LINES)})
    turn(root, "Elsewhere", {"b.txt": "b\n"})
    editor = start("a.txt")
    editor.connected()
    editor.type("4GA mine<Esc>")
    editor.run("Hutch merge")
    editor.sees("No turn has changed this file under unsaved text.")
    turn(root, "Shout", {"a.txt": text(["ONE", *LINES[1:]])})
    editor.sees("Turn 2 changed a.txt under your unsaved text. :Hutch merge")
    editor.run("Hutch merge")
    editor.sees("<CR> reapply")
    editor.type("<CR>")
    merged = ["ONE", "f(a, b)", "three", "four mine"]
    editor.shows(merged)
    editor.save()
    editor.until(lambda: (root / "a.txt").read_text() == text(merged))


def test_an_undone_turn_is_picked_and_reapplied(root, start):
    write(root, {"a.txt": text(LINES)})
    turn(root, "Shout", {"a.txt": text(["ONE", *LINES[1:]])})
    hutch(root, "undo")
    editor = start("a.txt")
    editor.run("Hutch reapply")
    editor.sees("[undone] Shout", "<CR> reapply")
    editor.type("<CR>")
    editor.shows(["ONE", *LINES[1:]])


def test_a_conflict_shows_both_sides_and_the_merge_by_words(root, start):
    write(root, {"a.txt": text(LINES)})
    turn(root, "Rename", {"a.txt": text(LINES).replace("(a", "(agent")})
    write(root, {"a.txt": text(LINES).replace("a, b", "agent, mine")})
    editor = start("a.txt")
    editor.run("Hutch undo")
    editor.sees("you edited line 2", "│ f(agent, mine)", "│ f(a, b)", "│ f(a, mine)")
