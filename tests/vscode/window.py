"""What a person sees and does in a VS Code window, and in a terminal beside it."""

import json
import re
import subprocess
from contextlib import contextmanager, suppress

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from tests.support import eventually, write

VISIBLE_TEXT = """lines => lines
    .sort((one, other) => one.offsetTop - other.offsetTop)
    .map(line => line.textContent.replaceAll("\u00a0", " ")).join("\\n")"""
NOTES = """spans => spans.map(span => getComputedStyle(span, "::after").content)
    .filter(content => content != "none")
    .map(content => content.replaceAll("\u00a0", " ").slice(1, -1).trim())"""

HOSTILE = "$(bug) **bold** [click](command:workbench.action.reloadWindow) <b>x</b> \x1b[31m%{x}\u202e"
SHOWN = r"$(bug) **bold** [click](command:workbench.action.reloadWindow) <b>x</b> \x1b[31m%{x}\u202e"
MARKUP = ".codicon-bug, b, strong:has-text('bold'), a[data-href], a[href*=command]"

# For what follows every test, since a key is far quicker than the command palette.
SHORTCUTS = {
    "workbench.action.files.saveFiles": "Alt+F6",
    "workbench.action.closeAllGroups": "Alt+F7",
    "notifications.clearAll": "Alt+F10",
}


