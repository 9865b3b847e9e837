"""The budgets of age and size, oldest first, and the stores of workspaces that are gone.

Named checkpoints and open turns are never pruned; nor, for size, the newest turn and the last day's restores.
"""

import os
import shutil
import time
from contextlib import suppress

from hutch_ls import places
from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context, store_lock
from hutch_ls.history.turns.catch_up import trying, writing
from hutch_ls.history.turns.count_budget import keep_to_count
from hutch_ls.history.work import Work
from hutch_ls.model.errors import HutchError
from hutch_ls.model.stores import Pruned, StoreInfo
from hutch_ls.settings import Settings
from hutch_ls.store.database import Database, translated
from hutch_ls.store.store import Store
from hutch_ls.store.upkeep import folder_bytes

_DAY = 24 * 3600


def prune(context: Context, dry_run: bool) -> Pruned:
    result = Pruned(dry_run)
    if context.has_store:
        size = folder_bytes(context.folder)
        with trying(context) if dry_run else writing(context) as work:
            used = work.store.upkeep.used_bytes()
            _keep_to_budgets(work, result)
            result.freed_bytes = used - work.store.upkeep.used_bytes()
        if not dry_run:
            with context.locked(), context.connected() as store:
                store.upkeep.shrink()
            result.freed_bytes = max(0, size - folder_bytes(context.folder))
    with suppress(FileNotFoundError):
        for name in sorted(os.listdir(places.stores_folder())):
            if info := _visit_store(os.path.join(places.stores_folder(), name), context.settings(), dry_run):
                result.stores.append(info)
    result.freed_bytes += sum(info.bytes for info in result.stores if info.removed)
    result.total_bytes = sum(info.bytes for info in result.stores if dry_run or not info.removed)
    return result


def tidy(context: Context) -> None:
    if not context.has_store or not context.settings().enabled:
        return
    if context.watcher and context.watcher.active:
        # inotify misses writes through mmap and through hard links from outside.
        with writing(context) as work:
            context.watcher.distrust()
            capture(work)
    budget = context.settings().max_store_size
    with context.reading() as store:
        since = time.time() - store.database.get("tidied")
        due = since > _DAY or (since > 600 and 0 < budget < store.upkeep.used_bytes())
    if due:
        prune(context, dry_run=False)


def _keep_to_budgets(work: Work, result: Pruned) -> None:
    store, settings, now = work.store, work.settings, time.time()
    if store.restores.pending():
        return  # Only in a dry run; a real one has finished it.
    result.turns = keep_to_count(store, settings)
    turns = [(finished, number, False) for number, _, _, finished in store.upkeep.turn_facts() if finished]
    restores = [(restore.time, restore.number, True) for restore in store.restores.after(0)]
    candidates = sorted(turns + restores)

    def remove(doomed: list[tuple[float, int, bool]]) -> None:
        numbers = [number for _, number, is_restore in doomed if not is_restore]
        ids = [number for _, number, is_restore in doomed if is_restore]
        store.upkeep.remove(numbers, ids)
        store.upkeep.sweep()
        result.turns += numbers
        result.restores += [f"r{number}" for number in ids]

    cutoff = now - settings.max_age_days * _DAY if settings.max_age_days else 0
    remove([candidate for candidate in candidates if candidate[0] < cutoff])
    newest = store.turns.last_number()
    candidates = [
        (when, number, is_restore)
        for when, number, is_restore in candidates
        if when >= cutoff and (now - when > _DAY if is_restore else number != newest)
    ]
    while candidates and 0 < settings.max_store_size < store.upkeep.used_bytes():
        batch = max(1, len(candidates) // 10)
        remove(candidates[:batch])
        del candidates[:batch]
    store.upkeep.remove_idle_sessions(cutoff)
    store.database.set("tidied", now)
    result.turns.sort()


def _visit_store(folder: str, settings: Settings, dry_run: bool) -> StoreInfo | None:
    """Removes the store if its workspace is gone and it has aged out. A damaged or newer one stays."""
    if not os.path.exists(os.path.join(folder, places.DATABASE)):
        return None
    info = StoreInfo(None, folder, folder_bytes(folder), orphaned=False, removed=False)
    with suppress(HutchError, OSError):
        info.root, last_used = _root_and_last_use(folder)
        info.orphaned = not os.path.isdir(info.root)
        # A set-aside store has another name than its root's, and is the person's to delete.
        expired = 0 < settings.max_age_days * _DAY < time.time() - last_used
        if info.orphaned and expired and folder == places.store_folder(info.root):
            if not dry_run:
                with store_lock(folder, 0):
                    os.unlink(os.path.join(folder, places.DATABASE))
                shutil.rmtree(folder)
            info.removed = True
    return info


def _root_and_last_use(folder: str) -> tuple[str, float]:
    database = Database.open(folder)
    try:
        with translated(database.file):
            return database.get("root"), Store(database).upkeep.last_use()
    finally:
        database.close()
