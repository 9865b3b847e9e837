"""Which turns and paths the arguments of a question mean: `--since`, `FILE`, and the other worktrees."""

import os
import re
import time
from collections.abc import Sequence
from datetime import datetime
from difflib import get_close_matches

from hutch_ls.history.context import Context
from hutch_ls.history.following.trail import Trail
from hutch_ls.history.following.unrecorded import recorded_name
from hutch_ls.history.versions import standing
from hutch_ls.history.versions.draft import Draft
from hutch_ls.model.entries import is_within
from hutch_ls.model.errors import HutchError
from hutch_ls.present.paths import as_argument, shown
from hutch_ls.store.store import Store
from hutch_ls.worktree.git import gitfiles
from hutch_ls.worktree.homes import upward_from

_UNITS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86400, "weeks": 604800}
_AGE = re.compile(r"([0-9]{1,9}(?:\.[0-9]+)?)[ .]?([a-z]+?)(?:[ .]ago)?")
_SUGGESTIONS = 3


def time_of(since: str) -> float:
    """An age such as `1h` or `2 days ago`, or a date and time, which is local unless it has an offset."""
    text = since.strip().lower().replace("yesterday", "1d")
    if text == "today":
        text = datetime.now().date().isoformat()
    if age := _AGE.fullmatch(text):
        for unit, seconds in _UNITS.items():
            if unit.startswith(age[2].removesuffix("s") or "s") and age[2] != "ms":
                return time.time() - float(age[1]) * seconds
    try:
        return datetime.fromisoformat(text.upper()).timestamp()
    except (ValueError, OverflowError, OSError):
        hint = "Give an age such as 30m, 1h or 2d, or a date such as 2026-01-31 or '2026-01-31 14:00'."
        raise HutchError("usage", f"{since[:60]!r} is not a time.", hint) from None


def turns_at(root: str, store: Store, paths: Sequence[str]) -> set[int]:
    """Those that changed these files or folders, a renamed file under its earlier names too."""
    trail = Trail(store, Draft(store.contents))
    names = [name for name in store.changes.paths() if any(is_within(name, path) for path in paths)]
    changes = [change for name in names for change in store.changes.of_path(name)]
    for name in {*names, *(recorded_name(root, trail, path) for path in paths)}:
        changes += trail.history(trail.stays(name))
    claims = store.changes.claims(filter(standing.is_work, changes))
    return {claim.turn for claimed in claims.values() for claim in claimed}


def other_worktrees(root: str) -> list[str]:
    """The folders that stand where `root` does, in the other worktrees of its repository."""
    for top in upward_from(root):
        if repository := gitfiles.repository_at(top):
            within = os.path.relpath(root, top)
            roots = {os.path.realpath(os.path.join(each, within)) for each in gitfiles.worktrees(repository)}
            return sorted(roots - {root})
    return []


def require_known(context: Context, paths: Sequence[str]) -> None:
    chosen = context.relative_paths(paths)
    missing = [path for path in chosen if not os.path.lexists(os.path.join(context.root, path))]
    if not missing or not context.has_store:
        return
    with context.reading() as store:
        changed = store.changes.paths()
        for path in missing:
            if not store.present.get(path) and not any(is_within(name, path) for name in changed):
                hint = _suggestion(path, changed, store.present.paths())
                message = f"There is no {shown(path)}, now or in history."
                raise HutchError("no-such-path", message, hint)


def _suggestion(path: str, changed: list[str], present: list[str]) -> str:
    """Most often the path is right, but from another folder. What has a history is the likelier."""
    parts, known = path.split("/"), list(dict.fromkeys(changed + present))
    for start in range(len(parts)):
        tail = "/".join(parts[start:])
        if alike := [name for name in known if name == tail] or [n for n in known if n.endswith(f"/{tail}")]:
            break
    else:
        folder = path.rpartition("/")[0]
        beside = [name for name in present if name.rpartition("/")[0] == folder]
        by_name = {name.rpartition("/")[2]: name for name in changed + beside}
        alike = [by_name[name] for name in get_close_matches(parts[-1], by_name, 1, 0.7)]
    guess = " or ".join(f"`{as_argument(name)}`" for name in alike[:_SUGGESTIONS])
    return f"Did you mean {guess}?" if guess else "`hutch show` lists the files of the newest turn."
