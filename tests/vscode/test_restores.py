"""Rewinding, redoing and reverting, and what becomes of the buffers."""

import re
import shutil
import subprocess

from playwright.sync_api import expect

from tests.agents.hooks import gemini_chat
from tests.support import write

BEFORE = "one\ntwo\nthree\nfour\nfive\n"
AFTER = "FIRST\ntwo\nthree\nfour\nfive\n"
BOM = b"\xef\xbb\xbf"


def agent_edits(window, path, before=BEFORE, after=AFTER):
    """Returns the turn, with the file open."""
    write(window.root, {path: before})
    turn = window.turn(f"Edit {path}", {path: after})
    window.open(path)
    return turn


def test_a_rewind_keeps_unsaved_typing_and_is_redone_in_one_click(window):
    first = agent_edits(window, "main.txt")
    second = window.turn("Add a helper", {"helper.txt": "help\nme\n"})
    window.type_at(4, " mine")

    window.run("Hutch: Rewind to Turn…")
    expect(window.row("Add a helper")).to_contain_text(
        re.compile(r"bot · (just now|\d min ago) · 1 file · \+2 −0")
    )
    expect(window.preview).to_contain_text(re.compile(rf"What.turn.{second}.did.*helper.txt", re.S))
    window.keyboard.press("ArrowDown")
    expect(window.preview).to_contain_text("+ FIRST")
    window.keyboard.press("Enter")
    expect(window.picker).to_contain_text(f"Rewind to before turn {first}")
    expect(window.row("helper.txt")).to_contain_text("deleted")
    expect(window.row("main.txt")).to_contain_text("your edits stay")
    expect(window.preview).to_contain_text("- FIRST")
    assert window.read("main.txt") == AFTER.encode()
    window.keyboard.press("Enter")

    expect(window.toast("2 files changed")).to_be_visible()
    window.expect_text("one\ntwo\nthree\nfour mine\nfive\n")
    assert (window.read("main.txt"), window.read("helper.txt")) == (BEFORE.encode(), None)
    expect(window.tabs).to_have_count(1)
    window.expect_dirty("main.txt")
    window.expect_cursor(4, 10)

    window.keyboard.press("Control+z")
    window.expect_text("FIRST\ntwo\nthree\nfour mine\nfive\n")
    window.keyboard.press("Control+y")
    window.save()
    assert window.read("main.txt") == b"one\ntwo\nthree\nfour mine\nfive\n"

    window.redo.click()
    window.expect_text("FIRST\ntwo\nthree\nfour mine\nfive\n")
    window.expect_disk("helper.txt", "help\nme\n")
    window.expect_dirty()
    expect(window.redo).to_be_hidden()
    expect(window.status).to_have_text(f"Turn {second}")


def test_a_conflict_writes_nothing_until_it_is_settled(window):
    agent_edits(window, "clash.txt")
    window.type_at(1, " mine")
    window.run("Hutch: Undo Last Turn")
    expect(window.row("clash.txt")).to_contain_text("line 1")
    expect(window.row("Apply")).to_be_hidden()
    expect(window.preview).to_contain_text("<<<<<<<")

    window.choose("clash.txt")
    window.choose("write both sides")
    expect(window.row("clash.txt")).to_contain_text("Mark: write both sides")
    window.choose("clash.txt")
    window.choose("take the old side")
    expect(window.row("clash.txt")).to_contain_text("Overwrite: take the old side")
    assert window.read("clash.txt") == AFTER.encode()
    window.choose("Apply")
    window.expect_text(BEFORE)
    window.expect_dirty()
    window.expect_cursor(1, 4)

    window.press("1 file changed", "Redo")
    window.expect_text("FIRST mine\ntwo\nthree\nfour\nfive\n")
    window.expect_dirty("clash.txt")
    assert window.read("clash.txt") == AFTER.encode()
    window.save()


def test_a_plan_that_has_gone_stale_is_shown_again(window):
    agent_edits(window, "stale.txt")
    window.run("Hutch: Undo Last Turn")
    expect(window.row("stale.txt")).to_be_visible()
    window.turn("Meanwhile", {"meanwhile.txt": "new\n"})
    window.choose("Apply")
    expect(window.row("meanwhile.txt")).to_be_visible()

    window.choose("Scope")
    window.choose("Conversation only")
    expect(window.row("Nothing would change")).to_be_visible()
    window.dismiss()
    expect(window.tabs).to_have_count(1)
    assert (window.read("stale.txt"), window.read("meanwhile.txt")) == (AFTER.encode(), b"new\n")


