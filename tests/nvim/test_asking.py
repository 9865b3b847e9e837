"""A file's history, a search of history, and bisect."""

from tests.nvim.editor import turn
from tests.support import write

# Chooses the last item, and keeps the labels.
SELECT = """vim.ui.select = function(items, options, done)
  vim.g.offered = vim.tbl_map(options.format_item, items)
  done(items[#items])
end"""


def test_log_grep_and_bisect(start, root):
    write(root, {"f": "top\nthe needle\n"})
    turn(root, "Clear out", {"f": "top\n"})
    editor = start("f", config=SELECT)
    for command, label in [("log", "added, first seen"), ("grep need.e", "removed by turn 1")]:
        editor.run(f"Hutch {command}")
        editor.shows(["top", "the needle"])
        assert label in editor.lua("return vim.g.offered")[-1]
        editor.type("q")
        editor.shows(["top"])
    editor.run("Hutch bisect grep -q needle f")
    editor.sees("Turn 1 made it fail")
