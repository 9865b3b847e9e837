"""Handing the terminal to the person's editor."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from textual.app import App

from hutch_ls.model.errors import HutchError

_PLUS_LINE = {"vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro", "kak", "joe", "mg", "gedit"}
_COLON_LINE = {"hx", "helix", "subl", "zed"}
_GOTO_LINE = {"code", "code-insiders", "codium", "cursor", "windsurf"}


def edit(app: App[Any], file: Path, line: int) -> None:
    if not file.exists():
        raise HutchError("no-such-path", "That file has been deleted.", "n brings it back.")
    command = editor_command(file, line)
    if (program := shutil.which(command[0])) is None:
        raise HutchError("usage", f"The editor {command[0]} was not found.", "Set $EDITOR.")
    failure = None
    with app.suspend():
        # An exception would leave the screen suspended.
        try:
            subprocess.run([program, *command[1:]], check=False)
        except (OSError, KeyboardInterrupt) as error:
            failure = error
    if isinstance(failure, OSError):
        raise HutchError("io", f"Cannot run {command[0]}: {failure.strerror}.", "Set $EDITOR.")


def editor_command(file: Path, line: int) -> list[str]:
    """An editor that is not known to take a line gets only the file."""
    is_windows = sys.platform == "win32"
    given = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()
    try:
        words = [given] if shutil.which(given) else shlex.split(given, posix=not is_windows)
    except ValueError as error:
        raise HutchError("usage", f"$VISUAL or $EDITOR cannot be read: {error}.") from None
    words = [word.strip('"') for word in words] if is_windows else words
    words = words or ["notepad" if is_windows else "vi"]
    name = Path(words[0]).stem
    if name in _PLUS_LINE:
        return [*words, f"+{line}", str(file)]
    if name in _COLON_LINE | _GOTO_LINE:
        return [*words, *["--goto"] * (name in _GOTO_LINE), f"{file}:{line}"]
    return [*words, str(file)]
