"""Follows the matching lines of one file through its versions."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hutch_ls.history.query.search.pattern import Pattern
from hutch_ls.model.entries import Change, Entry
from hutch_ls.text.diff import bare_lines, changed_runs, moved_to
from hutch_ls.text.encoding import decode


class Version(NamedTuple):
    entry: Entry
    made_by: Change | None
    """None for the first, and after a stretch that is no longer recorded."""
    ended_by: Change | None
    since: int
    """The first snapshot that holds it."""


class Hits(NamedTuple):
    lines: dict[int, str]
    """The matching ones, counted from 0."""
    hashes: Sequence[int]
    """Of all lines, which tells apart the matching lines that have the same text."""


@dataclass
class Life:
    text: str
    first: Version
    last: Version
    line: int
    """In the last."""


class Reader:
    """Reads each content once, and within a file tries the pattern once on each distinct line."""

    def __init__(self, pattern: Pattern, load: Callable[[bytes], bytes]) -> None:
        self._pattern, self._load = pattern, load
        self._hits: dict[bytes, Hits] = {}
        self._tried: set[str] = set()
        self._matching: set[str] = set()

    def next_file(self) -> None:
        self._tried.clear()
        self._matching.clear()

    def hits(self, content: bytes | None) -> Hits:
        if content and content not in self._hits:
            self._hits[content] = self._search(decode(self._load(content)) or "")
        return self._hits[content] if content else _NO_HITS

    def _search(self, text: str) -> Hits:
        if self._pattern.rules_out(text):
            return _NO_HITS
        lines = bare_lines(text)
        new = set(lines) - self._tried
        self._tried |= new
        self._matching.update(self._pattern.matching(new))
        found = {number: line for number, line in enumerate(lines) if line in self._matching}
        return Hits(found, array("q", map(hash, lines))) if found else _NO_HITS


_NO_HITS = Hits({}, ())


def versions(changes: Sequence[Change], present: Entry) -> Iterator[Version]:
    """Of one path and holder. Pruning can leave a gap between one change and the next."""
    entry, made_by, since = changes[0].before if changes else present, None, 0
    for change in changes:
        if change.before != entry:
            yield Version(entry, made_by, None, since)
            made_by = None
        yield Version(change.before, made_by, change, since)
        entry, made_by, since = change.after, change, change.snapshot
    if entry != present:
        yield Version(entry, made_by, None, since)
        made_by = None
    yield Version(present, made_by, None, since)


def lives(reader: Reader, chain: Sequence[Version]) -> list[Life]:
    found: list[Life] = []
    alive: list[Life] = []
    old = _NO_HITS
    for version in chain:
        new = reader.hits(version.entry.content)
        going_on = _survivors(alive, old, new)
        alive = []
        for line, text in new.lines.items():
            life = going_on.get(line)
            if life is None:
                found.append(life := Life(text, version, version, line))
            life.last, life.line = version, line
            alive.append(life)
        old = new
    return found


def _survivors(alive: list[Life], old: Hits, new: Hits) -> dict[int, Life]:
    """By their new lines. A line that only moves lives on."""
    if list(old.lines.values()) == list(new.lines.values()):
        return dict(zip(new.lines, alive, strict=True))
    placed: dict[int, Life] = {}
    has_twins = any(len(set(side.lines.values())) < len(side.lines) for side in (old, new))
    runs = changed_runs(old.hashes, new.hashes) if has_twins else []
    changed = {line for run in runs for line in range(run.start, run.end)}
    loose: dict[str, list[Life]] = {}
    for life in reversed(alive):
        if has_twins and life.line not in changed:
            placed[moved_to(runs, life.line + 1) - 1] = life
        else:
            loose.setdefault(life.text, []).append(life)
    for line, text in new.lines.items():
        if line not in placed and loose.get(text):
            placed[line] = loose[text].pop()
    return placed
