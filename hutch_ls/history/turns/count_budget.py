"""The budget on the number of turns. It is cheap, and runs at every turn.

Open turns are pinned. A live session pins its active turns and redo entries, a finished one its newest few.
"""

from collections import defaultdict

from hutch_ls.history.turns import lifecycle
from hutch_ls.history.versions import standing
from hutch_ls.settings import Settings
from hutch_ls.store.store import Store

_KEPT_OF_FINISHED = 5


def keep_to_count(store: Store, settings: Settings) -> list[int]:
    """Returns the turns that went."""
    excess = store.turns.count() - settings.max_turns if settings.max_turns else 0
    if excess <= 0:
        return []
    live = {session.family for session in store.turns.sessions() if lifecycle.is_live(session)}
    pinned: set[int] = set()
    for entry in store.restores.redoable():
        if entry.family is None or entry.family in live:
            pinned |= standing.turns_behind(
                store, store.restores.marks_before(entry.post or 0, entry.post or 0)
            )
    facts = store.upkeep.turn_facts()
    of_finished = defaultdict(list)
    for number, family, active, finished in facts:
        if finished is None or (active and family in live):
            pinned.add(number)
        elif family not in live:
            of_finished[family].append(number)
    pinned.update(number for numbers in of_finished.values() for number in numbers[-_KEPT_OF_FINISHED:])
    doomed = [number for number, *_ in facts if number not in pinned][:excess]
    store.upkeep.remove(doomed, [])
    return doomed
