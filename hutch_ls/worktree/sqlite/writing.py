"""Writes steps so that a database never lies beside a journal of another version, even after a crash.

The old journals go first, then the database is replaced, and last the new journals come. Each stage is
synced before the next. A database is left whole if any part of it cannot be written.
"""

import hashlib
import os
import stat
from collections.abc import Callable, Container, Sequence

from hutch_ls.model.entries import ABSENT, Entry, Kind, Step
from hutch_ls.worktree.read import Reading, status_of
from hutch_ls.worktree.sqlite.files import journals_of
from hutch_ls.worktree.sqlite.users import User, users_of

_EDITED = "it was changed after the restore was planned"

Write = Callable[[Sequence[Step]], dict[str, str]]
"""Returns the reason for each path that was left as it is."""


def write_in_order(
    root: str,
    steps: Sequence[Step],
    write: Write,
    in_place: Container[str],
    in_use: Callable[[list[User]], str],
) -> dict[str, str]:
    """A database shows by having a step for each of its journals. `write` judges those written `in_place`."""
    by_path = {step.path: step for step in steps}
    journals = {
        path: [by_path[journal] for journal in journals_of(path)]
        for path in by_path
        if all(journal in by_path for journal in journals_of(path))
    }
    if not journals:
        return write(steps)
    left: dict[str, str] = {}
    found: dict[str, Entry | None] = {}
    for path, its in journals.items():
        if users := users_of(os.path.join(root, path)):
            left[path] = in_use(users)
            continue
        found |= {step.path: _entry_at(root, step.path) for step in (by_path[path], *its)}
        is_planned = all(found[step.path] in (step.before, step.after, ABSENT) for step in its)
        if not is_planned or not (path in in_place or found[path] in by_path[path][2:4]):
            left[path] = _EDITED

    def write_journals(databases: Sequence[str], change: Callable[[Step, Entry], Step]) -> None:
        due = {
            path: [change(step, found[step.path] or ABSENT) for step in journals[path]] for path in databases
        }
        failed = write([step for its in due.values() for step in its if step.before != step.after])
        left.update({path: failed[s.path] for path, its in due.items() for s in its if s.path in failed})

    def has_to_write(path: str) -> bool:
        return path not in left and any(found[s.path] != s.after for s in (by_path[path], *journals[path]))

    begun = list(filter(has_to_write, journals))
    write_journals(begun, lambda step, now: step._replace(before=now, after=ABSENT))
    members = {step.path for its in journals.values() for step in its}
    left |= write([step for step in steps if step.path not in members and step.path not in left])
    # A database that could not be replaced gets its own journals again.
    unchanged = [path for path in begun if path in left and _entry_at(root, path) == by_path[path].before]
    write_journals([path for path in begun if path not in left], lambda step, _: step._replace(before=ABSENT))
    write_journals(unchanged, lambda step, _: step._replace(before=ABSENT, after=step.before))
    return left | {step.path: left[path] for path in journals.keys() & left for step in journals[path]}


def _entry_at(root: str, path: str) -> Entry | None:
    try:
        status = status_of(root, path)
        if status is None:
            return ABSENT
        if stat.S_ISDIR(status.st_mode):
            return Entry(Kind.FOLDER, stat.S_IMODE(status.st_mode))
        digest = hashlib.sha256()
        for piece in Reading(os.path.join(root, path), status):
            digest.update(piece)
    except OSError:
        return None
    if stat.S_ISLNK(status.st_mode):
        return Entry(Kind.LINK, 0, digest.digest(), status.st_size)
    return Entry(Kind.FILE, stat.S_IMODE(status.st_mode), digest.digest(), status.st_size)
