"""Long histories, forgotten checkpoints and things that went wrong, in a window that others do not share."""

import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.support import write
from tests.vscode.window import expect_equal

MANY_TURNS = """
from hutch_ls import Workspace

with Workspace() as workspace:
    for number in range(1, 211):
        with workspace.turn(session="long", prompt="Find the needle" if number == 2 else "Stack hay"):
            (workspace.root / "count.txt").write_text(f"{number}\\n")
"""
KILLED_UNDO = """
import os
from hutch_ls import Workspace

def die_halfway(label, done, total):
    if (label, done) == ("Restore", 1):
        os._exit(9)

Workspace(progress=die_halfway).undo(session="cli")
"""


@pytest.fixture(scope="module")
def shared_window(code_server):
    root = code_server.project("long")
    assert python(code_server, root, MANY_TURNS) == 0
    with code_server.window(root) as window:
        yield window


def python(code_server, root, program):
    return subprocess.run([sys.executable, "-c", program], cwd=root, env=code_server.env).returncode


def test_the_picker_keeps_its_place_and_its_search_when_it_lists_earlier_turns(window):
    newest = window.hutch("status", "--json")["turn"]
    highlighted = window.picker.locator(".monaco-list-row.focused")
    window.run("Hutch: Rewind to Turn…")
    expect(highlighted).to_contain_text(f"{newest}. ")
    window.keyboard.press("ArrowUp")
    expect(highlighted).to_contain_text("Earlier turns")
    window.keyboard.press("Enter")
    expect(highlighted).to_contain_text(f"{newest - 50}. Stack hay")
    expect(window.preview).to_contain_text(f"What turn {newest - 50} did")

    window.keyboard.type("needle")
    expect(window.rows.first).to_contain_text(f"Earlier turns ({newest - 200})")
    window.keyboard.press("Enter")
    expect(window.rows).to_contain_text(["2. Find the needle"])
    expect(window.rows).to_have_count(1)
    expect(window.preview).to_contain_text("What turn 2 did")
    window.keyboard.press("Enter")
    expect(window.picker).to_contain_text("Rewind to before turn 2")
    window.dismiss()


def test_the_timeline_shows_earlier_turns_on_request(window):
    window.show_timeline()
    session = window.timeline.filter(has_text="long")
    more = window.timeline.filter(has_text="Show earlier turns")
    session.click()
    expect(session).to_contain_text("100 turns shown")
    more.click()
    expect(session).to_contain_text("200 turns shown")
    more.click()
    expect(session).to_contain_text("210 turns")
    expect(more).to_have_count(0)


def test_a_checkpoint_is_forgotten_only_after_a_yes(window):
    dialog = window.page.locator(".monaco-dialog-box")
    for name, answer in [("precious", "Cancel"), ("needless", "Forget")]:
        window.hutch("save", name)
        window.run("Hutch: Forget Checkpoint…")
        window.choose(name)
        expect(dialog).to_contain_text(f'Forget the checkpoint "{name}"?')
        dialog.get_by_role("button", name=answer).click()
        expect(window.tabs).to_have_count(0)
    expect_equal(
        lambda: [saved["name"] for saved in window.hutch("list", "--json")["checkpoints"]], ["precious"]
    )


def test_the_state_before_a_restore_is_a_checkpoint(window):
    turn = window.turn("Come and go", {"back.txt": "here\n"})
    window.hutch("undo", "--session", "cli")
    window.run("Hutch: Restore Checkpoint…")
    window.choose(f"Undo turn {turn}")
    window.choose("Apply")
    window.expect_disk("back.txt", "here\n")


def test_an_interrupted_restore_is_finished(window):
    write(window.root, {"a.txt": "old\n", "b.txt": "old\n"})
    window.turn("Change both", {"a.txt": "new\n", "b.txt": "new\n"})
    window.open("b.txt")
    assert python(window.code_server, window.root, KILLED_UNDO) == 9
    assert (window.read("a.txt"), window.read("b.txt")) == (b"old\n", b"new\n")
    window.run("Hutch: Refresh")
    expect(window.status).to_have_text("Restore interrupted")

    window.run("Hutch: Finish Interrupted Restore")
    expect(
        window.toast(re.compile(r"Finished the interrupted restore r\d+.*: 2 files changed"))
    ).to_be_visible()
    window.expect_text("old\n")
    assert window.read("b.txt") == b"old\n"
    expect(window.status).to_contain_text("Turn")


def test_bad_settings_and_the_checkpoint_that_they_spoil_are_shown(window):
    write(window.root, {".hutch.toml": "max_turns = 'many'\n"})
    window.hutch("run", "--prompt", "Doomed", "--", "true")
    expect(window.status).to_have_text("Hutch: error")
    expect(window.status).to_have_attribute("aria-label", re.compile("Bad setting `max_turns`"))

    write(window.root, {".hutch.toml": None})
    expect(window.status).to_have_attribute("aria-label", re.compile("A checkpoint failed .*max_turns"))
    window.turn("Carry on", {"after.txt": "x\n"})
    expect(window.status.locator(".codicon-warning")).to_be_visible()
    expect(window.toast("A checkpoint failed")).to_contain_text("max_turns")
    window.run("Notifications: Clear All Notifications")
    window.run("Hutch: Rewind to Turn…")
    expect(window.row("Doomed")).to_contain_text("not recorded")
    window.dismiss()
