"""The status bar, lenses, inline diff, blame, timeline and diff editors."""

import re

from playwright.sync_api import expect

from tests.support import write
from tests.vscode.window import HOSTILE, SHOWN, expect_equal, expect_text_only, expect_tooltip

BEFORE = "🙂 wait = 10\nb\nc\ngone\nd\ne\n"
AFTER = "🙂 wait = 25\nb\nc\nd\ne\nnew\n"


def test_the_status_bar_follows_a_turn_from_a_terminal(window):
    with window.open_turn("Take a while") as turn:
        expect(window.status).to_have_text(f"Turn {turn}: working")
        expect(window.status.locator(".codicon-loading")).to_be_visible()
    expect(window.status).to_have_text(f"Turn {turn}")

    window.hutch("run", "--prompt", "Run a command", "--", "sh", "-c", f"echo hi > '{window.root}/ran.txt'")
    expect(window.status).to_have_text(f"Turn {turn + 1}")
    window.hutch("undo")
    expect(window.status).to_have_text(f"Turn {turn}")
    expect(window.redo).to_be_visible()
    window.status.click()
    expect(window.row("Take a while")).to_be_visible()
    window.dismiss()


def test_a_lens_opens_the_inline_diff(window):
    write(window.root, {"inline.txt": BEFORE})
    turn = window.turn("Wait longer", {"inline.txt": AFTER})
    window.open("inline.txt")
    window.lenses.filter(has_text="Wait longer").first.click()
    window.hutch("keep", "--path", window.root / "inline.txt")
    expect(window.lenses).to_have_count(0)
    expect_equal(window.notes, ["− 🙂 wait = 10", "↑ − gone"])
    expect(window.editor.locator(".dirty-diff-glyph")).to_have_count(3)

    window.editor.locator(".view-line", has_text="new").click()
    window.type_at(2, "\nmine")
    window.keyboard.press("Alt+F5")
    window.expect_cursor(5, 1)
    window.keyboard.press("Alt+F5")
    window.expect_cursor(7, 1)
    window.keyboard.press("Shift+Alt+F5")
    window.expect_cursor(5, 1)

    window.run("Show or Focus Hover")
    hover = window.hover
    expect(hover).to_contain_text(re.compile(f"Turn {turn} removed 1 line.*gone", re.S))
    hover.get_by_text("Revert this hunk").click()
    window.expect_text("🙂 wait = 25\nb\nmine\nc\ngone\nd\ne\nnew\n")
    expect(window.editor.locator(".dirty-diff-glyph")).to_have_count(2)

    window.editor.locator(".dirty-diff-glyph").first.click(position={"x": 1, "y": 5}, force=True)
    peek = window.editor.locator(".peekview-widget")
    expect(peek).to_contain_text("wait = 10")
    peek.get_by_label("Revert This Hunk").click()
    window.expect_disk("inline.txt", "🙂 wait = 10\nb\nc\ngone\nd\ne\nnew\n")

    window.run("Hutch: Hide Inline Diff")
    expect(window.editor.locator(".dirty-diff-glyph")).to_have_count(0)


def test_hunks_are_reverted_by_lens_and_by_key_and_lenses_have_a_switch(window):
    write(window.root, {"hunks.txt": BEFORE})
    turn = window.turn("Three hunks", {"hunks.txt": AFTER})
    window.open("hunks.txt")
    window.go_to_line(6)
    window.keyboard.press("Control+Alt+h")
    window.keyboard.press("x")
    window.expect_text("🙂 wait = 25\nb\nc\nd\ne\n")
    reverts = window.lenses.filter(has_text="Reject")
    expect(reverts).to_have_count(2)
    reverts.first.click()
    window.expect_text("🙂 wait = 10\nb\nc\nd\ne\n")
    expect(reverts).to_have_count(1)

    window.code_action(f"Rewind to before turn {turn}")
    expect(window.picker).to_contain_text(f"Rewind to before turn {turn}")
    window.dismiss()
    expect(reverts).to_have_count(1)
    window.run("Hutch: Toggle Code Lenses")
    expect(window.lenses).to_have_count(0)
    window.run("Hutch: Toggle Code Lenses")
    expect(reverts).to_have_count(1)


def test_blame_names_the_turn_behind_each_run_of_lines(window):
    first = window.turn("Write it", {"blame.txt": "a\nb\nc\n"})
    second = window.turn("Change the end", {"blame.txt": "a\nb\nC\n"})
    window.open("blame.txt")
    window.run("Hutch: Toggle Turn Blame")

    def notes():
        return [re.sub(" · .* · ", ": ", note) for note in window.notes()]

    expect_equal(notes, [f"Turn {first}: Write it", f"Turn {second}: Change the end"])
    window.type_at(3, " is mine now")
    expect_equal(notes, [f"Turn {first}: Write it"])
    window.run("Hutch: Toggle Turn Blame")
    expect_equal(notes, [])


