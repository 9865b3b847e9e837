"""Hutch's long-lived processes, and what they use."""

import os
import signal
from contextlib import contextmanager, suppress
from pathlib import Path

from hutch_ls.link import registry
from hutch_ls.link.client import residents
from hutch_ls.worktree.system import is_running
from tests.agents.hooks import Claude, call
from tests.support import eventually


@contextmanager
def resident_of(root, monkeypatch):
    """Has a hook start the headless resident, and gives its process id."""
    claude = Claude(root, "starter")
    try:
        with monkeypatch.context() as patch:
            patch.delenv("HUTCH_RESIDENT")
            call("claude", claude.payload("UserPromptSubmit", prompt="first"), cwd=root)
        (resident,) = eventually(lambda: residents(root))
        claude.send("Stop")
        yield resident["pid"]
    finally:
        # The cards are those of this test's own HUTCH_HOME.
        for pid in [card["pid"] for card in registry.cards() if card["editor"] is None]:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
            eventually(lambda pid=pid: not is_running(pid))


def usage(pid):
    """Resident memory in KiB, open descriptors, and threads."""
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status["VmRSS"].split()[0]), len(os.listdir(f"/proc/{pid}/fd")), int(status["Threads"])
