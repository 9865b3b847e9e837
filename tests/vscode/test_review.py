"""Keeping, rejecting and commenting: in files, in the Review view and in diff editors."""

import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.support import write
from tests.vscode.window import HOSTILE, SHOWN, VISIBLE_TEXT, expect_equal, expect_text_only, expect_tooltip

BEFORE = "one\nb\nc\ntwo\ne\nf\nthree\n"
AFTER = "ONE\nb\nc\nTWO\ne\nf\nTHREE\n"


@pytest.fixture
def window(window):
    """With nothing pending from other tests."""
    window.hutch("keep", "--all")
    expect(window.to_review).to_be_hidden()
    window.show_review()
    return window


def expect_count(window, hunks):
    expect(window.to_review).to_have_text(f"{hunks} to review")


def press_in_row(window, text, button):
    row = window.review.filter(has_text=text).first
    row.hover()
    row.get_by_label(button, exact=True).click()


def expect_side(place, side, text):
    lines = place.locator(f".editor.{side} .view-lines:not(.line-delete) > .view-line")
    expect_equal(lambda: lines.evaluate_all(VISIBLE_TEXT), text)


def told_to_the_agent(window):
    """What a hook fetches with a prompt. A real hook would leave a second session to the later tests."""
    program = "from hutch_ls import Workspace; print(Workspace('.').take_notices('cli'))"
    return subprocess.check_output(
        [sys.executable, "-c", program], cwd=window.root, env=window.code_server.env, text=True
    )


def tinted(window):
    return window.editor.locator(".view-overlays > div:has([class*=ced-])")


def test_hunks_are_answered_in_the_file_around_unsaved_typing(window):
    write(window.root, {"answer.txt": BEFORE})
    window.turn("Shout", {"answer.txt": AFTER})
    expect_count(window, 3)
    expect(window.page.locator('.activitybar .badge[aria-label^="Hutch"]')).to_have_text("3")
    expect(window.review).to_contain_text(["answer.txt+3 −3", "ONEline 1", "TWOline 4", "THREEline 7"])

    window.open("answer.txt")
    window.type_at(2, "\nmine")
    expect(window.review).to_contain_text(["unsaved", "ONEline 1", "TWOline 5", "THREEline 8"])
    expect_equal(window.notes, ["− one", "− two", "− three"])
    expect(tinted(window)).to_have_count(3)

    window.lenses.filter(has_text="Keep").first.click()
    expect_equal(window.notes, ["− two", "− three"])
    assert window.read("answer.txt") == AFTER.encode()
    expect_count(window, 2)
    window.key("u")
    expect_count(window, 3)

    window.go_to_line(1)
    window.key("k")
    window.expect_cursor(5, 1)
    window.key("j")
    window.expect_text("ONE\nb\nmine\nc\ntwo\ne\nf\nTHREE\n")
    window.expect_cursor(8, 1)
    expect_equal(window.notes, ["− three"])
    expect(window.lenses.filter(has_text="Keep")).to_have_count(1)

    window.run("Show or Focus Hover")
    expect(window.hover).to_contain_text(re.compile("In place of:.*three", re.S))
    window.hover.get_by_text("Reject").click()
    window.expect_text("ONE\nb\nmine\nc\ntwo\ne\nf\nthree\n")
    window.expect_disk("answer.txt", "ONE\nb\nc\ntwo\ne\nf\nthree\n")
    window.expect_dirty("answer.txt")
    expect(window.to_review).to_be_hidden()
    expect(tinted(window)).to_have_count(0)
    window.redo.click()
    expect_count(window, 1)


