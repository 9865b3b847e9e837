"""A ledger as JSON. The lines that are there now are left out, since the store has that version already.

A cell is `[text, events, is original, slot]`. A number stands for that many lines which nothing has touched.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from hutch_ls.history.review.hunks import pending_hunks
from hutch_ls.history.review.ledger import Deed, Ledger, is_whole, lines_of, whole_entry
from hutch_ls.history.review.weave import Cell, Event, Verdicts
from hutch_ls.history.versions.draft import Draft
from hutch_ls.model.entries import ABSENT, Entry, Kind
from hutch_ls.store.store import Store


def save(store: Store, draft: Draft, path: str, ledger: Ledger) -> None:
    version, verdicts = draft.keep(ledger.version, ABSENT), ledger.verdicts
    state = {
        "version": [version.kind, version.mode, (version.content or b"").hex(), version.size],
        "holder": ledger.holder,
        "name": [_cell(cell, with_text=True) for cell in ledger.name],
        "form": [_cell(cell, with_text=True) for cell in ledger.form],
        "text": list(_packed(ledger.text, verdicts)),
        "deeds": [[edit, *deed] for edit, deed in ledger.deeds.items()],
        "turns": list(verdicts.turns.items()),
        "kept": [[*key, keep] for key, keep in verdicts.kept.items()],
        "undone": sorted(verdicts.undone),
        "reverted runs": sorted(verdicts.reverted_runs),
        "rejected": sorted(verdicts.rejected),
    }
    needs = {version, *(whole_entry(cell.text) for cell in ledger.text if is_whole(cell.text))}
    ids, last_keep = [hunk.id for hunk in pending_hunks(ledger)], max([0, *verdicts.kept.values()])
    store.ledgers.put(path, state, ids, last_keep, {entry.content for entry in needs if entry.content})


def load(store: Store, draft: Draft, path: str) -> Ledger | None:
    state = store.ledgers.get(path)
    if not state:
        return None
    kind, mode, content, size = state["version"]
    version = Entry(Kind(kind), mode, bytes.fromhex(content) or None, size)
    lines = iter(lines_of(draft, version))
    name, form, text = (list(_unpacked(state[weave], lines)) for weave in ("name", "form", "text"))
    deeds = {edit: Deed(*deed) for edit, *deed in state["deeds"]}
    # An edit that passed for an agent's may since have proved to be the person's.
    mine = set(store.changes.by_person(deeds[edit].change for edit, _ in state["turns"]))
    verdicts = Verdicts(
        turns={edit: turn for edit, turn in state["turns"] if deeds[edit].change not in mine},
        undone=set(state["undone"]),
        reverted_runs=set(map(tuple, state["reverted runs"])),
        rejected=set(map(tuple, state["rejected"])),
        kept={(edit, line): keep for edit, line, keep in state["kept"]},
    )
    return Ledger(version, name, form, text, state["holder"], deeds, verdicts)


def _cell(cell: Cell, *, with_text: bool) -> list[Any]:
    return [cell.text.decode("latin-1") if with_text else None, cell.events, cell.is_original, cell.slot]


def _packed(cells: Sequence[Cell], verdicts: Verdicts) -> Iterator[Any]:
    for is_untouched, group in groupby(cells, key=lambda cell: cell.is_original and not cell.events):
        if is_untouched:
            yield len(list(group))
        else:
            yield from (_cell(cell, with_text=not verdicts.is_there(cell)) for cell in group)


def _unpacked(items: Sequence[Any], lines: Iterator[bytes]) -> Iterator[Cell]:
    for item in items:
        if isinstance(item, int):
            yield from (Cell(next(lines), (), True) for _ in range(item))
        else:
            text, events, is_original, slot = item
            line = next(lines) if text is None else text.encode("latin-1")
            yield Cell(line, tuple(map(Event._make, events)), is_original, slot)
