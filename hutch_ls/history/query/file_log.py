"""Every recorded version of one file."""

from bisect import bisect_left
from itertools import pairwise
from typing import Any

from hutch_ls.history import refs
from hutch_ls.history.context import Context
from hutch_ls.history.versions import standing
from hutch_ls.history.versions.summaries import (
    change_kind,
)
from hutch_ls.model.as_json import moment
from hutch_ls.model.diffs import FileLog, Version
from hutch_ls.model.entries import ABSENT, Author, Change, Kind


def log(context: Context, path: str) -> FileLog:
    result = FileLog(context.relative(path), [])
    with context.reading() as store:
        changes = store.changes.of_path(result.path)
        claims, times = store.changes.claims(changes), store.changes.times(result.path)
        names = store.checkpoints()
        on_disk = [change for change in changes if not change.holder]
        first = on_disk[0].before if on_disk else store.present.state(result.path)
        if first.content:
            name = _name_within(names, 0, on_disk[0].snapshot if on_disk else 2**62)
            name = name or (refs.version_id(on_disk[0], old=True) if on_disk else refs.NOW)
            created = moment(store.database.get("created"))
            result.versions.append(Version(name, "added", "first", None, created, first.size, False))
        until = {a.id: b.snapshot for a, b in pairwise(on_disk)}
        for change in filter(_is_version, changes):
            name = (
                None if change.holder else _name_within(names, change.snapshot, until.get(change.id, 2**62))
            )
            claimed = claims.get(change.id, [])
            result.versions.append(
                Version(
                    name or refs.version_id(change, old=False),
                    change_kind(change.before if change.before.known else ABSENT, change.after),
                    "uncertain" if claimed and standing.is_doubtful(claimed) else _AUTHORS[change.author],
                    claimed[0].turn if claimed else None,
                    moment(times[change.id]),
                    change.after.size if change.after.content else None,
                    bool(change.holder),
                )
            )
    return result


_AUTHORS: dict[Author, Any] = {
    Author.PERSON: "person",
    Author.AGENT: "agent",
    Author.GIT: "git",
    Author.RESTORE: "restore",
    Author.NOBODY: "first",
}


def _name_within(checkpoints: list[tuple[int, str]], first: int, end: int) -> str | None:
    index = bisect_left(checkpoints, (first, ""))
    return checkpoints[index][1] if index < len(checkpoints) and checkpoints[index][0] < end else None


def _is_version(change: Change) -> bool:
    if change.holder:
        return change.after.kind is Kind.UNSAVED and change.before != change.after
    return bool(change.after.content or (change.before.content and change.after.known))
