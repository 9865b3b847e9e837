"""The histories of all workspaces: listing them, giving one to a folder, and removing one."""

import os
import shutil
import time
from contextlib import suppress

from hutch_ls import places
from hutch_ls.history.belonging import inherited_store, peeking
from hutch_ls.history.context import LOCK_SECONDS, Context, os_errors_translated, store_lock
from hutch_ls.model.as_json import moment
from hutch_ls.model.errors import HutchError
from hutch_ls.model.stores import KeptHistory, StoreInfo, Workspaces
from hutch_ls.settings import DEFAULTS, load_settings
from hutch_ls.spelling import real_path
from hutch_ls.store.upkeep import folder_bytes
from hutch_ls.worktree import homes, system
from hutch_ls.worktree.root import is_forbidden_root

_DAY = 24 * 3600
_LIST_HINT = "`hutch workspaces` lists the histories and their ids."


def workspaces(context: Context, attach: str | None, remove: str | None) -> Workspaces:
    with os_errors_translated():
        if attach is not None and remove is not None:
            raise HutchError("usage", "A history cannot be attached and removed at once.", "Give one.")
        if attach is not None:
            _attach(context, _find(context, attach))
        if remove is not None:
            _remove(_find(context, remove))
        kept = [_describe(folder) for folder in homes.all_stores()]
    return Workspaces(sorted(kept, key=_last_use, reverse=True))


def remove_abandoned(dry_run: bool) -> list[StoreInfo]:
    """Returns every store, with whether it went."""
    stores = []
    for kept in map(_describe, homes.all_stores()):
        info = StoreInfo(kept.root, kept.store, kept.bytes, bool(kept.root) and not kept.exists, False)
        with suppress(HutchError, OSError):
            if _is_abandoned(kept):
                if not dry_run:
                    _remove(kept)
                info.removed = True
        stores.append(info)
    return stores


def _describe(folder: str) -> KeptHistory:
    home = homes.read_home(folder)
    root = home and (homes.moved_to(folder) or home.root)
    kept = KeptHistory(os.path.basename(folder), root, False, None, folder_bytes(folder), folder, [])
    with suppress(HutchError, OSError), peeking(folder) as store:
        kept.root = root or store.database.get("root")
        kept.last_used_at = moment(store.upkeep.last_use())
        kept.checkpoints = [named.name for named in store.restores.named()]
    if kept.root and os.path.isdir(kept.root):
        kept.exists = folder == (homes.store_of(kept.root) or inherited_store(kept.root, creating=False))
    return kept


def _last_use(kept: KeptHistory) -> float:
    return kept.last_used_at.timestamp() if kept.last_used_at else 0


def _is_abandoned(kept: KeptHistory) -> bool:
    """By its own settings. One that is damaged, newer, set aside or of unknown settings is the person's."""
    home = homes.read_home(kept.store)
    if kept.exists or kept.checkpoints or not (home and home.identity and kept.last_used_at):
        return False
    limits = [home.max_age_days]
    # The person may have raised the limit for all workspaces since this one was last seen.
    if (general := load_settings(kept.store, {}).max_age_days) != DEFAULTS["max_age_days"]:
        limits.append(general)
    return all(0 < days * _DAY < time.time() - _last_use(kept) for days in limits)


def _find(context: Context, name: str) -> KeptHistory:
    """By its id, or by the path of its root. Of several at one path, those whose folder is gone."""
    path = "" if "\0" in name else real_path(os.path.join(context.root, name))
    named = [kept for kept in map(_describe, homes.all_stores()) if kept.id == name or kept.root == path]
    found = [kept for kept in named if not kept.exists] or named
    if not named:
        raise HutchError("no-history", f"There is no history of {name:.200}.", _LIST_HINT)
    if found[1:]:
        ids = ", ".join(kept.id for kept in found)
        raise HutchError("usage", f"{name} has had several histories.", f"Give one's id: {ids}.")
    return found[0]


def _attach(context: Context, kept: KeptHistory) -> None:
    """The history that the folder had stays, with no folder, and can be attached again."""
    root, settings = context.root, context.settings()
    context.require_root()
    if is_forbidden_root(root):
        raise HutchError("bad-root", f"{root} cannot have a history.", "Run this in the project's folder.")
    home = homes.Home(root, homes.identity_of(root), homes.identities_above(root), settings.max_age_days)
    with peeking(kept.store):
        pass  # A store that cannot be opened must not displace one that can.
    if context.has_store and context.folder != kept.store:
        with context.locked():
            homes.write_home(context.folder, home._replace(identity=""))
    with store_lock(kept.store, LOCK_SECONDS):
        homes.write_home(kept.store, home)
    context.editors.history_changed()


def _remove(kept: KeptHistory) -> None:
    if kept.exists:
        message = f"That history belongs to {kept.root}, which still exists."
        raise HutchError("in-use", message, "Only a history whose folder is gone can be removed.")
    with store_lock(kept.store, 0):
        now = _describe(kept.store)
        if now.exists or now.last_used_at != kept.last_used_at:
            raise HutchError("in-use", f"The history of {now.root} has just been used.", _LIST_HINT)
        # Once this is durable the store is no more, whatever else of it is left.
        os.unlink(os.path.join(kept.store, places.DATABASE))
        system.sync_folder(kept.store)
        if home := homes.read_home(kept.store):
            homes.remove_pointers(kept.store, home)
    shutil.rmtree(kept.store)
