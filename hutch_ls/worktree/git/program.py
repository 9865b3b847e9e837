"""Runs git so that it only reads, and runs no program that a repository names."""

import os
import subprocess
from collections.abc import Iterable

from hutch_ls.worktree.programs import find_program


class NoAnswerError(Exception):
    """Git is missing, or could not do what was asked."""


def ask(root: str, *arguments: str, stdin: Iterable[str] = ()) -> list[str]:
    """The lines that git prints."""
    output = run_git(root, *arguments, stdin=stdin)
    if output is None:
        raise NoAnswerError
    return [line for line in os.fsdecode(output).split("\n") if line]


def run_git(
    root: str, *arguments: str, stdin: Iterable[str] = (), config: dict[str, str] | None = None
) -> bytes | None:
    """None if it fails."""
    program = find_program("git")
    if program is None:
        return None
    settings = {"core.fsmonitor": "false", "core.hooksPath": os.devnull, **(config or {})}
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {
        "LC_ALL": "C",
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_ALLOW_PROTOCOL": "none",
        "GIT_NO_LAZY_FETCH": "1",
        "GIT_NO_REPLACE_OBJECTS": "1",
        "GIT_CEILING_DIRECTORIES": os.path.dirname(root),
        "GIT_CONFIG_COUNT": str(len(settings)),
    }
    for index, (key, value) in enumerate(settings.items()):
        environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    lines = os.fsencode("".join(f"{line}\n" for line in stdin))
    try:
        done = subprocess.run(
            [program, *arguments], cwd=root, env=environment, input=lines, capture_output=True, timeout=20
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode == 0 else None
