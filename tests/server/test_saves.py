"""A save during a turn is the person's, whatever happens to the store or the editor afterwards."""

import os
from contextlib import contextmanager
from pathlib import Path

import pytest

from hutch_ls import Workspace, open_workspace, places
from hutch_ls.history.context import store_lock
from hutch_ls.link.peers import Peers
from tests.support import eventually, write
from tests.systems import not_under_wine

OLD = "one\ntwo\nthree\nfour\n"
AGENTS = OLD.replace("one", "agent")


def mine(text):
    return text.replace("four", "mine")


@pytest.fixture
def file(root):
    write(root, {"a.txt": OLD})
    return root / "a.txt"


@contextmanager
def undone_turn(root):
    with open_workspace(root) as workspace:
        workspace.begin_turn()
        write(root, {"agents.txt": "new\n"})
        yield workspace
        workspace.end_turn()
        assert workspace.undo().outcome == "applied"
    assert not (root / "agents.txt").exists()


def busy(root):
    return store_lock(places.store_folder(str(root)), 30)


def save(editor, file, text=None):
    """Unlike `editor.save`, it waits for nothing that needs the store."""
    if text is not None:
        file.write_text(text, newline="")
    editor.buffers[file].dirty = False
    editor.notify("textDocument/didSave", {"textDocument": {"uri": file.as_uri()}})


def test_a_save_just_after_a_reload_leaves_the_agents_edit_the_agents(editor, root, file):
    editor.open(file)
    with undone_turn(root):
        file.write_text(AGENTS, newline="")
        editor.reload(file)
        editor.sync()
        editor.type(file, mine(AGENTS))
        editor.save(file)
    assert file.read_text() == mine(OLD)


@pytest.mark.parametrize("checkpoint", [False, True])
def test_so_does_a_save_with_nothing_typed(editor, root, file, checkpoint):
    editor.open(file)
    with undone_turn(root) as workspace:
        file.write_text(AGENTS, newline="")
        os.utime(file, (1, 1))
        if checkpoint:
            workspace.save("between")
        editor.reload(file)
        editor.sync()
        editor.save(file)
    assert file.read_text() == OLD


def test_a_save_that_the_agent_builds_on_before_it_is_reported(editor, root, file):
    editor.open(file)
    with undone_turn(root):
        editor.type(file, mine(OLD))
        editor.sync()
        save(editor, file, mine(AGENTS))
        editor.sync()
    assert file.read_text() == mine(OLD)


def test_a_save_over_an_earlier_turn_is_not_this_turns_doing(editor, root, file, turn):
    editor.open(file)
    editor.type(file, mine(OLD))
    turn(editor, {"a.txt": AGENTS}, session="cli", editsBuffers=False)
    with undone_turn(root):
        editor.save(file)
    assert file.read_text() == mine(OLD)


@pytest.mark.parametrize("with_agents_edit", [False, True])
def test_a_save_that_is_reported_after_the_turn_has_ended(plain, root, file, with_agents_edit):
    plain.open(file)
    with Workspace(root) as workspace:
        with workspace.turn("Work"):
            write(root, {"agents.txt": "new\n"})
            if with_agents_edit:
                file.write_text(AGENTS, newline="")
                plain.reload(file)
            plain.type(file, mine(plain.text(file)))
            plain.sync()
            file.write_text(plain.text(file), newline="")
        save(plain, file)
        plain.sync()
        result = workspace.undo()
    assert [conflict.uncertain for conflict in result.conflicts] == [True] * with_agents_edit
    assert file.read_text() == plain.text(file)


def test_many_saves_wait_for_a_busy_store_and_outlive_their_editor(launch, root):
    files = [root / f"{number}.txt" for number in range(210)]
    write(root, {file.name: OLD for file in files})
    editor = launch().initialize(root)
    with undone_turn(root), busy(root):
        for file in files:
            item = {"uri": file.as_uri(), "languageId": "text", "version": 1, "text": OLD}
            editor.notify("textDocument/didOpen", {"textDocument": item})
        editor.sync()
        for file in files:
            file.write_text(mine(OLD), newline="")
            document = {"textDocument": {"uri": file.as_uri(), "version": 2}}
            editor.notify("textDocument/didChange", {**document, "contentChanges": [{"text": mine(OLD)}]})
            editor.notify("textDocument/didSave", document)
        eventually(lambda: len(list(inbox().glob("*[!w]"))) == len(files))
        editor.process.kill()
        editor.process.wait()
    assert {file.read_text() for file in files} == {mine(OLD)}
    assert list(inbox().iterdir()) == []


@not_under_wine("it gives an error of its own for listing a file as a folder")
def test_saves_that_cannot_be_filed_outlast_a_caller_that_collects_and_dies(launch, root, file):
    plain = launch().initialize(root)
    plain.open(file)
    with undone_turn(root), busy(root):
        inbox().write_text("in the folder's way")
        for text in (OLD + "typed\n", mine(OLD)):
            plain.type(file, text)
            save(plain, file, text)
            eventually(lambda text=text: offered(root) == [(OLD, text.encode())])
    assert file.read_text() == mine(OLD)
    inbox().unlink()
    assert offered(root) == []


def test_a_save_with_nobody_at_work_leaves_no_copy(plain, root, file):
    plain.command("init")
    plain.open(file)
    plain.type(file, mine(OLD))
    plain.save(file)
    eventually(lambda: inbox().exists() and not list(inbox().glob(places.workspace_key(str(root)) + "*")))


def offered(root):
    return [(save.loaded, save.data) for state in Peers(str(root)).collect() for save in state.saves]


def inbox():
    return Path(places.data_folder(), "saves")
