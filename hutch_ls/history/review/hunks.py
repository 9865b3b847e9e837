"""A ledger's pending hunks, and the two versions that they lie between."""

import hashlib
from collections.abc import Collection
from os import fsdecode
from typing import NamedTuple

from hutch_ls.history.review.carrying import bare
from hutch_ls.history.review.ledger import LINK, Ledger, as_file, is_whole
from hutch_ls.history.review.weave import Event, Key, Region, kept_lines, present_lines, regions
from hutch_ls.history.versions.draft import Draft
from hutch_ls.model.entries import ABSENT, Entry
from hutch_ls.model.review import HunkKind


class Pending(NamedTuple):
    id: str
    kind: HunkKind
    region: Region
    along: list[Event]
    """The file's coming or going, which is no hunk of its own."""

    @property
    def events(self) -> list[Event]:
        return [event for events in self.region.events for event in events]


class Version(NamedTuple):
    path: str
    entry: Entry


def pending_hunks(ledger: Ledger) -> list[Pending]:
    name, form, text = (regions(cells, ledger.verdicts) for cells in (ledger.name, ledger.form, ledger.text))
    is_mode = any(each.old and each.new and LINK not in each.old + each.new for each in form)
    along = [] if is_mode else [event for region in form for events in region.events for event in events]
    found: list[tuple[HunkKind, Region]] = [("rename", each) for each in name if ledger.version != ABSENT]
    if is_mode:
        found.append(("mode", form[0]))
    elif form and not text and not ledger.version.size:
        found.append(("whole", form[0]))
    found += [
        ("whole" if any(map(is_whole, each.old[:1] + each.new[:1])) else "lines", each) for each in text
    ]
    if ledger.version == ABSENT:
        along += [event for region in name for events in region.events for event in events]
    return [
        Pending(_id(ledger, region), kind, region, [] if kind == "rename" else along)
        for kind, region in found
    ]


def kept_version(draft: Draft, ledger: Ledger) -> Version:
    name, form, lines = (
        kept_lines(each, ledger.verdicts) for each in (ledger.name, ledger.form, ledger.text)
    )
    return _version(draft, ledger, name, form, lines)


def without(draft: Draft, ledger: Ledger, keys: Collection[Key]) -> Version:
    """The file with these events rejected. One that an agent made stays while any line is left in it."""
    verdicts = ledger.verdicts.copy()
    verdicts.rejected.update(keys)
    name, form, lines = (present_lines(each, verdicts) for each in (ledger.name, ledger.form, ledger.text))
    return _version(draft, ledger, name, form, lines)


def _version(
    draft: Draft, ledger: Ledger, name: list[bytes], form: list[bytes], lines: list[bytes]
) -> Version:
    path = fsdecode(name[0])
    if not form and not lines:
        return Version(path, ABSENT)
    return Version(path, as_file(draft, form[0] if form else ledger.form[-1].text, lines))


def _id(ledger: Ledger, region: Region) -> str:
    """The first event tells two hunks with the same text apart, and goes wherever the text goes."""
    first = min(event for events in region.events for event in events)
    origin = (ledger.deeds[first.credit].change, first.line)
    facts = (origin, list(map(bare, region.old)), list(map(bare, region.new)))
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:8]
