"""What is left of a turn, and what a command is aimed at, in a window with a short history of its own."""

import json
import re
import subprocess
from contextlib import closing
from functools import partial

import pytest
from playwright.sync_api import expect

from hutch_ls.history.context import store_lock
from hutch_ls.link.connect import open_workspace
from tests.agents.real.agents import Pi
from tests.agents.real.rig import Network
from tests.support import write
from tests.vscode.code_server import ROWLESS_CLICK
from tests.vscode.window import NOTES, expect_equal

OLD = "a\nb\nc\nd\ne\n"
NEW = "A\nb\nc\nd\nE\n"
TINTED_LINES = """rows => rows.sort((one, other) => one.offsetTop - other.offsetTop)
    .flatMap((row, index) => row.querySelector("[class*=ced-]") ? [index + 1] : [])"""
LONG_PROMPT = "Add a coupon field to the checkout page and validate it on the server"


@pytest.fixture(scope="module")
def shared_window(code_server):
    with code_server.window(code_server.project("turns"), height=1400) as window:
        window.show_timeline()
        yield window


@pytest.fixture
def hutch(window, monkeypatch):
    """The window's history, without the time that it takes to start the command line."""
    for name in ("HUTCH_HOME", "TMPDIR"):
        monkeypatch.setenv(name, window.code_server.env[name])
    with open_workspace(window.root) as workspace:
        yield workspace
        for each in workspace.sessions():
            workspace.end_session(each.session)


def turn(window, hutch, prompt, files, session="chat"):
    number = hutch.begin_turn(session, prompt=prompt, agent="bot", conversation=[]).turn
    write(window.root, files)
    hutch.end_turn(session)
    expect(window.status).to_have_text(f"Turn {number}")
    return number


def row(window, text):
    return window.timeline.filter(has_text=text)


def button(place, label):
    """A row shows its buttons under the mouse, where the tooltip of the row above can be in the way."""
    found = place.get_by_label(label)

    def is_shown():
        place.page.mouse.move(0, 0)
        place.hover(position={"x": 60, "y": 10}, force=True)
        return found.is_visible()

    expect_equal(is_shown, True)
    return found


def press(window, place, label, outcome):
    """A click in the very instant of a refresh is refused, and then made again."""
    refused = window.toast("nothing was done")
    while True:
        button(place, label).click()
        expect(outcome.or_(refused).first).to_be_visible()
        if outcome.is_visible():
            return
        window.run("Notifications: Clear All Notifications")


def labels_in(place):
    return lambda: place.locator(".view-line span[class*=ced-]:visible").evaluate_all(NOTES)


def is_in_sight(place, text):
    """Whether a row's text is drawn before the row is cut."""
    return place.locator(".monaco-icon-label-container").evaluate(
        """(label, text) => {
            const node = label.querySelector(".monaco-highlighted-label").firstChild, range = new Range();
            const leaf = node.firstChild ?? node, start = leaf.textContent.indexOf(text);
            range.setStart(leaf, start);
            range.setEnd(leaf, start + text.length);
            return range.getBoundingClientRect().right <= label.getBoundingClientRect().right;
        }""",
        text,
    )


def test_what_was_taken_back_is_marked_in_the_timeline_and_in_open_diffs(window, hutch):
    write(window.root, dict.fromkeys(["one.txt", "two.txt", "zed.txt"], OLD))
    number = turn(window, hutch, LONG_PROMPT, dict.fromkeys(["one.txt", "two.txt", "zed.txt"], NEW))
    whole = row(window, "Add a coupon")
    whole.click()
    press(window, whole, "Show All Changes of Turn", window.tab("Hutch: turn"))
    expect(window.group.locator(".multiDiffEntry .header:visible")).to_have_count(3)
    row(window, "one.txt").click()
    expect(window.tab("one.txt")).to_be_visible()

    window.hutch("revert", number, "--path", window.root / "one.txt", "--hunk", 1)
    expect_equal(labels_in(window.group), ["taken back"])
    press(window, row(window, "two.txt"), "Revert File", window.row("Apply"))
    window.choose("Apply")
    expect(window.timeline).to_contain_text(
        ["partly taken back", re.compile("one.txt.?partly taken back"), re.compile("two.txt.?taken back")]
    )
    button(row(window, "two.txt"), "Reapply")
    expect(row(window, "two.txt").get_by_label("Revert File")).to_have_count(0)
    expect(window.status).to_have_text(f"Turn {number}: partly taken back")
    window.tab(f"Hutch: turn {number}").click()
    expect_equal(labels_in(window.group), ["taken back"] * 3)

    row(window, "Restores").click()
    expect(window.timeline).to_contain_text(
        [f"Revert two.txt from turn {number}", f"Revert hunk 1 of one.txt from turn {number}"]
    )
    row(window, "Restores").click()
    window.hutch("undo")
    expect(whole).to_contain_text("undone")
    window.page.mouse.move(0, 0)
    assert is_in_sight(whole, re.match(r"\s*(now|\d+m) · undone", whole.inner_text())[0].strip())
    assert not is_in_sight(whole, "validate it")
    whole.click()


