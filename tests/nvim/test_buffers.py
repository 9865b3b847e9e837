"""What a restore does to open buffers."""

import pytest

from hutch_ls.link.connect import open_workspace
from tests.nvim.editor import text, turn
from tests.support import write

BEFORE = ["one", "two", "three", "four"]
AFTER = ["added", "added too", *BEFORE]


def undo(root):
    with open_workspace(root) as workspace:
        result = workspace.undo()
    assert (result.outcome, result.skipped) == ("applied", [])


@pytest.fixture
def one_turn(root):
    write(root, {"a.txt": text(BEFORE), "other.txt": "other\n"})
    turn(root, "Add", {"a.txt": text(AFTER)})


def test_undo_cursors_and_other_buffers_are_intact(root, start, one_turn):
    editor = start("a.txt").connected()
    editor.type("GA!<Esc>:split<CR>4G0l:tabedit other.txt<CR>A, unsaved<Esc>")
    other = editor.buffer()
    tick = other.api.get_changedtick()
    undo(root)
    assert (editor.buffer(), other[:], other.api.get_changedtick()) == (other, ["other, unsaved"], tick)
    editor.type("gT")
    assert [tuple(window.cursor) for window in editor.nvim.current.tabpage.windows] == [(2, 1), (4, 4)]
    assert (editor.lines(), editor.modified()) == ([*BEFORE[:-1], "four!"], True)
    editor.type("u")
    assert (editor.lines(), editor.modified()) == ([*AFTER[:-1], "four!"], True)
    editor.type("u")
    assert (editor.lines(), editor.modified()) == (AFTER, True)
    editor.type("<C-r><C-r>")
    editor.save()
    assert (root / "a.txt").read_text() == text([*BEFORE[:-1], "four!"])


def test_typing_during_a_restore_is_kept(root, start, one_turn):
    editor = start("a.txt").connected()
    editor.type("GA!")
    # The person types in the one gap that there is: after the plan was made, before its update arrives.
    editor.lua("""
        local client = vim.lsp.get_clients({ name = "hutch" })[1]
        local update = client.handlers["hutch/updateBuffers"]
        client.handlers["hutch/updateBuffers"] = function(...)
          client.handlers["hutch/updateBuffers"] = update
          local thread = coroutine.running()
          vim.api.nvim_create_autocmd("TextChangedI", { once = true, callback = vim.schedule_wrap(function()
            coroutine.resume(thread)
          end) })
          vim.api.nvim_input(" during")
          coroutine.yield()
          return update(...)
        end
    """)
    undo(root)
    editor.type(" after<Esc>")
    assert editor.lines() == [*BEFORE[:-1], "four! during after"]
    assert (root / "a.txt").read_text() == text(BEFORE)
    editor.type("u")
    assert editor.lines() == [*BEFORE[:-1], "four! during"]
    editor.save()


def test_a_restore_waits_for_the_command_line_window(root, start, one_turn):
    editor = start("a.txt").connected()
    editor.type("GA!<Esc>q:")
    editor.lua("""
        local handlers = vim.lsp.get_clients({ name = "hutch" })[1].handlers
        local update = handlers["hutch/updateBuffers"]
        handlers["hutch/updateBuffers"] = function(...)
          vim.api.nvim_input(":quit<CR>")
          return update(...)
        end
    """)
    undo(root)
    assert editor.lines() == [*BEFORE[:-1], "four!"]


def test_redo_reaches_a_buffer_that_was_unsaved_before_the_turn(root, start):
    write(root, {"a.txt": text(BEFORE)})
    editor = start("a.txt").connected()
    editor.type("GA!<Esc>")
    turn(root, "Add", {"a.txt": text(AFTER)})
    undo(root)
    editor.run("Hutch redo")
    editor.shows([*AFTER[:-1], "four!"])
    editor.save()


def test_two_editors_both_stay_right(root, start, one_turn):
    first, second = start("a.txt", "other.txt"), start()
    first.connected().type("GA first<Esc>")
    second.connected().type(":silent edit a.txt<CR>4GA second<Esc>")
    first.run("Hutch! undo")
    first.shows(["one", "two", "three", "four first"])
    second.shows(["one", "two second", "three", "four"])
    assert (root / "a.txt").read_text() == text(BEFORE)
    second.sees("↷ redo")
    second.run("Hutch redo")
    first.shows([*AFTER[:-1], "four first"])
    second.shows(["added", "added too", "one", "two second", "three", "four"])
    first.no_longer_sees("↷ redo")
    second.save()


