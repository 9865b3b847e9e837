"""Every recorded version of one file."""

from bisect import bisect_left
from itertools import pairwise
from typing import Any

from hutch_ls.history import refs
from hutch_ls.history.context import Context
from hutch_ls.history.following.trail import Trail
from hutch_ls.history.following.unrecorded import recorded_name
from hutch_ls.history.versions import standing
from hutch_ls.history.versions.draft import Draft
from hutch_ls.history.versions.summaries import (
    change_kind,
)
from hutch_ls.model.as_json import moment
from hutch_ls.model.diffs import FileLog, Version
from hutch_ls.model.entries import ABSENT, Author, Change, Kind


def log(context: Context, path: str) -> FileLog:
    result = FileLog(context.relative(path), [])
    with context.reading() as store:
        trail = Trail(store, Draft(store.contents))
        stays = trail.stays(recorded_name(context.root, trail, result.path))
        changes = trail.history(stays)
        claims = store.changes.claims(changes)
        times = {change: at for stay in stays for change, at in store.changes.times(stay.path).items()}
        old_names = {stay.start: stay.rename.gone.path for stay in stays if stay.rename}
        # A checkpoint at which the file had another name would not bring it back under this one.
        renamed_at = stays[-1].rename.came.snapshot if stays[-1].rename else 0
        names = [
            each for each in store.checkpoints() if each[0] >= renamed_at and stays[-1].path == result.path
        ]
        on_disk = [change for change in changes if not change.holder]
        first = on_disk[0].before if on_disk else store.present.state(result.path)
        if first.content:
            name = _name_within(names, 0, on_disk[0].snapshot if on_disk else 2**62)
            oldest = stays[1].rename.gone if stays[1:] and stays[1].rename else None
            if on_disk and not (oldest and on_disk[0].id in old_names):
                oldest = on_disk[0]
            name = name or (refs.version_id(oldest, old=True) if oldest else refs.NOW)
            created = moment(store.database.get("created"))
            result.versions.append(Version(name, "added", "first", None, created, first.size, False))
        until = {a.id: b.snapshot for a, b in pairwise(on_disk)}
        for change in filter(_is_version, changes):
            name = (
                None if change.holder else _name_within(names, change.snapshot, until.get(change.id, 2**62))
            )
            claimed = claims.get(change.id, [])
            is_new = change.id in old_names or not change.before.known
            result.versions.append(
                Version(
                    name or refs.version_id(change, old=False),
                    change_kind(ABSENT if is_new else change.before, change.after),
                    "uncertain" if claimed and standing.is_doubtful(claimed) else _AUTHORS[change.author],
                    claimed[0].turn if claimed else None,
                    moment(times[change.id]),
                    change.after.size if change.after.content else None,
                    bool(change.holder),
                    old_names.get(change.id),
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