def test_keys_lead_across_files_and_answer_from_both_sides_of_a_diff(window):
    write(window.root, {"walk1.txt": BEFORE, "walk2.txt": BEFORE})
    window.turn(
        "Walk",
        {"walk1.txt": "top\n\n" + BEFORE.replace("three", "3"), "walk2.txt": "one\nb\nc\ne\nf\nthree\n"},
    )
    expect_count(window, 3)
    active = window.group.locator(".tab.active .label-name")
    for key, name, line in [("n", "walk1", 1), ("n", "walk1", 9), ("n", "walk2", 4), ("p", "walk1", 9)]:
        window.key(key)
        expect(active).to_have_text(f"{name}.txt")
        window.expect_cursor(line, 1)

    window.group.get_by_label("Review File Side by Side").click()
    expect_side(window.group, "original", BEFORE)
    window.group.locator(".editor.modified .view-line", has_text="top").click()
    window.type_at(4, " mine")
    expect_side(window.group, "original", BEFORE.replace("b", "b mine"))
    window.save()
    window.group.locator(".editor.original .view-line", has_text="three").click()
    window.key("j")
    window.expect_disk("walk1.txt", "top\n\n" + BEFORE.replace("b", "b mine"))
    expect(active).to_have_text("walk2.txt (review)")
    expect_side(window.group, "original", BEFORE)

    window.group.get_by_label("Reject File").click()
    window.expect_disk("walk2.txt", BEFORE)
    expect(window.tab("(review)")).to_have_text(["walk1.txt (review)"])
    expect_side(window.group, "original", BEFORE.replace("b", "b mine"))
    window.group.locator(".codelens-decoration a", has_text="Keep").click()
    expect(window.tab("(review)")).to_have_count(0)
    expect(window.to_review).to_be_hidden()
    assert window.read("walk1.txt").startswith(b"top")


def test_one_tab_holds_every_kind_of_change_and_sheds_the_answered_files(window):
    write(window.root, {"all1.txt": "old\n", "all2.txt": "doomed\n", "all3.bin": b"\0\1"})
    window.turn("Mix", {"all1.txt": "new\n", "all2.txt": None, "all3.bin": b"\0\2", "all4.txt": "added\n"})
    expect_count(window, 4)
    window.to_review.click()
    entries = window.group.locator(".multiDiffEntry:visible")

    def answer(name, lens, left):
        entries.filter(has_text=name).locator(".codelens-decoration a", has_text=lens).click()
        expect(window.tabs).to_have_text([f"Hutch Review ({left} files)"])

    expect_side(entries.filter(has_text="all2.txt"), "original", "doomed\n")
    expect(entries.filter(has_text="all3.bin")).to_contain_text("Binary file changed")
    answer("all2.txt", "Reject the deletion", 3)
    answer("all1.txt", "Keep", 2)
    assert (window.read("all1.txt"), window.read("all2.txt")) == (b"new\n", b"doomed\n")

    window.group.get_by_label("Reject All").click()
    expect(window.row("all4.txt")).to_contain_text("deleted")
    assert window.read("all3.bin") == b"\0\2"
    window.choose("Apply")
    expect(window.tabs).to_have_count(0)
    assert [window.read(name) for name in ("all1.txt", "all3.bin", "all4.txt")] == [b"new\n", b"\0\1", None]


def test_the_view_follows_a_running_turn_a_terminal_and_a_commit(window):
    name = "$(bug) [a](command:b).md"
    write(window.root, {"rows.txt": BEFORE})
    with window.open_turn(HOSTILE):
        expect(window.status).to_contain_text("working")
        write(window.root, {"rows.txt": AFTER, name: f"{HOSTILE}\n", "seen.txt": "x\n", "sealed.txt": "y\n"})
        expect_count(window, 6)
        expect(window.review).to_have_count(7)
        press_in_row(window, "TWO", "Reject")
        window.expect_disk("rows.txt", AFTER.replace("TWO", "two"))
        expect(window.status).to_contain_text("working")
    expect_count(window, 5)
    expect(window.review).to_have_count(6)
    row = window.review.filter(has_text="[a]")
    expect_text_only(row, name)
    expect_tooltip(row, SHOWN)
    press_in_row(window, "rows.txt", "Keep")
    expect_count(window, 3)

    window.hutch("keep", "--path", window.root / "seen.txt")
    expect_count(window, 2)
    git = ["git", "-C", window.root, "-c", "user.name=Me", "-c", "user.email=me@example.com"]
    for command in (["add", "sealed.txt"], ["commit", "--quiet", "--message", "Seal"]):
        subprocess.run([*git, *command], env=window.code_server.env, check=True)
    expect_count(window, 1)
    window.run("Hutch: Keep All")
    expect(window.page.locator(".sidebar")).to_contain_text("Nothing waits for review")
    assert window.hutch("review", "--json")["files"] == []


