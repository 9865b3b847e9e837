"""The disk as it was at a checkpoint, or as it is `now`."""

from collections.abc import Iterator
from contextlib import contextmanager

from hutch_ls.history import refs
from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context
from hutch_ls.history.turns.catch_up import trying
from hutch_ls.history.versions.states import states_before
from hutch_ls.model.entries import ABSENT, DISK, Entry, ancestors
from hutch_ls.store.store import Store


@contextmanager
def reading_at(context: Context, ref: int | str) -> Iterator[tuple[Store, int]]:
    """The store, and the snapshot that `ref` names."""
    if ref == refs.NOW:
        with trying(context) as work:
            yield work.store, capture(work)
    else:
        with context.reading() as store:
            yield store, refs.find_point(store, ref).snapshot


def entry_at(store: Store, path: str, snapshot: int) -> Entry:
    changes = (change for name in (path, *ancestors(path)) for change in store.changes.of_path(name))
    states = states_before(change for change in changes if change.snapshot > snapshot)
    return states.get((path, DISK)) or store.present.state(path)


def tree_at(store: Store, snapshot: int) -> dict[str, Entry]:
    """Every path that there was, with ignored data and with what was not captured."""
    tree = {path: seen.entry for path, seen in store.present.everything().items()}
    states = states_before(store.changes.after(snapshot))
    tree |= {path: entry for (path, holder), entry in states.items() if holder == DISK}
    return {path: entry for path, entry in tree.items() if path and entry != ABSENT}
