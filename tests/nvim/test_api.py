"""What agent plugins use."""

from hutch_ls.link.connect import open_workspace
from tests.nvim.editor import PLUGIN
from tests.support import write

EXAMPLE = PLUGIN / "examples" / "agent.lua"


def test_the_example_records_turns_and_hears_of_restores(root, start):
    write(root, {"a.txt": "start\n"})
    editor = start("a.txt")
    editor.lua("agent = dofile(...)", str(EXAMPLE))
    for count, word in enumerate(["one", "two"], 1):
        editor.lua("agent.reply(...)", f"Say {word}", word)
        editor.until(lambda count=count: editor.lua("return #agent.conversation") == 2 * count)
    editor.type("ggImy <Esc>:Hutch! rewind 2<CR>")
    editor.until(lambda: editor.lua("return #agent.conversation") == 2)
    assert editor.lua("return agent.conversation")[1] == {"role": "assistant", "content": "one"}
    assert editor.lines() == ["my start", "one"]
    with open_workspace(root) as workspace:
        assert [action.tool for action in workspace.show(1).actions] == ["append"]
        assert workspace.show(1).reply == "one"

    editor.run("Hutch redo")
    editor.until(lambda: editor.lua("return #agent.conversation") == 4)
    assert editor.lines() == ["my start", "one", "two"]


def test_the_help_shows_the_example_that_is_tested():
    indented = "".join(
        f"    {line}" if line.strip() else line for line in EXAMPLE.read_text().splitlines(True)
    )
    assert indented in (PLUGIN / "doc" / "hutch.txt").read_text()


def test_every_call_is_answered_in_order(root, start):
    write(root, {"a.txt": "start\n"})
    editor = start("a.txt")
    editor.lua("""
        local hutch = require("hutch")
        answers = {}
        local function note(name)
          return function(failure, result)
            answers[name] = failure and failure.kind or result.turn or result.outcome or "done"
          end
        end
        hutch.turn_begin({ session = "s" }, note("begin"))
        vim.api.nvim_buf_set_lines(0, 0, -1, true, { "straight after" })
        hutch.turn_end({ session = "s" }, note("end"))
        hutch.turn_begin({ session = "s", conversation = { print } }, note("unsendable"))
        hutch.turn_begin({}, note("incomplete"))
        hutch.execute("hutch.undo", {}, note("undo"))
        hutch.session_end({ session = "s" }, note("session"))
    """)
    answers = editor.until(lambda: len(found := editor.lua("return answers")) == 6 and found)
    expected = {"begin": 1, "end": 1, "undo": "applied", "incomplete": "usage", "unsendable": "protocol"}
    assert expected.items() <= answers.items()
    assert editor.lines() == ["start"]