def test_an_offer_that_has_gone_stale_writes_nothing(window):
    write(window.root, {"offer.txt": "old\n"})
    window.turn("Soon kept", {"offer.txt": "new\n"})
    window.open("offer.txt")
    reject = window.offered("Reject this hunk")
    window.hutch("keep", "--all")
    reject.click()
    expect(window.toast("A hunk has changed since it was listed")).to_be_visible()
    assert window.read("offer.txt") == b"new\n"


def test_a_comment_follows_its_line_and_leaves_with_the_next_prompt(window):
    def comments():
        return [(each["line"], each["text"]) for each in window.hutch("review", "--json")["comments"]]

    write(window.root, {"remark.txt": "a\nb\n"})
    window.turn("Add a line", {"remark.txt": "a\nb\nadded\n"})
    window.open("remark.txt")
    threads = window.editor.locator(".review-widget")
    expect(window.lenses.first).to_be_visible()
    window.editor.locator(".view-line", has_text="added").hover()
    window.editor.locator(".comment-range-glyph.line-hover").click(force=True)
    expect(threads.locator(".monaco-editor.focused")).to_be_visible()
    window.keyboard.insert_text("**Why** this?")
    threads.get_by_role("button", name="Add Comment").click()
    expect(threads.locator(".comment-body")).to_have_text("**Why** this?")
    expect(threads).to_have_count(1)

    window.editor.locator(".view-line").first.click()
    window.type_at(1, "\nmine")
    window.key("c")
    expect(window.picker).to_contain_text("on Line 2")
    window.picker.locator("input[type=text]").fill("Never mind")
    window.keyboard.press("Enter")
    expect(window.review).to_contain_text(["this?remark.txt:4", "Never mindremark.txt:2"])
    press_in_row(window, "Never mind", "Remove Comment")
    expect(threads).to_have_count(1)

    threads.locator(".review-comment").hover()
    threads.get_by_label("Edit Comment").click()
    expect(threads.locator(".monaco-editor.focused")).to_be_visible()
    window.keyboard.press("Control+a")
    window.keyboard.insert_text("Drop it")
    threads.get_by_role("button", name="Save").click()
    expect_equal(comments, [(4, "Drop it")])

    window.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    window.run("Hutch: Copy Comments as Markdown")
    expect(window.toast("Copied 1 comment")).to_be_visible()
    assert re.search(
        "`remark.txt:4`.*added.*Drop it", window.page.evaluate("navigator.clipboard.readText()"), re.S
    )

    window.save()
    with window.open_turn("Go on"):
        assert "remark.txt:4" in told_to_the_agent(window)
    expect(threads).to_have_count(0)


def test_a_setting_hides_review(window):
    write(window.root, {"quiet.txt": "old\n"})
    window.turn("Quietly", {"quiet.txt": "new\n"})
    window.open("quiet.txt")
    signs = [
        window.review_header,
        window.to_review,
        window.lenses.first,
        tinted(window),
        window.group.get_by_label("Keep File"),
    ]
    settings = {".vscode/settings.json": '{"hutch.review": false}', ".hutch.toml": "review = false\n"}
    for sign in signs:
        expect(sign).to_be_visible()
    for path, text in settings.items():
        write(window.root, {path: text})
        try:
            for sign in signs:
                expect(sign).to_be_hidden()
        finally:
            write(window.root, {path: None})
        for sign in signs:
            expect(sign).to_be_visible()
