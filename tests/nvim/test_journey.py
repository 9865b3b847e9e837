"""The main job from end to end, with the real command line as the terminal."""

from tests.nvim.editor import hutch, terminal_turn, text
from tests.support import write

BEFORE = ["def fetch(url):", "    timeout = 10", "    return get(url, timeout)", "", "# end"]
AFTER = ["def fetch(url):", "    timeout = 30", "    log(url)", "    return get(url, timeout)", "", "# end"]


def test_turn_preview_rewind_with_typing_save_and_redo(root, start):
    write(root, {"net.py": text(BEFORE)})
    editor = start("net.py").connected()
    assert "Hutch" not in editor.look()

    terminal_turn(root, "Wait longer", {"net.py": text(AFTER), "notes.txt": "new\n"})
    editor.shows(AFTER)
    editor.sees("Hutch: turn 1", "Wait longer", "Keep · Reject")

    editor.run("Hutch inline")
    editor.sees("timeout = 10")
    assert editor.highlighted("HutchDelete") == ["timeout = 10"]
    assert "log(url)" in editor.highlighted("HutchAdd") + editor.highlighted("HutchAddWord")
    assert "30" in editor.highlighted("HutchAddWord")
    assert editor.lines() == AFTER

    editor.type("GA, typed<Esc>:Hutch rewind<CR>")
    screen = editor.sees("╭ Rewind to before turn 1", "M net.py  +1 −2  your edits stay", "D notes.txt")
    assert all(part in screen for part in ("Wait longer", "just now", "2 files", "+3 −1"))
    assert (root / "net.py").read_text() == text(AFTER)

    editor.type("<CR>")
    editor.sees("↷ redo", ":Hutch redo")
    mine = [*BEFORE[:-1], "# end, typed"]
    assert (editor.lines(), editor.modified()) == (mine, True)
    assert editor.cursor() == (5, 11)
    assert (root / "net.py").read_text() == text(BEFORE)
    assert not (root / "notes.txt").exists()

    editor.save()
    assert (root / "net.py").read_text() == text(mine)

    editor.run("Hutch redo")
    editor.shows([*AFTER[:-1], "# end, typed"])
    editor.no_longer_sees("↷ redo")
    assert not editor.modified()
    assert (root / "net.py").read_text() == text(editor.lines())
    assert (root / "notes.txt").read_text() == "new\n"


def test_the_status_line_and_buffers_follow_a_terminal(root, start):
    write(root, {"net.py": text(BEFORE)})
    editor = start("net.py").connected()
    hutch(root, "turn", "begin")
    editor.sees("Hutch: turn 1  ● working")
    write(root, {"net.py": text(AFTER)})
    hutch(root, "turn", "end")
    editor.no_longer_sees("working")
    editor.shows(AFTER)

    editor.type("GA!")
    hutch(root, "rewind", "1")
    editor.type("?<Esc>")
    assert editor.lines() == [*BEFORE[:-1], "# end!?"]
    editor.sees("↷ redo")