def test_a_checkpoint_has_files_and_a_plan_can_leave_some_out(window, hutch):
    paths = ["p.cfg", "q.cfg", "r.cfg"]
    write(window.root, dict.fromkeys(paths, OLD))
    window.hutch("save", "before refactor")
    window.run("Hutch: Save Checkpoint…")
    expect(window.picker).to_contain_text("A name for the present state")
    window.keyboard.type("before refactor \n")
    expect(window.picker).to_contain_text("already a checkpoint")
    window.keyboard.type("2\n")
    expect(window.page.locator(".statusbar")).to_contain_text('Saved checkpoint "before refactor 2"')

    write(window.root, dict.fromkeys(paths, NEW))
    saved = row(window, "before refactor 2")
    saved.click()
    row(window, "p.cfg").click()
    expect(window.tab("p.cfg (since before refactor 2)")).to_be_visible()
    window.group.locator(".editor.modified:visible").click()
    window.run("Hutch: Revert File…")
    expect(window.picker).to_contain_text("Restore p.cfg")
    window.dismiss()
    press(window, row(window, "p.cfg"), "Restore File", window.row("Apply"))
    window.choose("Apply")
    expect(row(window, "p.cfg")).to_have_count(0)
    assert [window.read(path).decode() for path in paths] == [OLD, NEW, NEW]

    press(window, saved, "Restore Checkpoint", window.row("Apply"))
    window.choose("Leave Files Out")
    expect(window.picker.locator(".quick-input-title")).to_have_text("Leave Files Out")
    window.choose("q.cfg")
    window.picker.get_by_role("button", name="OK").click()
    expect(window.picker).to_contain_text("leaving out q.cfg")
    window.choose("Apply")
    window.expect_disk("r.cfg", OLD)
    assert window.read("q.cfg") == NEW.encode()
    saved.click()


def test_a_real_agents_reverted_turn_says_so(window, hutch, tmp_path):
    write(window.root, {"real.txt": OLD})
    with closing(Network(tmp_path)) as network:
        agent = Pi(network, window.root)
        agent.install()
        agent.turn("Shout", agent.edit("real.txt", "a", "A"))
    done = hutch.show()
    expect(window.status).to_have_text(f"Turn {done.turn}")
    window.run("Hutch: Revert Turn…")
    window.choose("Shout")
    window.choose("Apply")
    expect(window.status).to_have_text(f"Turn {done.turn}: code taken back")
    expect(row(window, "Shout")).to_contain_text("code taken back")
    assert window.read("real.txt") == OLD.encode()


def test_lines_and_edits_keep_their_authors_and_markers_are_opened(window, hutch):
    write(window.root, {"mixed.txt": OLD, "other.txt": OLD})
    first = turn(window, hutch, "Open", {"mixed.txt": "x\ny\n" + OLD, "other.txt": "x\n" + OLD})
    turn(window, hutch, "Close", {"other.txt": "x\n" + OLD + "z\n"})
    window.open("mixed.txt")
    window.type_at(1, "\nmine")
    tinted = partial(window.editor.locator(".view-overlays > div").evaluate_all, TINTED_LINES)
    expect_equal(tinted, [1, 3])
    hutch.keep(all=True)
    expect_equal(tinted, [])
    window.run("Hutch: Toggle Inline Diff")
    expect_equal(tinted, [1, 3])
    window.run("Hutch: Hide Inline Diff")
    window.save()
    window.tidy()

    write(window.root, {"mixed.txt": "my x\nmine\ny\n" + OLD})
    window.run("Hutch: Revert Turn…")
    window.choose(f"{first}. Open")
    window.choose("Mark 1 conflict")
    expect(window.row(re.compile(f"other.txt.?changed · turn {first + 1}'s changes stay"))).to_be_visible()
    window.choose("Apply")
    expect(window.toast("Conflict markers were written in mixed.txt")).to_be_visible()
    expect(window.editor).to_contain_text("<<<<<<<")


