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
    expect(window.row("removed by turn")).to_be_visible()
    window.dismiss()
    answer("Hutch: Find the Turn That Broke a Command…", "fails now", "grep -q needle asked.txt")
    expect(page.locator(".xterm-rows")).to_contain_text("made it fail", timeout=60_000)
