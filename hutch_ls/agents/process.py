"""The agent's own process, whose death ends its turn, and those that it leaves running."""

import os
import sys

_SHELLS_BETWEEN = 3


def agent_pid(agent: str) -> int | None:
    """The nearest ancestor that runs a program of that name. None unless sure, and so outside Linux."""
    pid = os.getppid()
    try:
        for _ in range(_SHELLS_BETWEEN + 1):
            with open(f"/proc/{pid}/cmdline", "rb") as stream:
                words = [word for word in stream.read(4096).split(b"\0") if not word.startswith(b"-")]
            names = [os.path.splitext(os.path.basename(os.fsdecode(word)))[0] for word in words[:2]]
            if names[:1] == [agent] or names == ["node", agent]:
                return pid
            with open(f"/proc/{pid}/stat", "rb") as stream:
                pid = int(stream.read().rpartition(b")")[2].split()[1])
    except (OSError, IndexError):
        return None
    return None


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
