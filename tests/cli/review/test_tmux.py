"""The real program in a real terminal."""

import re
from pathlib import Path

import pytest

from tests.cli.review.tmux import PATIENCE, in_tmux
from tests.support import eventually

EDITOR = '#!/bin/sh\necho "editing $1"; read line; echo "$line" >> "$2"\n'


def test_a_review_from_a_subfolder_with_keys_typed_ahead_and_an_editor(two_turns):
    editor = Path.home() / "my tools" / "vim"
    editor.parent.mkdir()
    editor.write_text(EDITOR)
    editor.chmod(0o755)
    command = f"echo before; EDITOR='{editor}' hutch review; echo status $?; read line"
    with in_tmux(two_turns.root / "src", command, background="#ffffff") as tmux:
        tmux.sees("../a.py  modified", "+ v2 = 'two'", "q quit")
        assert "48;5;194m" in tmux.screen("-e")
        tmux.press("ycno, and do not quit", "Enter", "n")
        tmux.sees("Rejected 1 hunk of ../a.py", "2 hunks in 2 files, 1 comment")
        tmux.press("e")
        tmux.sees("editing +28")
        tmux.press("typed = 1", "Enter")
        tmux.sees("31   typed = 1", "2 hunks in 2 files")
        two_turns.turn("Meanwhile", {"src/c.py": "c\n"})
        tmux.sees("A c.py")
        tmux.press("q")
        assert tmux.sees("status 0").split() == ["before", "editing", "+28", "typed", "=", "1", "status", "0"]
    assert two_turns.pending() == ["v28 = None", "import os", "c"]
    assert "v2 = 'two'" in two_turns.read("a.py") and "v15 = 15" in two_turns.read("a.py")
    assert [each.text for each in two_turns.workspace.comment_list().comments] == ["no, and do not quit"]


@pytest.mark.parametrize(
    ("setting", "background", "tints"),
    [("", "#101010", {22, 28, 52, 88, 238}), ("", "default", set()), ("NO_COLOR=1", "#ffffff", set())],
)
def test_tints_suit_the_background_or_are_left_out(two_turns, setting, background, tints):
    command = f"{setting} hutch review; echo status $?; read line"
    with in_tmux(two_turns.root, command, background=background) as tmux:
        tmux.sees("+ v2 = 'two'")
        painted = tmux.screen("-e")
        assert set(map(int, re.findall(r"[34]8;[25];(\d+)", painted))) == tints
        assert ("\x1b[32m" in painted) == (not setting)
        tmux.press("C-c")
        tmux.sees("status 0")


def test_it_is_drawn_again_after_a_suspension(two_turns):
    with in_tmux(two_turns.root, "set -m; hutch review; echo away; read line; fg") as tmux:
        tmux.sees("+ v2 = 'two'")
        tmux.press("C-z")
        tmux.sees("away")
        tmux.press("Enter")
        tmux.sees("+ v2 = 'two'", "q quit")


def test_the_demo_ends_on_the_screen_if_asked(root):
    with in_tmux(root, "hutch demo; echo status $?; read line") as tmux:
        eventually(lambda: tmux.press("r") or "1 Review" in tmux.screen(), PATIENCE)
        tmux.sees("Simplify the code")
        tmux.press("q")
        tmux.sees("Now in your own project", "status 0")