class Window:
    def __init__(self, code_server, page, root):
        self.code_server = code_server
        self.page = page
        self.root = root
        self.keyboard = page.keyboard
        self.status = page.locator('[id="hutch.hutch.turn"]')
        self.redo = page.locator('[id="hutch.hutch.redo"]')
        self.picker = page.locator(".quick-input-widget")
        # A closed picker keeps its rows, and the next one puts other text in them.
        self.rows = self.picker.locator(".monaco-list-row:visible")
        self.toasts = page.locator(".notifications-toasts .notification-list-item")
        self.tabs = page.locator(".tabs-container .tab")
        self.group = page.locator(".editor-group-container.active")
        self.editor = self.group.locator('.monaco-editor[data-uri^="vscode-remote"]').first
        self.lenses = self.editor.locator(".codelens-decoration a")
        self.hover = page.locator(".monaco-hover:not(.workbench-hover):visible")
        self.preview = page.locator('.monaco-editor[data-uri^="hutch-preview"] .view-lines')
        self.timeline = page.locator('.sidebar .monaco-list[aria-label="Timeline"] .monaco-list-row')
        self.review = page.locator('.sidebar .monaco-list[aria-label="Review"] .monaco-list-row')
        self.review_header = page.locator(".sidebar .pane-header", has_text="Review")
        self.to_review = page.locator('[id="hutch.hutch.review"]')

    # In a terminal.

    def hutch(self, *arguments, root=None, status=0):
        command = [self.code_server.bin / "hutch", "-C", root or self.root, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.code_server.env, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done.stdout

    @contextmanager
    def open_turn(self, prompt, root=None):
        turn = self.hutch("turn", "begin", "--agent", "bot", "--prompt", prompt, "--json", root=root)["turn"]
        yield turn
        self.hutch("turn", "end", root=root)

    def turn(self, prompt, files, root=None):
        """An agent writes `files`. Returns the turn's number, once the window has heard of it."""
        with self.open_turn(prompt, root) as turn:
            write(root or self.root, files)
        if not root:
            expect(self.status).to_have_text(f"Turn {turn}")
        return turn

    def read(self, path):
        file = self.root / path
        return file.read_bytes() if file.exists() else None

    def expect_disk(self, path, content):
        wanted = content.encode() if isinstance(content, str) else content
        expect_equal(lambda: self.read(path), wanted)

    # In the window.

    def run(self, command):
        self._quick_open(f">{command}", command)

    def find(self, path):
        """Open a file in whichever kind of editor it has."""
        self._quick_open(str(self.root / path), path.rsplit("/")[-1])

    def open(self, path):
        self.find(path)
        expect(self.editor).to_have_attribute("data-uri", re.compile(f"/{re.escape(path)}$"))
        expect(self.editor).to_have_class(re.compile(r"\bfocused\b"))

    def _quick_open(self, query, label):
        """The list is made once, and closes if an editor takes the focus, so it may be opened anew."""
        name = self.page.locator(".label-name", has_text=re.compile(f"^{re.escape(label)}$"))

        def is_chosen():
            self.keyboard.press("F1")
            with suppress(PlaywrightTimeout):
                self.picker.locator("input[type=text]").fill(query, timeout=10_000)
                self.rows.filter(has=name).first.click(timeout=10_000)
                return True
            self.keyboard.press("Escape")
            return False

        eventually(is_chosen, 60)

    def key(self, key):
        """One of Hutch's own, after their prefix."""
        self.keyboard.press("Control+Alt+h")
        self.keyboard.press(key)

    def code_action(self, title):
        self.offered(title).click()

    def offered(self, title):
        """A row of the menu of code actions."""
        self.run("Quick Fix...")
        action = self.page.locator(".action-widget .monaco-list-row", has_text=title)
        # The menu ignores the pointer until that has moved.
        action.hover(force=True)
        return action

    def row(self, text):
        return self.rows.filter(has_text=text).first

    def choose(self, text):
        self.row(text).click()

    def dismiss(self):
        """Leave a picker that has a preview."""
        expect(self.preview).to_be_visible()
        self.keyboard.press("Escape")
        expect(self.tab("Hutch Preview")).to_have_count(0)

    def toast(self, text):
        return self.toasts.filter(has_text=text)

    def press(self, toast, button):
        self.toast(toast).get_by_role("button", name=button, exact=True).click()

    def tab(self, name):
        return self.tabs.filter(has_text=name)

    def go_to_line(self, line):
        for key in ["Control+Home", *["ArrowDown"] * (line - 1), "End"]:
            self.keyboard.press(key)

    def type_at(self, line, text):
        """At the end of the line."""
        self.go_to_line(line)
        self.keyboard.type(text)
        expect(self.group.locator(".tab.active")).to_have_class(re.compile(r"\bdirty\b"))

    def save(self):
        """A prompt that the file is newer would leave the tab dirty."""
        self.keyboard.press("Control+s")
        expect(self.group.locator(".tab.active")).not_to_have_class(re.compile(r"\bdirty\b"))

    def expect_text(self, text):
        expect_equal(lambda: self.editor.locator(".view-line").evaluate_all(VISIBLE_TEXT), text)

    def expect_dirty(self, *names):
        expect(self.page.locator(".tab.dirty .label-name")).to_have_text(list(names))

    def expect_cursor(self, line, column):
        expect(self.page.locator('[id="status.editor.selection"]')).to_have_text(f"Ln {line}, Col {column}")

    def notes(self):
        """The text that decorations add at the ends of lines."""
        return self.editor.locator(".view-line span[class*=ced-]").evaluate_all(NOTES)

    def show_timeline(self):
        """At full height, since rows that are scrolled away are not in the page."""
        self._show_side_bar(review=False)

    def show_review(self):
        self._show_side_bar(review=True)

    def _show_side_bar(self, review):
        if not self.page.locator(".sidebar .title-label", has_text="Hutch").is_visible():
            self.page.locator('.activitybar li:has(a[aria-label^="Hutch"])').click()
        wanted = str(review).lower()
        if self.review_header.get_attribute("aria-expanded") != wanted:
            self.review_header.locator(".twisty-container").click()
        expect(self.review_header).to_have_attribute("aria-expanded", wanted)

    def tidy(self):
        """Back to no picker, no tabs and no notifications."""
        self.keyboard.press("Escape")
        if self.page.locator(".tab.dirty").count():
            self.keyboard.press(SHORTCUTS["workbench.action.files.saveFiles"])
            self.expect_dirty()
        if self.tabs.count():
            self.keyboard.press(SHORTCUTS["workbench.action.closeAllGroups"])
            expect(self.tabs).to_have_count(0)
        self.clear_toasts()

    def clear_toasts(self):
        """A restore's notification comes after its files are written, and so can arrive just now."""

        def are_gone():
            self.keyboard.press(SHORTCUTS["notifications.clearAll"])
            with suppress(AssertionError):
                expect(self.toasts).to_have_count(0, timeout=4000)
                return True

        eventually(are_gone, 60)


def expect_equal(probe, wanted):
    try:
        eventually(lambda: probe() == wanted, 60)
    except AssertionError:
        assert probe() == wanted


def expect_text_only(place, text):
    expect(place).to_contain_text(_as_text(text))
    expect(place.locator(MARKUP)).to_have_count(0)


def expect_tooltip(row, text):
    """As text only. A redraw of the tree takes a tooltip away, so the pointer may have to come again."""
    tooltip = row.page.locator(".workbench-hover")

    def shows():
        row.page.mouse.move(0, 0)
        row.hover()
        with suppress(AssertionError):
            expect(tooltip).to_contain_text(_as_text(text), timeout=4000)
            return True

    eventually(shows, 60)
    expect(tooltip.locator(MARKUP)).to_have_count(0)


def _as_text(text):
    # An invisible space before the bracket is what keeps VS Code from drawing an icon or a link.
    return re.compile(re.escape(text).replace(r"\(", r"[\u200a\u200b]?\(").replace(r"\ ", r"\s"))
