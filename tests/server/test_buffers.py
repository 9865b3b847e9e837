"""Unsaved text, with a plugin and without."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from hutch_ls import open_workspace
from hutch_ls.link.client import send
from tests.support import eventually, write

OLD = "one\ntwo\nthree\nfour\n"
AGENTS = "ONE\nand more 😀\ntwo\nthree\nfour\n"
UPDATES = ("workspace/applyEdit", "hutch/updateBuffers")
# Its other threads give the main one a second to write the card first.
SLOW_TO_ADVERTISE = """
import pathlib, sys, threading
from hutch_ls.link.listener import Listener
from hutch_ls.server import main

advertise, overtaken, held = Listener.advertise, threading.Event(), pathlib.Path(sys.argv.pop())

def slowly(*arguments):
    if threading.current_thread() is not threading.main_thread():
        overtaken.clear()
        held.touch()
        overtaken.wait(1)
    advertise(*arguments)
    overtaken.set()

Listener.advertise = slowly
main()
"""


@pytest.fixture
def file(root):
    write(root, {"a.txt": OLD})
    return root / "a.txt"


def mine(text):
    return text.replace("four", "mine")


def test_unsaved_typing_stays_through_rewind_and_redo(editor, file, turn):
    turn(editor, {"a.txt": AGENTS})
    editor.open(file)
    editor.type(file, mine(AGENTS))
    assert editor.command("rewind", turn=1)["skipped"] == []
    assert (file.read_text("utf-8"), editor.text(file)) == (OLD, mine(OLD))
    editor.command("redo")
    assert (file.read_text("utf-8"), editor.text(file)) == (AGENTS, mine(AGENTS))


def test_a_buffer_that_followed_the_disk_is_not_unsaved_work(editor, file, turn):
    editor.open(file)
    turn(editor, {"a.txt": AGENTS})
    assert editor.command("status")["unsaved"] == []
    editor.reload(file)
    editor.sync()
    turn(editor, {"a.txt": "third\n"})
    assert editor.command("status")["unsaved"] == []
    editor.command("rewind", turn=1)
    assert editor.text(file) == OLD
    turn(editor, {"a.txt": "fourth\n"})
    assert editor.command("status")["unsaved"] == []


def test_a_reload_that_is_reported_late_is_not_typing(plain, file, turn):
    plain.open(file)
    turn(plain, {"a.txt": AGENTS})
    turn(plain, {"a.txt": "third\n"})
    plain.type(file, AGENTS)
    assert plain.command("status")["unsaved"] == []


def test_an_edit_sent_right_after_the_event_belongs_to_the_turn(editor, file):
    editor.open(file)
    editor.type(file, mine(OLD))
    editor.notify("hutch/turnBegin", {"session": "s"})
    editor.type(file, mine(AGENTS))
    editor.notify("hutch/turnEnd", {"session": "s"})
    editor.type(file, mine(AGENTS) + "later\n")
    assert editor.command("undo")["outcome"] == "applied"
    assert (file.read_text("utf-8"), editor.text(file)) == (OLD, mine(OLD) + "later\n")


def test_buffers_sent_with_an_event_are_the_ones_recorded(plugin, file):
    plugin.open(file)
    plugin.type(file, mine(OLD), send=False)
    plugin.notify("hutch/turnBegin", {"session": "s", "buffers": plugin.dirty_buffers()})
    plugin.type(file, mine(AGENTS), send=False)
    plugin.request("hutch/turnEnd", {"session": "s", "buffers": plugin.dirty_buffers()})
    assert plugin.all_of("hutch/buffers") == []
    plugin.command("undo")
    assert plugin.text(file) == mine(OLD)


def test_restores_sent_without_waiting_see_each_others_buffers(editor, file, turn):
    turn(editor, {"a.txt": AGENTS})
    editor.open(file)
    editor.type(file, mine(AGENTS))
    answers = [editor.start_command(name) for name in ("undo", "redo", "undo")]
    assert [(each.result(30)["outcome"], each.result()["skipped"]) for each in answers] == [
        ("applied", [])
    ] * 3
    assert (file.read_text("utf-8"), editor.text(file)) == (OLD, mine(OLD))


@pytest.mark.parametrize("start", [AGENTS, mine(AGENTS)], ids=["clean", "dirty"])
@pytest.mark.parametrize("like_neovim", [False, True])
def test_typing_during_a_restore_is_merged(editor, file, turn, start, like_neovim):
    turn(editor, {"a.txt": AGENTS})
    editor.open(file)
    if start != AGENTS:
        editor.type(file, start)
    editor.skips_stale_edits_silently = like_neovim
    editor.before = dict.fromkeys(UPDATES, lambda: editor.type(file, start + "typed\n", send=False))
    assert editor.command("undo")["skipped"] == []
    assert editor.text(file) == start.replace("ONE\nand more 😀", "one") + "typed\n"
    assert editor.command("status")["unsaved"] == ["a.txt"]


def test_typing_over_the_restored_lines_is_kept_and_reported(editor, file, turn):
    turn(editor, {"a.txt": AGENTS})
    editor.open(file)
    typed = AGENTS.replace("ONE", "typed")
    editor.before = dict.fromkeys(UPDATES, lambda: editor.type(file, typed))
    (skipped,) = editor.command("undo")["skipped"]
    assert (skipped["path"], file.read_text("utf-8"), editor.text(file)) == ("a.txt", OLD, typed)
    assert "typed during" in skipped["reason"]


@pytest.mark.parametrize("agents", [AGENTS, "x", "one\ntwo\nthree\nfour\n😀"])
@pytest.mark.parametrize("ignores_versions", [False, True])
def test_an_editor_that_also_reloads_gets_the_restore_once(plain, file, turn, agents, ignores_versions):
    turn(plain, {"a.txt": agents})
    plain.open(file)
    plain.ignores_versions = ignores_versions
    plain.before["workspace/applyEdit"] = lambda: plain.reload(file)
    assert plain.command("undo")["skipped"] == []
    assert plain.text(file) == OLD


def test_unsaved_text_comes_back_in_a_file_that_was_closed(editor, file):
    editor.open(file)
    editor.type(file, mine(OLD))
    editor.command("save", name="draft")
    editor.close(file)
    editor.command("restore", checkpoint="draft")
    assert (file.read_text("utf-8"), editor.text(file)) == (OLD, mine(OLD))


def test_crlf_and_a_bom_are_not_unsaved_work_and_come_back(editor, root, turn):
    old, new = (b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode() for text in (OLD, AGENTS))
    write(root, {"a.txt": old})
    turn(editor, {"a.txt": new})
    editor.open(root / "a.txt")
    assert editor.command("status")["unsaved"] == []
    editor.type(root / "a.txt", mine(editor.text(root / "a.txt")))
    editor.command("undo")
    assert ((root / "a.txt").read_bytes(), editor.text(root / "a.txt")) == (
        old,
        mine(OLD).replace("\n", "\r\n"),
    )


@pytest.mark.parametrize("keys_arrive", ["before the write", "after the write"])
def test_a_save_during_a_turn_is_the_persons(editor, root, file, keys_arrive):
    editor.open(file)
    editor.request("hutch/turnBegin", {"session": "s", "editsBuffers": False})
    write(root, {"a.txt": AGENTS})
    editor.reload(file)
    editor.sync()
    editor.type(file, mine(AGENTS), send=keys_arrive == "before the write")
    editor.sync()
    write(root, {"a.txt": mine(AGENTS)})
    editor.flush(file)
    editor.buffers[file].dirty = False
    editor.notify("textDocument/didSave", {"textDocument": {"uri": file.as_uri()}})
    editor.request("hutch/turnEnd", {"session": "s"})
    editor.command("undo")
    assert file.read_text("utf-8") == mine(OLD)


def test_a_save_is_the_persons_even_if_typing_goes_on_before_it_is_reported(editor, root, file):
    editor.open(file)
    editor.request("hutch/turnBegin", {"session": "s", "editsBuffers": False})
    editor.type(file, mine(OLD))
    editor.sync()
    write(root, {"a.txt": mine(OLD)})
    editor.type(file, mine(OLD) + "more\n")
    editor.notify("textDocument/didSave", {"textDocument": {"uri": file.as_uri()}})
    editor.request("hutch/turnEnd", {"session": "s"})
    assert editor.command("show", turn=1)["files"] == []


def test_a_save_that_did_not_happen_leaves_the_agents_work_the_agents(plain, root, file):
    plain.open(file)
    plain.request("hutch/turnBegin", {"session": "s", "editsBuffers": False})
    plain.type(file, mine(OLD))
    write(root, {"a.txt": AGENTS})
    plain.notify("textDocument/didSave", {"textDocument": {"uri": file.as_uri()}})
    plain.request("hutch/turnEnd", {"session": "s"})
    plain.command("undo")
    assert (file.read_text("utf-8"), plain.text(file)) == (OLD, mine(OLD))


def test_ranged_changes_are_applied_as_the_specification_says(plain, file):
    plain.open(file, "a\x0cb\u2028c\r\n😀x\rlast")
    for version, (start, end, text) in enumerate(
        [((1, 2), (1, 3), "Y"), ((2, 99), (9, 0), "!"), ((0, 99), (0, 99), ".")]
    ):
        span = {side: {"line": at[0], "character": at[1]} for side, at in (("start", start), ("end", end))}
        document = {"uri": file.as_uri(), "version": version + 2}
        plain.notify(
            "textDocument/didChange",
            {"textDocument": document, "contentChanges": [{"range": span, "text": text}]},
        )
    plain.command("save", name="typed")
    plain.close(file)
    plain.command("restore", checkpoint="typed")
    assert plain.text(file) == "a\x0cb\u2028c.\r\n😀Y\rlast!"


def test_a_terminal_sees_and_updates_two_editors(plain, plugin, root, file):
    for editor in (plain, plugin):
        editor.open(file)
    send(str(root), [("begin_turn", {"session": "s"})], timeout=30)
    write(root, {"a.txt": AGENTS})
    send(str(root), [("end_turn", {"session": "s"})], timeout=30)
    for editor in (plain, plugin):
        editor.reload(file)
        editor.sync()
    plain.type(file, mine(AGENTS))
    plain.sync()
    plugin.type(file, AGENTS + "last keystroke\n", send=False)
    with open_workspace(root) as workspace:
        assert workspace.undo().skipped == []
    assert (file.read_text("utf-8"), plain.text(file), plugin.text(file)) == (
        OLD,
        mine(OLD),
        OLD + "last keystroke\n",
    )
    for editor in (plain, plugin):
        assert editor.wait_for("hutch/didRestore")["workspace"] == root.as_uri()
    plain.command("redo")
    assert (plain.text(file), plugin.text(file)) == (mine(AGENTS), AGENTS + "last keystroke\n")


def test_a_file_opened_outside_any_folder_is_seen_too(plugin, root, file):
    plugin.change_folders(removed=[root])
    plugin.open(file)
    plugin.type(file, mine(OLD))
    with open_workspace(root) as workspace:
        workspace.init()
        assert workspace.status().unsaved == ["a.txt"]


def test_a_file_opened_while_a_hook_opens_another_root_is_seen(launch, root, file, tmp_path):
    other, held = tmp_path / "other", tmp_path / "held"
    other.mkdir()
    editor = launch(command=[sys.executable, "-c", SLOW_TO_ADVERTISE, held]).initialize(other, plugin=True)
    with ThreadPoolExecutor() as pool:
        hook = pool.submit(send, str(other), [("begin_turn", {})], timeout=30)
        eventually(held.exists)
        editor.open(file, mine(OLD))
        hook.result()
    with open_workspace(root) as workspace:
        workspace.init()
        assert workspace.status().unsaved == ["a.txt"]


def test_a_suspended_plugin_is_asked_once_and_the_restore_says_so(plugin, root, file, turn):
    turn(plugin, {"a.txt": AGENTS})
    plugin.open(file)
    awake = threading.Event()
    plugin.before["hutch/buffers"] = awake.wait
    try:
        with open_workspace(root) as workspace:
            workspace.save("while asleep")
            assert "editor did not answer" in str(workspace.undo().skipped)
        assert len(plugin.all_of("hutch/buffers")) == 1
    finally:
        awake.set()
    assert file.read_text("utf-8") == OLD
