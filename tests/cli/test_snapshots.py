"""The main outputs, word for word. After a change of wording, run this with UPDATE_SNAPSHOTS=1."""

import os
import re
import shlex
from pathlib import Path

import pytest

from tests.support import write

SESSION = "3f2a9c1e-7b44-4c1d-9e10-0123456789ab"
APP = "import net\n\nTRIES = 1\n\n\ndef fetch(url):\n    return net.get(url)\n"
# Read now, since each test's environment is built anew.
UPDATING = bool(os.environ.get("UPDATE_SNAPSHOTS"))


@pytest.fixture
def transcript(hutch, root, monkeypatch):
    """Runs commands in a subfolder of a project with two turns, and compares what they print."""
    write(root, {".gitignore": "*.db\n", "README.md": "Shop\n", "api/app.py": APP, "api/shop.db": "1"})
    hutch.turn({"api/app.py": APP.replace("1", "3"), "README.md": "Shop\nIt retries.\n"}, "Retry", SESSION)
    mine = APP.replace("1", "5")
    write(root, {"api/app.py": mine})
    hutch.turn({"api/app.py": mine.replace("get", "post"), "api/shop.db": "22"}, "Use POST", SESSION)
    monkeypatch.chdir(root / "api")

    def check(name, *commands):
        text = ""
        for command, status in commands:
            answer = hutch(*shlex.split(command), status=status)
            text += f"$ hutch {command}".strip() + f"\n{answer.out}{answer.err}\n"
        text = re.sub(r"\d{4}-\d\d-\d\d [\d:]{8}", "TIME", text.replace(str(root), "ROOT"))
        text = re.sub(r"--expect \w+", "--expect ID", text).rstrip() + "\n"
        file = Path(__file__).with_name("snapshots") / f"{name}.txt"
        if UPDATING:
            file.write_text(text, encoding="utf-8")
        assert text == file.read_text(encoding="utf-8")

    return check


def test_looking(transcript):
    views = ["", "list app.py", "show 1", "diff --numbered", "diff 1..2 --stat", "log app.py", "blame app.py"]
    transcript("looking", *((view, 0) for view in views), ("diff 1 api/app.py", 1))


def test_taking_back(transcript):
    transcript(
        "taking_back",
        ("undo --dry-run", 4),
        ("undo --data restore", 0),
        ("revert 1 --path app.py", 3),
        ("revert 1 --on-conflict skip", 4),
        ("revert 1 --on-conflict overwrite", 0),
        ("redo", 0),
        ("list --all", 0),
    )


def test_what_is_uncertain(transcript, hutch, root):
    (root / "api/cache").mkdir()
    hutch("turn", "begin", "--session", SESSION, "--prompt", "Clean up")
    (root / "api/cache").rmdir()
    write(root, {"api/new.py": "x\n"})
    hutch.turn({}, "Go on", SESSION)
    transcript("uncertain", ("rewind 3", 3))
