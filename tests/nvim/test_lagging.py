"""A write after a restore erases nothing that the buffer had not loaded."""

import pytest

from hutch_ls.link.connect import open_workspace
from tests.nvim.editor import text, turn
from tests.nvim.test_plain_client import CONFIG
from tests.support import write


@pytest.fixture(params=["plugin", "plain"])
def editor(request, root, start):
    write(root, {"a.txt": text(["one", "two", "three", "four", "five"])})
    turn(root, "First", {"a.txt": text(["FIRST", "two", "three", "four", "five"])})
    if request.param == "plugin":
        return start("a.txt").connected()
    editor = start("a.txt", config=CONFIG, plugin=None)
    editor.until(lambda: editor.lua("return #vim.lsp.get_clients({ bufnr = 0 }) == 1"))
    return editor


def flush(editor):
    """Neovim holds changes back for a moment, unless there is a request to send."""
    editor.lua("vim.lsp.get_clients()[1]:request_sync('hutch/state', vim.empty_dict(), 30000, 1)")


def lag_and_restore(root, editor, how, line):
    """Returns the first line as the restore leaves it."""
    editor.type(f"{line}GA mine<Esc>")
    flush(editor)
    turn(root, "Second", {"a.txt": text(["FIRST", "two", "SECOND", "four", "five"])})
    with open_workspace(root) as workspace:
        results = [workspace.revert(1) if how == "revert" else workspace.rewind(1)]
        if how == "redo":
            flush(editor)
            results.append(workspace.redo())
    assert [(result.outcome, result.skipped) for result in results] == [("applied", [])] * len(results)
    return "one" if how == "revert" else "FIRST"


@pytest.mark.parametrize("how", ["revert", "redo"])
def test_the_buffer_gets_what_it_had_not_loaded(root, editor, how):
    first = lag_and_restore(root, editor, how, 5)
    editor.shows([first, "two", "SECOND", "four", "five mine"])


@pytest.mark.parametrize("how", ["revert", "redo"])
def test_or_keeps_the_editors_warning(root, editor, how):
    first = lag_and_restore(root, editor, how, 3)
    editor.shows([first, "two", "three mine", "four", "five"])
    editor.nvim.input(":write<CR>")
    editor.until(lambda: editor.nvim.api.get_mode()["mode"].startswith("r"))
    assert "SECOND" in (root / "a.txt").read_text()
    editor.nvim.input("n<CR>")
