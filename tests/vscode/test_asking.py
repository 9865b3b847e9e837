"""A file's history, a search of history, and bisect."""

from playwright.sync_api import expect

from tests.support import write


def test_history_search_and_bisect(window):
    write(window.root, {"asked.txt": "top\nthe needle\n"})
    window.turn("Clear out", {"asked.txt": "top\n"})
    page = window.page

    def answer(command, prompt, text):
        window.run(command)
        expect(page.locator(".quick-input-message")).to_contain_text(prompt)
        page.keyboard.type(text)
        page.keyboard.press("Enter")

    window.open("asked.txt")
    window.run("Hutch: Show File History…")
    expect(window.row("modified")).to_be_visible()
    window.choose("added")
    expect(page.locator(".view-lines", has_text="needle")).to_be_visible()
    answer("Hutch: Search History…", "regular expression", "need.e")
    window.choose("removed by turn")
    window.expect_cursor(2, 1)
    # The turns of other tests are older than the file.
    check = "test ! -e asked.txt || grep -q needle asked.txt"
    answer("Hutch: Find the Turn That Broke a Command…", "fails now", check)
    expect(page.locator(".xterm-rows", has_text="made it fail: 'Clear out'")).to_be_visible()
    window.run("View: Toggle Panel Visibility")
