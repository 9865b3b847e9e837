"""Merging a turn in again, and merging by words."""

from playwright.sync_api import expect

from tests.support import write

BEFORE = "one\nf(a, b)\nthree\nfour\n"


def test_a_turn_under_unsaved_text_is_merged_into_it(window):
    write(window.root, {"under.txt": BEFORE})
    window.open("under.txt")
    window.type_at(4, " mine")
    window.turn("Write under the editor", {"under.txt": "much longer\n" + BEFORE})
    window.press("under your unsaved text", "Merge")
    window.choose("Apply")
    merged = "much longer\n" + BEFORE.replace("four", "four mine")
    window.expect_text(merged)
    window.save()
    assert window.read("under.txt") == merged.encode()


def test_an_undone_turn_is_reapplied_from_its_row(window):
    window.turn("Come back again", {"again.txt": BEFORE})
    window.hutch("undo")
    window.show_timeline()
    row = window.timeline.filter(has_text="Come back again")
    row.hover()
    row.get_by_role("button", name="Reapply Turn").click()
    window.choose("Apply")
    window.expect_disk("again.txt", BEFORE)


def test_a_merge_by_words_is_previewed(window):
    write(window.root, {"words.txt": BEFORE})
    window.turn("Rename", {"words.txt": BEFORE.replace("(a", "(agent")})
    write(window.root, {"words.txt": BEFORE.replace("a, b", "agent, mine")})
    window.run("Hutch: Undo Last Turn")
    expect(window.row("words.txt")).to_contain_text("you edited line 2")
    window.choose("Merge words")
    expect(window.preview).to_contain_text("f(a, mine)")
    window.choose("Apply")
    window.expect_disk("words.txt", BEFORE.replace("b)", "mine)"))
