"""Installing, options, help, and a server that is missing or stops."""

import os
import re
import shutil
import signal
from pathlib import Path

from hutch_ls.link.connect import open_workspace
from tests.nvim.editor import PLUGIN, hutch, turn
from tests.support import write


def health(editor):
    editor.nvim.command("silent checkhealth hutch")
    report = editor.until(lambda: "Hutch" in (found := "\n".join(editor.lines())) and found)
    editor.nvim.command("bwipeout")
    return report


def test_hutch_install_nvim(root, start):
    write(root, {"a.txt": "a\n"})
    turn(root, "Work", {"a.txt": "b\n"})
    hutch(root, "install", "nvim")
    editor = start("a.txt", plugin=None)
    editor.sees("Hutch: turn 1")
    report = health(editor)
    assert f"{root}: at turn 1" in report
    assert "ERROR" not in report and "WARNING" not in report
    editor.run("help hutch-api")
    assert editor.buffer().name.endswith("doc/hutch.txt")
    hutch(root, "uninstall", "nvim")
    assert not list(Path.home().rglob("hutch.lua"))


def test_a_plugin_manager_can_load_it_late(root, start):
    write(root, {"a.txt": "a\n"})
    turn(root, "Work", {"a.txt": "b\n"})
    editor = start("a.txt", plugin=None)
    editor.lua("vim.opt.runtimepath:append(...) require('hutch').setup({ blame = true })", str(PLUGIN))
    editor.sees("turn 1 just now · Work")
    assert "rewind" in editor.nvim.funcs.getcompletion("Hutch re", "cmdline")
    assert editor.nvim.funcs.getcompletion("Hutch rewind ", "cmdline") == ["1"]


def test_it_takes_no_keys_and_the_help_covers_all_of_it(root, start):
    write(root, {"a.txt": "a\n"})
    keys = "return vim.tbl_map(function(map) return map.lhs end, vim.fn.maplist())"
    bare = start("a.txt", plugin=None, config="vim.o.swapfile = false")
    editor = start("a.txt").connected()
    added = set(editor.lua(keys)) - set(bare.lua(keys))
    assert added and all(key.startswith("<Plug>(hutch-") for key in added)

    commands = [f":Hutch-{name}" for name in editor.nvim.funcs.getcompletion("Hutch ", "cmdline")]
    functions = [f"hutch.{name}()" for name in editor.lua("return vim.tbl_keys(require('hutch'))")]
    groups = [f"hl-{name}" for name in editor.nvim.funcs.getcompletion("Hutch", "highlight")]
    tags = re.findall(r"\*(\S+)\*", (PLUGIN / "doc" / "hutch.txt").read_text())
    assert {*added, *commands, *functions, *groups} - set(tags) == set()
    # Not every plugin manager runs `:helptags` in a subfolder, so the index is kept in the repository.
    index = (PLUGIN / "doc" / "tags").read_text().splitlines()
    assert sorted(tags) == [line.split("\t")[0] for line in index]


def test_mistakes_are_named(root, start):
    write(root, {"a.txt": "a\n"})
    turn(root, "Work", {"a.txt": "b\n"})
    editor = start(config="require('hutch').setup({ lens = 'yes' })")
    editor.sees("The option `lens` must be true or false.")
    for command, message in [
        ("rewnid", "Unknown command `rewnid`"),
        ("inline", "works in a file's buffer"),
        ("blame maybe", "takes `on` or `off`"),
        ("redo 3", "takes no argument"),
        ("redo", "Nothing to redo"),
        ("recover", "Nothing to recover"),
        ("rewind 99", "Turn 99 does not exist"),
    ]:
        editor.run(f"Hutch {command}")
        editor.sees(message)


def test_a_file_outside_any_workspace_is_left_in_peace(root, start):
    write(Path.home(), {".profile": "a\n"})
    write(root, {"a.txt": "a\n"})
    turn(root, "Work", {"a.txt": "b\n"})
    editor = start(".profile", folder=Path.home())
    editor.run(f"split {root}/a.txt")
    assert editor.sees("Hutch: turn 1").count("Hutch: turn") == 1
    assert editor.notices() == []


def test_each_project_has_its_own_history_git_or_not(root, start, tmp_path):
    plain = tmp_path.resolve() / "plain"
    write(root, {"a.txt": "a\n"})
    write(plain, {"sub/b.txt": "b\n"})
    turn(root, "Work", {"a.txt": "A\n"})
    editor = start("a.txt").connected()
    editor.type(f":cd {plain}<CR>:split sub/b.txt<CR>:Hutch save start<CR>")
    editor.sees('Saved "start"')
    with open_workspace(plain) as workspace:
        # Only this folder may be written to below.
        assert workspace.root == plain
        assert [checkpoint.name for checkpoint in workspace.list().checkpoints] == ["start"]
    turn(plain, "One", {"sub/b.txt": "B\n"})
    turn(plain, "Two", {"sub/b.txt": "BB\n"})
    editor.sees("Hutch: turn 1", "Hutch: turn 2")
    editor.run("Hutch! undo")
    editor.shows(["B"])
    assert editor.lines("a.txt") == ["A"]


def test_a_missing_server_gives_one_message_and_can_be_mended(root, start, tmp_path):
    write(root, {"a.txt": "a\n"})
    turn(root, "Work", {"a.txt": "b\n"})
    program = tmp_path / "bin" / "hutch-server"
    config = f"vim.env.PATH = [[{program.parent}]] require('hutch').setup({{ cmd = {{ 'hutch-server' }} }})"
    editor = start("a.txt", config=config)
    editor.sees("Hutch: stopped")
    editor.run("split b.txt")
    assert editor.notices() == ["Hutch: Cannot run hutch-server. Install it, then :Hutch restart."]
    assert "Cannot find `hutch-server`" in health(editor)

    program.parent.mkdir()
    program.symlink_to(shutil.which("hutch-ls"))
    editor.run("Hutch restart")
    editor.sees("Hutch: turn 1", "Keep · Reject")
    assert len(editor.notices()) == 1


def test_a_hung_then_crashed_server(root, start):
    write(root, {"a.txt": "a\nb\nc\n"})
    turn(root, "Work", {"a.txt": "A\nb\nc\n"})
    editor = start("a.txt")
    editor.sees("Hutch: turn 1", "Keep · Reject")
    server = editor.server_pid()
    os.kill(server, signal.SIGSTOP)
    try:
        editor.type("GA typed<Esc>:Hutch diff<CR>")
        editor.lua("require('hutch').turn_end({ session = 's' }, function(failure) heard = failure.kind end)")
        assert "Hutch: turn 1" in editor.sees("c typed")
    finally:
        os.kill(server, signal.SIGKILL)
    editor.sees("Hutch: stopped")
    editor.no_longer_sees("Keep · Reject")
    assert editor.lua("return heard") == "no-server"
    assert editor.notices() == ["Hutch: The server stopped (signal 9). Run :Hutch restart."]

    editor.type(":Hutch restart<CR>:Hutch! undo<CR>")
    editor.shows(["a", "b", "c typed"])
