"""Neovim's own LSP client, with no plugin."""

import pytest

from hutch_ls import open_workspace
from tests.support import write

CONFIG = """
vim.o.statusline = ""
_G.asked = {}
vim.api.nvim_create_autocmd("BufReadPost", { once = true, callback = function()
  _G.client = vim.lsp.start({ name = "hutch", cmd = { "hutch-ls" }, root_dir = vim.fn.getcwd(), handlers = {
    ["window/showMessageRequest"] = function(_, params)
      table.insert(asked, params.message)
      return params.actions[1]
    end,
    ["window/showMessage"] = function() end,
  } })
end })

function _G.request(method, params)
  local answer = assert(vim.lsp.get_client_by_id(client):request_sync(method, params, 30000, vim.fn.bufnr()))
  assert(not answer.err, vim.inspect(answer.err))
  return answer.result
end

function _G.click(title)
  local document = { uri = vim.uri_from_bufnr(0) }
  local top = { line = 0, character = 0 }
  local range = { start = top, ["end"] = top }
  local asked = { textDocument = document, range = range, context = { diagnostics = {} } }
  local lenses = request("textDocument/codeLens", { textDocument = document })
  for _, lens in ipairs(vim.list_extend(lenses, request("textDocument/codeAction", asked))) do
    if lens.command.title == title then
      return request("workspace/executeCommand", lens.command)
    end
  end
  error("no lens or code action says " .. title)
end
"""


@pytest.mark.parametrize(
    ("end", "last"), [("\n", "\n"), ("\r\n", "")], ids=["lf", "crlf and no final newline"]
)
def test_an_unsaved_buffer_goes_through_turn_lens_rewind_and_redo(start, root, end, last):
    old, agents = (
        (end.join(lines) + last).encode()
        for lines in (["one", "two", "3 😀"], ["ONE", "more", "two", "3 😀"])
    )
    write(root, {"a.txt": old})
    editor = start("a.txt", config=CONFIG, plugin=None)
    editor.until(lambda: editor.lua("return #vim.lsp.get_clients({ bufnr = 0 }) == 1"))
    buffer = editor.nvim.current.buffer

    editor.lua('request("hutch/turnBegin", { session = "s", prompt = "Shout" })')
    write(root, {"a.txt": agents})
    editor.lua('request("hutch/turnEnd", { session = "s" })')
    editor.run("checktime")
    editor.type("GA mine<Esc>")
    assert buffer[:] == ["ONE", "more", "two", "3 😀 mine"]

    rewound = editor.lua('return click("Rewind to before turn 1")')
    assert (rewound["outcome"], rewound["skipped"]) == ("applied", [])
    assert editor.lua("return asked[1]").startswith(
        "Rewind to before turn 1, 'Shout'? It changes 1 file: a.txt."
    )
    assert ((root / "a.txt").read_bytes(), buffer[:]) == (old, ["one", "two", "3 😀 mine"])

    assert editor.lua('return click("Redo (take back the rewind)")')["skipped"] == []
    assert ((root / "a.txt").read_bytes(), buffer[:]) == (agents, ["ONE", "more", "two", "3 😀 mine"])
    with open_workspace(root) as workspace:
        assert workspace.status().unsaved == ["a.txt"]

    assert editor.lua('return click("Reject")')["outcome"] == "applied"
    assert ((root / "a.txt").read_bytes(), buffer[:]) == (old, ["one", "two", "3 😀 mine"])


def test_a_restore_keeps_the_first_typing_in_a_buffer_before_it_is_sent(start, root):
    write(root, {"a.txt": "one\ntwo\nthree\n"})
    with open_workspace(root) as workspace, workspace.turn("Shout"):
        write(root, {"a.txt": "ONE\ntwo\nthree\n"})
    slow = CONFIG.replace("handlers =", "flags = { debounce_text_changes = 600000 }, handlers =")
    editor = start("a.txt", config=slow, plugin=None)
    editor.run("set cmdheight=10")  # Room for its message about the edit that it skips.
    editor.until(lambda: editor.lua("return #vim.lsp.get_clients({ bufnr = 0 }) == 1"))
    editor.lua('request("hutch/state", vim.empty_dict())')
    editor.type("GA mine<Esc>")
    with open_workspace(root) as workspace:
        assert workspace.undo().outcome == "applied"
    assert editor.nvim.current.buffer[-1] == "three mine"