def test_files_that_come_and_go(root, start):
    write(root, {"old.txt": "old\n"})
    editor = start("old.txt").connected()
    turn(root, "Move", {"old.txt": None, "sub/new.txt": "new\n"})
    editor.run("vsplit sub/new.txt")
    editor.run("Hutch! undo")
    editor.sees("2 files changed")
    assert not (root / "sub").exists()
    assert (editor.lines("new.txt"), editor.modified("new.txt")) == ([""], False)
    assert (editor.lines("old.txt"), editor.modified("old.txt")) == (["old"], False)
    editor.type(":checktime<CR>:Hutch redo<CR>")
    editor.shows(["new"], "new.txt")
    editor.shows([""], "old.txt")
    editor.type("A!<Esc>")
    editor.save()
    assert (root / "sub/new.txt").read_text() == "new!\n"


@pytest.mark.parametrize(
    ("encoding", "before", "after"),
    [
        pytest.param("utf-8-sig", "café\r\nb\r\nc\r\n", "CAFÉ\r\nb\r\nc\r\n", id="crlf-and-bom"),
        pytest.param("utf-16", "café\r\nb\r\nc\r\n", "CAFÉ\r\nb\r\nc\r\n", id="utf-16"),
        pytest.param("latin-1", "café\nb\r\nc", "CAFÉ\nb\r\nc", id="latin-1-mixed-and-unended"),
    ],
)
def test_bytes_survive(root, start, encoding, before, after):
    write(root, {"a.txt": before.encode(encoding)})
    turn(root, "Shout", {"a.txt": after.encode(encoding)})
    editor = start("a.txt", config="vim.o.fixendofline = false").connected()
    editor.type("GA!<Esc>")
    undo(root)
    assert (root / "a.txt").read_bytes() == before.encode(encoding)
    editor.save()
    assert (root / "a.txt").read_bytes() == (before.replace("\nc", "\nc!")).encode(encoding)


def test_a_file_opened_through_a_link_or_too_large_to_sync(root, start, tmp_path):
    filler = ["x" * 5000] * 1000
    write(root, {"a.txt": text(BEFORE), "big.txt": text([*BEFORE, *filler, "end"])})
    (root / "link.txt").symlink_to("a.txt")
    turn(root, "Add", {"a.txt": text(AFTER), "big.txt": text([*AFTER, *filler, "end"])})
    editor = start("link.txt").connected()
    editor.type("GA!<Esc>:split big.txt<CR>GA!<Esc>")
    assert editor.lua("return vim.lsp.get_clients({ bufnr = 0 })") == []
    undo(root)
    assert editor.lines("link.txt") == [*BEFORE[:-1], "four!"]
    assert editor.lines("big.txt") == [*BEFORE, *filler, "end!"]


@pytest.mark.parametrize(
    ("filler", "keys", "saved"),
    [
        pytest.param(0, "Cmine<Esc>:write<CR>", "a.txt", id="usual"),
        pytest.param(1000, "Cmine<Esc>:write<CR>", "a.txt", id="big"),
        pytest.param(0, ":enew<CR>Imine<Esc>:write c.txt<CR>", "c.txt", id="unnamed"),
        pytest.param(0, "Cmine<Esc>:write c.txt<CR>", "c.txt", id="copy"),
        pytest.param(0, "Cmine<Esc>:saveas c.txt<CR>", "c.txt", id="saveas"),
    ],
)
def test_a_save_during_a_turn_is_the_persons(root, start, filler, keys, saved):
    write(root, {"a.txt": text(["a", *["x" * 5000] * filler]), "b.txt": "b\n"})
    editor = start("a.txt").connected()
    with open_workspace(root) as workspace, workspace.turn("Work"):
        write(root, {"b.txt": "agent\n"})
        editor.type(keys)
    undo(root)
    assert (root / "b.txt").read_text() == "b\n"
    assert (root / saved).read_text().startswith("mine\n")


def test_a_binary_buffer_spoils_nothing(root, start, one_turn):
    write(root, {"blob": b"\xff\x00\xfe\n"})
    editor = start("a.txt").connected()
    editor.type("GA!<Esc>:split ++bin blob<CR>Ax<Esc>")
    undo(root)
    assert editor.lines("a.txt") == [*BEFORE[:-1], "four!"]
    editor.save()
    assert (root / "blob").read_bytes() == b"\xff\x00\xfex\n"