def test_the_timeline_leads_to_diffs_and_rewinds_an_action(window):
    write(window.root, {"src/tree.txt": "old\n"})
    with window.open_turn("Use two tools") as turn:
        for tool, path in [("edit", "src/tree.txt"), ("create", "leaf.txt")]:
            window.hutch("action", "begin", "--tool", tool, "--path", window.root / path)
            write(window.root, {path: "fresh\n"})
            window.hutch("action", "end")
    window.show_timeline()
    row = window.timeline.filter(has_text="Use two tools")
    expect(row).not_to_contain_text("working")
    row.click()
    window.timeline.filter(has_text="tree.txt").click()
    expect(window.tabs).to_contain_text([f"tree.txt (turn {turn})"])
    expect(window.group.locator(".editor.original")).to_contain_text("old")
    expect(window.group.locator(".editor.modified")).to_contain_text("fresh")

    row.hover()
    row.get_by_label("Show All Changes of Turn").click()
    expect(window.group.locator(".multiDiffEntry .header:visible")).to_contain_text(["leaf.txt", "tree.txt"])

    action = window.timeline.filter(has_text=f"{turn}.2 create")
    action.hover()
    action.get_by_label("Rewind to Turn").click()
    expect(window.picker).to_contain_text(f"Rewind to before action {turn}.2")
    window.choose("Apply")
    window.expect_disk("leaf.txt", None)
    assert window.read("src/tree.txt") == b"fresh\n"


def test_hostile_prompts_and_names_stay_text(window):
    name = "$(bug) [a](command:b).txt"
    turn = window.turn(HOSTILE, {"hostile.txt": "x\n", name: "x\n"})
    window.hutch("save", "$(bug) [a](command:b)")
    window.open("hostile.txt")

    expect_text_only(window.editor.locator(".codelens-decoration").first, "$(bug) **bold**")
    window.hutch("keep", "--path", window.root / "hostile.txt")
    expect(window.editor.locator(".view-overlays [class*=ced-]")).to_have_count(0)
    expect(window.editor.locator(".codelens-decoration")).to_have_count(0)
    window.run("Show or Focus Hover")
    expect_text_only(window.hover.locator(".rendered-markdown").first, "$(bug) **bold** [click](command:")
    expect(window.hover.locator("a[data-href]")).to_have_text([re.compile("Show turn"), "In this file"])
    window.keyboard.press("Escape")

    window.show_timeline()
    row = window.timeline.filter(has_text=f" {turn}. $")
    expect_text_only(row, SHOWN[:40])
    expect_tooltip(row, SHOWN)

    window.run("Hutch: Rewind to Turn…")
    expect_text_only(window.row("**bold**"), SHOWN)
    window.keyboard.press("Enter")
    expect_text_only(window.row("[a]"), name)
    expect_text_only(window.picker.locator(".quick-input-title"), "'$(bug) **bold** [click](command:")
    window.dismiss()

    write(window.root, {name: None})
    window.run("Hutch: Restore Checkpoint…")
    window.choose("[a]")
    window.choose("Apply")
    expect_text_only(window.toast("1 file changed"), "exactly as at '$(bug) [a](command:b)'")


def test_replies_and_commands_show_as_text(window):
    turn = window.hutch("turn", "begin", "--agent", "bot", "--prompt", "yes", "--json")["turn"]
    window.hutch("action", "begin", "--tool", "shell", "--command", f"make {HOSTILE}")
    write(window.root, {"built.txt": "x\n"})
    window.hutch("action", "end", "--failed")
    window.hutch("turn", "end", "--reply", f"Built {HOSTILE}")

    window.show_timeline()
    row = window.timeline.filter(has_text=f"{turn}. yes")
    expect_text_only(row, f"↳ Built {SHOWN[:40]}")
    expect_tooltip(row, f"Built {SHOWN}")
    row.click()
    action = window.timeline.filter(has_text=f"{turn}.1 shell")
    expect_text_only(action, f"failed · make {SHOWN[:40]}")
    expect_tooltip(action, f"make {SHOWN}")

    window.run("Hutch: Rewind to Turn…")
    expect_text_only(window.row(f"{turn}. yes"), f"↳ Built {SHOWN}")
    window.dismiss()
