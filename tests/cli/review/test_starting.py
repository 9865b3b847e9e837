"""What the screen loads and starts."""

import subprocess
import sys
from pathlib import Path

import pytest

from hutch_ls.cli.review.editing import editor_command


def test_no_other_command_loads_textual(two_turns):
    script = (
        "import sys, hutch_ls.cli as c; c.main(['-h']); c.main(['review']); exit('textual' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=two_turns.root, capture_output=True, text=True)
    assert (done.returncode, "+import os" in done.stdout) == (0, True)


@pytest.mark.parametrize(
    ("editor", "command"),
    [
        ("", ["vi", "+7", "/a b"]),
        ("code --wait", ["code", "--wait", "--goto", "/a b:7"]),
        ("'/my tools/hx'", ["/my tools/hx", "/a b:7"]),
        ("ed", ["ed", "/a b"]),
    ],
)
def test_each_editor_is_given_the_line_in_its_own_way(monkeypatch, editor, command):
    monkeypatch.setenv("EDITOR", editor)
    assert editor_command(Path("/a b"), 7) == command
