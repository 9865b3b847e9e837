"""A save after a restore erases nothing that the buffer had not loaded."""

import pytest
from playwright.sync_api import expect

from tests.support import write

NEWER = "The content of the file is newer"
RESTORES = {
    "revert": (lambda turn: [("revert", turn)], "one"),
    "redo": (lambda turn: [("rewind", turn, "--scope", "code"), ("redo",)], "FIRST"),
}


def lag_and_restore(window, path, how, line):
    """Returns the first line as the restore leaves it."""
    write(window.root, {path: "one\ntwo\nthree\nfour\nfive\n"})
    turn = window.turn("First", {path: "FIRST\ntwo\nthree\nfour\nfive\n"})
    window.open(path)
    window.type_at(line, " mine")
    window.turn("Second", {path: "FIRST\ntwo\nTHE SECOND TURN\nfour\nfive\n"})
    commands, first = RESTORES[how]
    for command in commands(turn):
        window.hutch(*command)
    return first


@pytest.mark.parametrize("how", RESTORES)
def test_the_buffer_gets_what_it_had_not_loaded(window, how):
    first = lag_and_restore(window, f"apart-{how}.txt", how, 5)
    window.save()
    window.expect_disk(f"apart-{how}.txt", f"{first}\ntwo\nTHE SECOND TURN\nfour\nfive mine\n")


@pytest.mark.parametrize("how", RESTORES)
def test_or_keeps_the_editors_prompt(window, how):
    first = lag_and_restore(window, f"clash-{how}.txt", how, 3)
    window.expect_text(f"{first}\ntwo\nthree mine\nfour\nfive\n")
    window.keyboard.press("Control+s")
    expect(window.toast(NEWER)).to_be_visible()
    assert b"THE SECOND TURN" in window.read(f"clash-{how}.txt")
    window.press(NEWER, "Overwrite")
    window.expect_dirty()