def test_overwrite_removes_only_text_that_the_preview_showed(window):
    write(window.root, {"twice.txt": BEFORE})
    turn = window.turn("Edit twice.txt", {"twice.txt": AFTER})
    write(window.root, {"twice.txt": AFTER.replace("FIRST", "seen")})
    window.run("Hutch: Undo Last Turn")
    expect(window.picker).to_contain_text(f"Rewind to before turn {turn}, 'Edit twice.txt'")
    window.choose("Overwrite 1 conflict")
    expect(window.row("Apply")).to_be_visible()
    expect(window.preview).to_contain_text("- seen")
    later = AFTER.replace("FIRST", "later")
    write(window.root, {"twice.txt": later})
    window.choose("Apply")

    expect(window.picker.get_by_placeholder("has changed since the preview")).to_be_visible()
    expect(window.preview).to_contain_text("- later")
    assert window.read("twice.txt") == later.encode()
    window.choose("Apply")
    window.expect_disk("twice.txt", BEFORE)


def test_deleted_files_come_back_and_added_ones_go(window):
    write(window.root, {"old.txt": "unrelated\n"})
    window.turn("Replace", {"old.txt": None, "new.txt": AFTER})
    window.open("new.txt")
    window.type_at(5, " mine")
    window.run("Hutch: Undo Last Turn")
    window.choose("Overwrite 1 conflict")
    expect(window.row("old.txt")).to_contain_text("brought back")
    window.choose("Apply")
    expect(window.toast("2 files changed")).to_be_visible()
    assert (window.read("old.txt"), window.read("new.txt")) == (b"unrelated\n", None)
    window.expect_dirty()

    window.run("View: Close All Editor Groups")
    window.redo.click()
    window.expect_dirty("new.txt")
    window.expect_text("FIRST\ntwo\nthree\nfour\nfive mine\n")
    assert (window.read("old.txt"), window.read("new.txt")) == (None, AFTER.encode())


def test_a_turn_behind_an_unsaved_buffer_is_undone_with_no_prompt_to_follow(window):
    write(window.root, {"behind.txt": BEFORE})
    window.open("behind.txt")
    window.type_at(5, " mine")
    window.turn("Write behind the editor", {"behind.txt": "much longer\n" + BEFORE})
    window.hutch("undo")
    window.save()
    assert window.read("behind.txt") == b"one\ntwo\nthree\nfour\nfive mine\n"


def test_crlf_and_a_bom_survive(window):
    agent_edits(window, "dos.txt", BOM + b"one\r\ntwo\r\nthree\r\n", BOM + b"FIRST\r\ntwo\r\nthree\r\n")
    window.type_at(3, " é")
    window.hutch("undo")
    assert window.read("dos.txt") == BOM + b"one\r\ntwo\r\nthree\r\n"
    window.expect_text("one\ntwo\nthree é\n")
    window.save()
    assert window.read("dos.txt") == BOM + "one\r\ntwo\r\nthree é\r\n".encode()


def test_a_bom_that_the_agent_dropped_is_saved_again(window):
    agent_edits(window, "marked.txt", BOM + BEFORE.encode(), AFTER)
    window.type_at(5, " mine")
    window.hutch("undo")
    window.save()
    assert window.read("marked.txt") == BOM + b"one\ntwo\nthree\nfour\nfive mine\n"


def test_a_rewind_from_a_terminal_reaches_hidden_tabs_and_touches_no_other(window):
    paths = ["kept.txt", "dropped.txt", "unwatched/clean.txt"]
    write(window.root, dict.fromkeys([*paths, "other.txt"], BEFORE))
    window.turn("Edit three", dict.fromkeys(paths, AFTER))
    for path, line in [("kept.txt", 5), ("dropped.txt", 1), ("unwatched/clean.txt", None), ("other.txt", 3)]:
        window.open(path)
        if line:
            window.type_at(line, " mine")

    window.hutch("undo", "--force")
    window.expect_dirty("kept.txt", "other.txt")
    expect(window.tabs).to_contain_text(["kept.txt", "dropped.txt", "clean.txt", "other.txt"])
    window.keyboard.type("!")
    window.expect_text("one\ntwo\nthree mine!\nfour\nfive\n")
    for name in ("dropped.txt", "clean.txt"):
        window.tab(name).click()
        window.expect_text(BEFORE)
    window.run("File: Save All Files")
    window.expect_disk("kept.txt", "one\ntwo\nthree\nfour\nfive mine\n")