def test_changes_that_are_hard_to_see(window, hutch):
    write(window.root, {"dos.txt": OLD, "run.sh": OLD, "latin.txt": "a\ncafé 1\n".encode("latin-1")})
    (window.root / "run.sh").chmod(0o644)
    with window.open_turn("Fiddle") as number:
        row(window, "Fiddle").click()
        expect(row(window, "No files changed yet")).to_be_visible()
        write(window.root, {"latin.txt": "a\ncafé 2\n".encode("latin-1")})
        expect(row(window, "latin.txt")).to_be_visible()
        write(window.root, {"dos.txt": OLD.replace("\n", "\r\n").encode()})
        (window.root / "run.sh").chmod(0o755)
    expect(window.status).to_have_text(f"Turn {number}")
    for name, note in [("dos.txt", "line ends LF → CRLF"), ("run.sh", "mode 100644 → 100755")]:
        row(window, name).click()
        expect(window.tab(name)).to_contain_text(note)
        expect(window.group.locator(".editor.modified:visible")).to_contain_text(f"(the same text · {note})")
    row(window, "Fiddle").click()

    window.open("latin.txt")
    expect(window.lenses.filter(has_text="Fiddle")).to_be_visible()
    expect_equal(window.notes, ["− café 1"])
    window.editor.locator(".view-line", has_text="caf").hover(position={"x": 10, "y": 10})
    window.hover.get_by_text(f"Show turn {number}").click()
    expect(window.tab(f"Hutch: turn {number}")).to_be_visible()
    window.tab("latin.txt").click()
    window.run("Hutch: Toggle Inline Diff")
    expect(window.editor.locator(".dirty-diff-glyph")).to_have_count(1)
    window.run("Hutch: Hide Inline Diff")


def test_a_row_that_is_clicked_during_a_refresh_acts_on_no_other_file(window, hutch):
    write(window.root, {"clicked.txt": OLD, "active.txt": OLD})
    turn(window, hutch, "Edit a pair", {"clicked.txt": NEW, "active.txt": NEW})
    window.open("active.txt")
    row(window, "Edit a pair").click()
    expect(row(window, "clicked.txt")).to_be_visible()
    with store_lock(hutch.status(scan=False).store, 60):
        # The save waits for the lock, and the timeline's request waits behind it.
        window.run("Hutch: Save Checkpoint…")
        expect(window.picker).to_contain_text("A name for the present state")
        window.keyboard.type("slow\n")
        window.run("Hutch: Refresh")
        button(row(window, "clicked.txt"), "Revert File").click()
    expect(window.picker).to_contain_text("Revert clicked.txt from turn")
    window.dismiss()
    window.keyboard.press(ROWLESS_CLICK)
    expect(window.toast("nothing was done")).to_be_visible()
    expect(window.picker).to_be_hidden()
    window.tidy()
    row(window, "Edit a pair").click()


def test_a_redo_button_reverses_its_own_restore_once(window, hutch):
    names = ["left", "middle", "right"]
    turns = [turn(window, hutch, f"Add {name}", {name: "x\n"}, session=name) for name in names]
    window.run("Hutch: Revert Turn…")
    expect(window.row("Add left")).to_contain_text("session left")
    window.choose("Add left")
    window.choose("Apply")
    window.expect_disk("left", None)
    for number in turns[1:]:
        hutch.revert(number)
    window.run("Notifications: Show Notifications")
    notice = window.page.locator(".notifications-center .notification-list-item", has_text="Add left")
    notice.get_by_role("button", name="Redo").click()
    window.expect_disk("left", "x\n")
    window.tidy()

    expect(window.redo).to_have_attribute("aria-label", re.compile(f"Revert turn {turns[2]}"))
    window.redo.dblclick(delay=100)
    window.expect_disk("right", "x\n")
    # This queues behind any second redo.
    window.run("Hutch: Revert Turn…")
    expect(window.row("Add middle")).to_contain_text("code taken back")
    window.dismiss()
    assert window.read("middle") is None


