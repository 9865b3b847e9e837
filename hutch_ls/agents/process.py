"""The agent's own process, whose death ends its turn, and those that it leaves running."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# Shells; on Windows also the launchers of `hutch-hook.exe` and of a virtual environment.
_BETWEEN = 5 if sys.platform == "win32" else 3


def agent_pid(agent: str) -> int | None:
    """The nearest ancestor that runs a program of that name. None unless sure."""
    ancestors = _ancestors_in_proc() if sys.platform == "linux" else _ancestors_by_psutil()
    for _, (pid, command) in zip(range(_BETWEEN + 1), ancestors, strict=False):
        words = [os.path.normcase(word) for word in command if not word.startswith("-")]
        names = [os.path.splitext(os.path.basename(word))[0] for word in words[:2]]
        if names[:1] == [agent] or names == ["node", agent]:
            return pid
    return None


def _ancestors_in_proc() -> "Iterator[tuple[int, list[str]]]":
    """Importing psutil would double the time of a hook."""
    pid = os.getppid()
    try:
        while True:
            with open(f"/proc/{pid}/cmdline", "rb") as stream:
                yield pid, os.fsdecode(stream.read(4096)).split("\0")
            with open(f"/proc/{pid}/stat", "rb") as stream:
                pid = int(stream.read().rpartition(b")")[2].split()[1])
    except (OSError, IndexError):
        return


def _ancestors_by_psutil() -> "Iterator[tuple[int, list[str]]]":
    import psutil

    try:
        process = psutil.Process().parent()
        while process:
            yield process.pid, process.cmdline()
            process = process.parent()
    except (OSError, psutil.Error):
        return


def parse_pid(digits: str) -> int | None:
    return int(digits) if digits.isdecimal() and len(digits) < 10 and int(digits) > 1 else None


def has_ended(leader: int) -> bool:
    """Whether all of a process group is gone. False unless sure, and so on Windows."""
    if sys.platform != "win32":
        try:
            os.killpg(leader, 0)
        except OSError as error:
            return isinstance(error, ProcessLookupError)
    return False