def test_typing_during_a_restore_is_kept(window):
    agent_edits(window, "busy.txt")
    window.type_at(5, " ")
    command = [window.code_server.bin / "hutch", "-C", window.root, "undo"]
    typed = ""
    with subprocess.Popen(command, env=window.code_server.env, stdin=subprocess.DEVNULL) as undo:
        # From before the checkpoint until well after the disk is written, without a pause.
        afterwards = 0
        while afterwards < 20 and undo.poll() is None:
            afterwards += window.read("busy.txt") == BEFORE.encode()
            typed += str(len(typed) % 10)
            window.keyboard.type(typed[-1], delay=40)
    assert (undo.returncode, afterwards > 0) == (0, True)
    window.save()
    assert window.read("busy.txt").decode() == f"one\ntwo\nthree\nfour\nfive {typed}\n"


def test_a_write_after_the_restore_still_gets_the_editors_prompt(window):
    agent_edits(window, "later.txt")
    window.type_at(5, " mine")
    window.hutch("undo")
    write(window.root, {"later.txt": "someone else's work\n"})
    window.keyboard.press("Control+s")
    expect(window.toast("The content of the file is newer")).to_be_visible()
    assert window.read("later.txt") == b"someone else's work\n"
    window.press("The content of the file is newer", "Overwrite")
    window.expect_dirty()


def test_a_saved_checkpoint_holds_the_last_keystroke(window):
    write(window.root, {"named.txt": BEFORE})
    window.open("named.txt")
    window.type_at(2, " draft")
    window.run("Hutch: Save Checkpoint…")
    expect(window.picker).to_contain_text("A name for the present state")
    window.keyboard.type("good state\n")
    expect(window.page.locator(".statusbar")).to_contain_text('Saved checkpoint "good state"')
    window.type_at(3, " worse")
    window.save()

    window.status.click()
    expect(window.picker).to_contain_text("Hutch Checkpoints")
    window.keyboard.type("good st")
    window.choose("good state")
    window.choose("Apply")
    window.expect_text("one\ntwo draft\nthree\nfour\nfive\n")
    window.expect_dirty("named.txt")
    assert window.read("named.txt") == BEFORE.encode()
    window.save()


def test_the_unsaved_text_of_a_file_that_is_not_on_disk_comes_back(window):
    write(window.root, {"orphan.txt": "one\n"})
    window.open("orphan.txt")
    window.type_at(1, " mine")
    write(window.root, {"orphan.txt": None})
    window.hutch("save", "orphaned")
    window.run("View: Revert and Close Editor")
    expect(window.tabs).to_have_count(0)

    window.hutch("restore", "orphaned")
    window.expect_dirty("orphan.txt")
    assert window.read("orphan.txt") is None
    window.tab("orphan.txt").click()
    window.save()
    window.expect_disk("orphan.txt", "one mine\n")


def test_uncertain_changes_are_undone_only_on_a_yes(window):
    window.hutch("turn", "begin", "--prompt", "Never ends")
    write(window.root, {"whose.txt": "mine or not\n"})
    window.run("Hutch: Undo Last Turn")
    expect(window.row("whose.txt")).to_be_visible()
    expect(window.row("Apply")).to_be_hidden()
    window.choose("Undo them too")
    window.choose("Apply")
    window.expect_disk("whose.txt", None)


def test_reverting_a_turn_or_a_file_keeps_the_rest(window):
    write(window.root, {"left.txt": BEFORE, "right.txt": BEFORE})
    window.turn("Edit both", {"left.txt": AFTER, "right.txt": AFTER})
    window.turn("Come later", {"latest.txt": "stays\n"})
    window.open("left.txt")
    window.run("Hutch: Revert File…")
    window.choose("Apply")
    window.expect_text(BEFORE)
    assert window.read("right.txt") == AFTER.encode()

    window.run("Hutch: Revert Turn…")
    window.choose("Edit both")
    window.choose("Apply")
    window.expect_disk("right.txt", BEFORE)
    assert window.read("latest.txt") == b"stays\n"


def test_the_conversation_is_forked_only_when_asked(window, tmp_path):
    turns = {"Before the fork": {"fork.txt": "1\n"}, "After the fork": {"fork.txt": "2\n"}}
    hook = {"command": [shutil.which("hutch-hook"), "gemini"], "env": window.code_server.env}
    gemini_chat(window.root, tmp_path / "chats/original", turns, **hook)
    window.run("Hutch: Rewind to Turn…")
    window.choose("After the fork")
    window.choose("Apply")
    expect(window.toast("After the fork")).to_be_visible()
    assert not list(tmp_path.glob("chats/session-*"))
    window.press("After the fork", "Fork Conversation")
    expect(window.toast("gemini --resume")).to_be_visible()
    # Left open, the chat or its fork would be a rival to the other tests' session.
    for each in window.hutch("session", "list", "--json")["sessions"]:
        if "g1" in (each["session"], each["continues"]):
            window.hutch("session", "end", each["session"])
