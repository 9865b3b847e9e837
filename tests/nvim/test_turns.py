"""What is left of a turn, and what a command is aimed at."""

import subprocess

from hutch_ls.link.connect import open_workspace
from tests.nvim.editor import text, turn
from tests.support import write

OLD, NEW = text("abcde"), text("AbcdE")


def test_what_was_taken_back_is_marked_in_open_views(root, start):
    write(root, {"dos": OLD, "one": OLD, "two": OLD})
    with open_workspace(root) as workspace:
        workspace.begin_turn(prompt="Shout", conversation=[])
        write(root, {"dos": OLD.replace("\n", "\r\n").encode(), "one": NEW, "two": NEW})
        workspace.end_turn()
    editor = start("one", size=(200, 50))
    editor.run("Hutch diff")
    editor.sees("line ends LF → CRLF")
    editor.type("/^M one<CR>s")
    editor.sees("one (after turn 1)")
    with open_workspace(root) as workspace:
        workspace.revert(1, paths=["one"], hunks=[1])
        editor.sees("one (after turn 1, partly taken back)", "turn 1 (partly taken back)")
        assert editor.nvim.current.tabpage.windows[1].buffer[:] == list("abcdE")
        editor.type("q")
        editor.sees("M one  +2 −2  [partly taken back]", "[this hunk was taken back]")
        workspace.revert(1)
    editor.sees(
        "Turn 1: 3 files  [code taken back]", "M two  +2 −2  [taken back]", "turn 1 (code taken back)"
    )
    assert editor.highlighted("HutchAdd") == []
    editor.type("q:Hutch<CR>")
    editor.sees("[code taken back] Shout")


def test_lines_keep_their_authors_and_markers_are_opened(root, start):
    write(root, {"mixed": OLD, "other": OLD})
    turn(root, "Open", {"mixed": "x\ny\n" + OLD, "other": "x\n" + OLD}, session="first")
    turn(root, "Close", {"other": "x\n" + OLD + "z\n"}, session="second")
    editor = start("mixed", config="require('hutch').setup({ lens = false })")
    editor.type("omine<Esc>:Hutch inline<CR>")
    editor.until(lambda: editor.highlighted("HutchAdd") + editor.highlighted("HutchAddWord") == ["x", "y"])

    editor.type("ggImy <Esc>:write<CR>:edit other<CR>:Hutch revert<CR>")
    editor.sees("codex     second", "codex     first")
    editor.type("j")
    editor.sees("Revert turn 1", "turn 2's changes stay")
    editor.type("c2<CR>")
    editor.sees("→ Mark")
    editor.type("<CR>")
    editor.sees("Conflict markers were written in")
    editor.type("q")
    assert editor.buffer().name.endswith("/mixed")
    assert editor.nvim.current.line.startswith("<<<<<<<")


def test_old_turns_latin_1_and_a_live_run(root, start):
    lines = [f"café {number}" for number in range(7)]
    for count in range(1, 8):
        turn(root, f"Add {count}", {"aged": text(lines[:count]).encode("latin-1")})
    editor = start("aged", size=(200, 32), config="require('hutch').setup({ blame = true })")
    editor.sees("turn 2 just now · Add 2")
    editor.type(":Hutch inline<CR>")
    editor.sees("Showing turn 7")
    editor.type("2G:Hutch revert-hunk<CR>")
    editor.sees("1 file changed")
    editor.shows(lines[:1] + lines[2:])

    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as agent, open_workspace(root) as workspace:
        workspace.begin_turn("s1", pid=agent.pid, supervised=True)
        write(root, {"live": "x\n"})
        editor.run("Hutch undo")
        assert "cancel" not in editor.sees("Turn 8 is still running")
        editor.run("Hutch")
        screen = editor.sees("[working]", "q close")
        assert "still running" in screen and "0 files" not in screen


def test_a_checkpoints_files_and_leaving_some_out(root, start, tmp_path):
    other = tmp_path.resolve() / "other"
    write(other, {"f": OLD})
    write(root, dict.fromkeys("pqr", OLD))
    editor = start("p").connected()
    editor.run("Hutch save good")
    editor.sees('Saved "good"')
    editor.lua(
        """
        local answers = { "good ", "better" }
        _G.prompts = {}
        vim.ui.input = function(options, answer)
          table.insert(prompts, options)
          answer(table.remove(answers, 1))
        end
        """
    )
    editor.run("Hutch save")
    editor.sees('Saved "better"')
    again = editor.lua("return prompts[2]")
    assert (again["default"], "already a checkpoint" in again["prompt"]) == ("good ", True)

    turn(root, "Shout", dict.fromkeys("pqr", NEW))
    editor.run("Hutch diff good")
    editor.sees("Since good: 3 files")
    editor.type("q:Hutch! restore-file good<CR>")
    editor.shows(list("abcde"))
    editor.run(f"cd {other}")
    editor.until(lambda: editor.lua("return require('hutch.status').around(...)", other.as_uri()))
    editor.run("Hutch restore good")
    editor.sees("╭ project: Restore", "x leave out")
    editor.type("x1<CR>")
    editor.sees("leaving out q")
    editor.type("<CR>")
    editor.until(lambda: (root / "r").read_text() == OLD)
    assert (root / "q").read_text() == NEW