def functions(names, gap):
    """They begin and end alike, so a diff can draw one at several places."""
    return gap.join(f"/**\n * {name}\n */\nfunction {name}() {{\n  return 1;\n}}\n" for name in names)


@pytest.mark.parametrize("gap", ["\n", ""], ids=["spaced", "dense"])
def test_the_peek_reverts_a_function_wherever_it_is_drawn(window, hutch, gap):
    path = f"peek{len(gap)}.txt"
    write(window.root, {path: functions("abcde", gap)})
    turn(window, hutch, "Shuffle", {path: functions("acdxe", gap)})
    window.open(path)
    window.run("Hutch: Toggle Inline Diff")
    for left in ("abcdxe", "abcde"):
        window.keyboard.press("Control+Home")
        glyphs = window.editor.locator(".dirty-diff-glyph")
        expect(glyphs.first).to_be_attached()
        window.run("Show Next Change")
        window.editor.locator(".peekview-widget").get_by_label("Revert This Hunk").click()
        window.expect_disk(path, functions(left, gap))
        expect(window.editor.locator(".dirty-diff-deleted")).to_have_count(0)
        window.keyboard.press("Escape")
    window.run("Hutch: Hide Inline Diff")


def test_file_commands_reach_a_files_oldest_turn(window, hutch):
    lines = []
    for number in range(7):
        lines.append(f"line {number}\n\n")
        with hutch.turn(f"Add line {number}", session="chat"):
            write(window.root, {"aged.txt": "".join(lines)})
    window.open("aged.txt")
    window.run("Hutch: Show File Side by Side")
    expect(window.rows).to_have_count(7)
    window.keyboard.press("Escape")
    expect(window.editor).to_have_class(re.compile(r"\bfocused\b"))
    window.go_to_line(3)
    window.run("Hutch: Revert Hunk at Cursor")
    window.expect_disk("aged.txt", "".join(lines[:1] + lines[2:]))


def test_a_live_run_is_refused_before_any_question(window, hutch):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as agent:
        number = hutch.begin_turn("chat", pid=agent.pid, supervised=True).turn
        write(window.root, {"live.txt": "x\n"})
        window.run("Hutch: Undo Last Turn")
        expect(window.toast(f"Turn {number} is still running under")).to_be_visible()
        expect(window.picker).to_be_hidden()
        hutch.end_turn("chat")
    window.tidy()


def notebook(source):
    cell = {"cell_type": "code", "metadata": {}, "source": [source], "outputs": [], "execution_count": None}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 2}, indent=1)


def test_unsaved_notebook_cells_are_named_and_kept(window, hutch):
    write(window.root, {"book.ipynb": notebook("old"), "beside.txt": OLD})
    turn(window, hutch, "Edit the notebook", {"book.ipynb": notebook("new"), "beside.txt": NEW})
    window.find("book.ipynb")
    cell = window.page.locator(".cell-editor-container .view-line", has_text="new")
    cell.click()
    window.keyboard.type(" + mine")
    window.expect_dirty("book.ipynb")

    window.run("Hutch: Save Checkpoint…")
    expect(window.picker).to_contain_text("A name for the present state")
    window.keyboard.type("cells\n")
    expect(window.toast("without the unsaved cells of book.ipynb")).to_be_visible()
    window.run("Hutch: Undo Last Turn")
    expect(window.row("book.ipynb")).to_contain_text("unsaved changes that Hutch cannot record")
    window.choose("Apply")
    expect(window.toast("Left out: book.ipynb")).to_be_visible()
    assert (window.read("book.ipynb").decode(), window.read("beside.txt").decode()) == (notebook("new"), OLD)
    expect(cell).to_contain_text("mine")
