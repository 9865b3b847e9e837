"""Tells a background command's output from the work of a call that ran beside it.

Only the call's command line and the path's past can tell. Whatever they decide, the change keeps a claim, and
a plan names what it leaves for that reason.
"""

import re
import shlex
from functools import lru_cache

_READERS = frozenset(
    [
        "cat",
        "cd",
        "cut",
        "date",
        "df",
        "diff",
        "du",
        "echo",
        "file",
        "grep",
        "head",
        "jq",
        "ls",
        "lsof",
        "nl",
        "ps",
        "pwd",
        "rg",
        "sleep",
        "stat",
        "tail",
        "tr",
        "true",
        "wc",
        "which",
    ]
)
_READS_UNLESS = {
    "curl": r"-\w*[oOcD].*|--(output|remote-name|dump-header|cookie-jar).*",
    "find": r"-(delete|exec|ok|fprint|fls).*",
    "git": r"--output.*",
    "sed": r"-\w*i.*|--in-place.*",
}
_GIT_READERS = frozenset(["blame", "diff", "grep", "log", "ls-files", "rev-parse", "show", "status"])
_TESTS = re.compile(r"\b(test|pytest|jest|vitest)\b")


def is_background_output(command: str | None, path: str, unexplained_before: int) -> bool:
    """`unexplained_before` counts the path's earlier changes that only a background command explains."""
    if command is None:
        return False
    if _only_reads(command):
        return True
    # Once may have been the person. A path that keeps changing by itself is something's output.
    needed = 1 if _TESTS.search(command) else 2
    return unexplained_before >= needed and not any(name in command for name in path.split("/")[-2:])


@lru_cache(maxsize=8)
def _only_reads(command: str) -> bool:
    plain = re.sub(r"\d?>(&\d|\s*/dev/null)", "", command)
    if re.search(r"[>`]|[$<]\(", plain):
        return False
    try:
        steps = [shlex.split(step) for step in re.split(r"[;&|\n]+", plain)]
    except ValueError:
        return False
    return all(_reads(*words) for words in steps if words)


def _reads(program: str, *arguments: str) -> bool:
    if program == "git" and _GIT_READERS.isdisjoint(arguments[:1]):
        return False
    writes = _READS_UNLESS.get(program)
    return not any(re.fullmatch(writes, word) for word in arguments) if writes else program in _READERS
