"""Notes hard links: a write through one name changes the file under all of them."""

import os
import stat

from hutch_ls.history.work import Work
from hutch_ls.store.tables.links import Linked
from hutch_ls.worktree import system
from hutch_ls.worktree.findings import Findings

_MOST_LOOKED_AT = 2000


def note_links(work: Work, findings: Findings) -> None:
    """For the snapshot that is about to be taken, before its files are read."""
    links, snapshot = work.store.links, work.store.snapshot + 1
    found = {}
    for path, pending in findings.pending.items():
        if _is_linked(status := pending.status):
            identity = system.identity(f"{work.context.root}/{path}", status)
            last = links.get(path)
            lasts = last and last.identity == identity and last.names >= status.st_nlink
            found[path] = Linked(identity, status.st_nlink, last.since if last and lasts else snapshot)
    links.remove(path for path, seen in findings.settled.items() if not seen.entry.content)
    links.remove(findings.pending)
    links.put(found)


def paths_to_look_at(work: Work) -> list[str] | None:
    """Every known link, or None if there are so many that a whole scan is quicker."""
    paths = [] if work.scanned else work.store.links.paths(_MOST_LOOKED_AT)
    return paths if len(paths) < _MOST_LOOKED_AT else None


def has_new_link(work: Work, findings: Findings) -> bool:
    """Whether a changed file has names that only a whole scan would find."""
    return any(
        not (last := work.store.links.get(path))
        or last.names < pending.status.st_nlink
        or not last.identity.startswith(f"{pending.status.st_ino}:")
        for path, pending in findings.pending.items()
        if _is_linked(pending.status)
    )


def _is_linked(status: os.stat_result) -> bool:
    return status.st_nlink > 1 and stat.S_ISREG(status.st_mode)
