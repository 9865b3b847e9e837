"""The budgets of age and size, oldest first. Nothing goes for a size that its going would not reach.

Named checkpoints and open turns are never pruned; nor, for size, the newest turn and the last day's restores.
"""

import time

from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context
from hutch_ls.history.review.book import Book
from hutch_ls.history.review.thinning import thin_out
from hutch_ls.history.turns.catch_up import trying, writing
from hutch_ls.history.turns.count_budget import keep_to_count
from hutch_ls.history.upkeep import histories
from hutch_ls.history.work import Work
from hutch_ls.model.stores import Pruned
from hutch_ls.store.upkeep import folder_bytes

_DAY = 24 * 3600


def prune(context: Context, dry_run: bool) -> Pruned:
    result = Pruned(dry_run)
    if context.has_store and not context.is_gone:  # Its settings went with it.
        size = folder_bytes(context.folder)
        with trying(context) if dry_run else writing(context) as work:
            used = work.store.upkeep.used_bytes()
            _keep_to_budgets(work, result)
            result.freed_bytes = used - work.store.upkeep.used_bytes()
        if not dry_run:
            with context.locked(), context.connected() as store:
                store.upkeep.shrink()
            result.freed_bytes = max(0, size - folder_bytes(context.folder))
    result.stores = histories.remove_abandoned(dry_run)
    result.freed_bytes += sum(info.bytes for info in result.stores if info.removed)
    result.total_bytes = sum(info.bytes for info in result.stores if dry_run or not info.removed)
    return result


def tidy(context: Context) -> None:
    if not context.has_store or context.is_gone or not context.settings().enabled:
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
    Book(work.context.root, store).save()  # What is pending then outlives its turns.
    result.turns = keep_to_count(store, settings)
    turns = [(finished, number, False) for number, _, _, finished in store.upkeep.turn_facts() if finished]
    restores = [(restore.time, restore.number, True) for restore in store.restores.after(0)]
    candidates = sorted(turns + restores)

    def remove(doomed: list[tuple[float, int, bool]], tally: Pruned = result) -> None:
        numbers = [number for _, number, is_restore in doomed if not is_restore]
        ids = [number for _, number, is_restore in doomed if is_restore]
        store.upkeep.remove(numbers, ids)
        store.upkeep.sweep_changes()
        thin_out(Book(work.context.root, store))
        store.upkeep.sweep()
        tally.turns += numbers
        tally.restores += [f"r{number}" for number in ids]

    cutoff = now - settings.max_age_days * _DAY if settings.max_age_days else 0
    remove([candidate for candidate in candidates if candidate[0] < cutoff])
    newest = store.turns.last_number()
    candidates = [
        (when, number, is_restore)
        for when, number, is_restore in candidates
        if when >= cutoff and (now - when > _DAY if is_restore else number != newest)
    ]
    if 0 < settings.max_store_size < store.upkeep.used_bytes():
        with store.upkeep.rehearsing():
            remove(candidates, Pruned(dry_run=True))
            result.over_budget = settings.max_store_size < store.upkeep.used_bytes()
    while candidates and not result.over_budget and 0 < settings.max_store_size < store.upkeep.used_bytes():
        batch = max(1, len(candidates) // 10)
        remove(candidates[:batch])
        del candidates[:batch]
    store.upkeep.remove_idle_sessions(cutoff)
    store.database.set("tidied", now)
    result.turns.sort()
