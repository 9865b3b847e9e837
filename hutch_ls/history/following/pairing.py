"""Which of the files that came are those that went, under another name.

Equal content pairs first, then shared lines, then shared words, which outlast a formatter. Where two fit
equally well and their names do not decide, there is no rename. The time is linear in the files' sizes.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping

from hutch_ls.history.versions.draft import MAX_TEXT_BYTES, Draft
from hutch_ls.model.entries import Entry, Kind, child_of, parent_of

Files = Mapping[str, Entry]
_Pieces = Counter[Hashable]
"""Each with its weight."""

_ALIKE = 0.5
_COMMON = 16
"""A piece that more files have, as a licence's lines are, does not lead to any of them."""
_RIVALS = 4
_LONGEST_PIECE = 64
_WORD = re.compile(rb"[\w\x80-\xff]+")
_MAX_REMEMBERED = 64
_remembered: dict[Hashable, dict[str, str]] = {}


def pair(draft: Draft, gone: Files, came: Files) -> Mapping[str, str]:
    """The old name of each renamed file, link and folder, by its new name."""
    if not gone or not came:
        return {}
    key = (tuple(gone.items()), tuple(came.items()))
    found = _remembered.get(key)
    if found is None:
        if len(_remembered) >= _MAX_REMEMBERED:
            _remembered.clear()
        found = _remembered[key] = _pair(draft, gone, came)
    return found


def is_alike(draft: Draft, old: Entry, new: Entry) -> bool:
    if old.content == new.content:
        return True
    return (
        _is_comparable(old)
        and _is_comparable(new)
        and any(_share(cut(draft.data(old)), cut(draft.data(new))) >= _ALIKE for cut in (_lines, _phrases))
    )


def _pair(draft: Draft, gone: Files, came: Files) -> dict[str, str]:
    found: dict[str, str] = {}
    equal: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, files in enumerate((gone, came)):
        for path, entry in files.items():
            if entry.size:
                equal[entry.kind, entry.content][side].append(path)
    for olds, news in equal.values():
        found |= {news[0]: olds[0]} if len(olds) == len(news) == 1 else _by_name(olds, news)
    for cut in (_lines, _phrases):
        taken = set(found.values())
        old_files = {path: entry for path, entry in gone.items() if path not in taken}
        new_files = {path: entry for path, entry in came.items() if path not in found}
        found |= _by_pieces(draft, _near(old_files, new_files), _near(new_files, old_files), cut)
    return found | _with_their_folders(gone, came, found)


def _by_name(olds: Iterable[str], news: Iterable[str]) -> dict[str, str]:
    """Those whose paths end alike, the longest endings first. Then those that differ in extension alone."""
    found: dict[str, str] = {}
    sides = [{path: path.split("/") for path in paths} for paths in (olds, news)]
    depth = max(map(len, sides[0].values()), default=0)
    for length in range(depth, -1, -1):
        endings: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, paths in enumerate(sides):
            for path, parts in paths.items():
                endings[tuple(parts[-length:]) if length else path.rsplit(".", 1)[0]][side].append(path)
        for old, new in endings.values():
            if len(old) == len(new) == 1:
                found[new[0]] = old[0]
                del sides[0][old[0]], sides[1][new[0]]
    return found


def _near(files: Files, others: Files) -> Files:
    """Those whose size is near enough to one of the others' to be worth reading."""
    sizes = sorted(entry.size for entry in others.values() if _is_comparable(entry))
    return {
        path: entry
        for path, entry in files.items()
        if _is_comparable(entry) and bisect_left(sizes, entry.size / 4) < bisect_left(sizes, entry.size * 4)
    }


def _by_pieces(draft: Draft, gone: Files, came: Files, cut: Callable[[bytes], _Pieces]) -> dict[str, str]:
    olds = {path: cut(draft.data(entry)) for path, entry in gone.items()}
    holders: dict[Hashable, list[str]] = defaultdict(list)
    for path, pieces in olds.items():
        for piece in pieces:
            holders[piece].append(path)
    namesakes = _by_name(gone, came)
    by_share: dict[tuple[bool, float], list[tuple[str, str]]] = defaultdict(list)
    for path, entry in came.items():
        pieces, votes = cut(draft.data(entry)), Counter[str]()
        for piece, weight in pieces.items():
            if len(holding := holders.get(piece, ())) <= _COMMON:
                for old in holding:
                    votes[old] += weight
        rivals = {old for old, _ in votes.most_common(_RIVALS)} | {namesakes.get(path, "")} - {""}
        for old in rivals:
            if (share := _share(olds[old], pieces)) >= _ALIKE:
                by_share[namesakes.get(path) == old, share].append((old, path))
    found: dict[str, str] = {}
    spent: set[str] = set()
    for rank in sorted(by_share, key=lambda rank: rank[::-1], reverse=True):
        tied = [names for names in by_share[rank] if spent.isdisjoint(names)]
        uses = Counter(name for names in tied for name in names)
        found |= {new: old for old, new in tied if uses[old] == uses[new] == 1}
        spent.update(uses)
    return found


def _with_their_folders(gone: Files, came: Files, found: Mapping[str, str]) -> dict[str, str]:
    """A folder is renamed if its files all went to one new folder. What else was in it went along."""
    targets: dict[str, set[str]] = defaultdict(set)
    for new, old in found.items():
        while old and new and old.rpartition("/")[2] == new.rpartition("/")[2]:
            old, new = parent_of(old), parent_of(new)
            targets[old].add(new)
    along: dict[str, str] = {}
    taken = set(found.values())
    for old in sorted(gone.keys() - taken):
        parent, _, name = old.rpartition("/")
        fits = targets.get(old) or {child_of(folder, name) for folder in targets.get(parent, ())}
        new = min(fits, default="")
        is_free = len(fits) == 1 and new in came and new not in found and new not in along
        if is_free and (came[new].kind, came[new].content) == (gone[old].kind, gone[old].content):
            along[new] = old
            targets[old] = {new}
    return along


def _is_comparable(entry: Entry) -> bool:
    return entry.kind is Kind.FILE and 0 < entry.size <= MAX_TEXT_BYTES


def _share(old: _Pieces, new: _Pieces) -> float:
    return (old & new).total() / max(old.total(), new.total(), 1)


def _lines(data: bytes) -> _Pieces:
    pieces: _Pieces = Counter()
    for line in data.splitlines():
        for at in range(0, len(line) + 1, _LONGEST_PIECE):
            piece = line[at : at + _LONGEST_PIECE]
            pieces[hash(piece)] += len(piece) + 1
    return pieces


def _phrases(data: bytes) -> _Pieces:
    words = [] if b"\0" in data else _WORD.findall(data)
    return Counter(map(hash, zip(words, words[1:], words[2:], strict=False)))
