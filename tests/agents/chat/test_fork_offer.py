"""Where there is someone to ask, a restore forks the conversation only on their yes."""

from contextlib import closing

import pytest

from tests.agents.hooks import Claude, gemini_chat, hutch
from tests.cli.terminal import Terminal
from tests.server.editor import Editor

QUESTION = "Fork the conversation of Gemini CLI, so that it ends before turn 2?"


@pytest.fixture
def forks(root, tmp_path):
    """Counts them, after two turns."""
    gemini_chat(root, tmp_path / "chats/original", {"FIRST": {"a": "1"}, "SECOND": {"b": "1"}})
    return lambda: len(list(tmp_path.glob("chats/session-*")))


def at_a_terminal(root, command, *replies):
    with closing(Terminal(["hutch", *command.split()], root)) as terminal:
        for question, reply in zip(("Go ahead?", QUESTION), replies, strict=False):
            terminal.answer(question, reply)
        assert terminal.wait() == 0
        return terminal.text


def test_at_a_terminal(root, forks):
    for no in ("", "\x03"):
        assert "`hutch session fork 2` does that later" in at_a_terminal(root, "undo", "y", no)
        assert (forks(), (root / "b").exists()) == (0, False)
        assert "gemini" not in at_a_terminal(root, "redo", "y")
    assert "Resume the agent with: gemini --resume " in at_a_terminal(root, "undo", "y", "y")
    assert "gemini --resume g1" in at_a_terminal(root, "redo", "y")
    assert forks() == 1
    assert QUESTION not in at_a_terminal(root, "undo --yes")
    assert forks() == 2


def test_later(root, forks):
    assert hutch(root, "session", "fork", 2)["resume"].startswith("gemini --resume ")
    assert (forks(), (root / "b").exists()) == (1, True)
    hutch(root, "save", "name")
    assert "7.end" in hutch(root, "session", "fork", "name", status=2)["error"]["hint"]
    Claude(root).turn("THIRD", "c", "1")
    assert "/rewind" in hutch(root, "session", "fork", 3, status=1)["error"]["message"]


def test_in_an_editor(root, env, forks):
    editor = Editor(env).initialize(root)
    try:
        undone = editor.command("undo", offerFork=True)
        assert (undone["resume"], undone["forkOffer"]) == (None, {"text": QUESTION, "checkpoint": "2"})
        editor.command("redo", offerFork=True)
        editor.choices += ["Undo", "No"]
        editor.command("undo", confirm=True)
        editor.wait_for("window/showMessageRequest", QUESTION)
        editor.command("redo", offerFork=True)
        assert forks() == 0
        editor.choices += ["Undo", "Fork"]
        editor.command("undo", confirm=True)
        editor.wait_for("window/showMessage", "gemini --resume ")
        assert forks() == 1
        editor.command("redo")
        assert editor.command("undo")["resume"]
        assert forks() == 2
    finally:
        editor.quit()
