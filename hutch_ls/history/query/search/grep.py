"""`grep`. Looking at the present takes the lock; the matching, which may be slow, does not."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Literal

from hutch_ls.history import refs
from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context
from hutch_ls.history.following.trail import NEWEST, Trail
from hutch_ls.history.query.search.lives import Life, Reader, Version, lives, versions
from hutch_ls.history.query.search.pattern import Pattern
from hutch_ls.history.turns.catch_up import trying
from hutch_ls.history.versions import standing
from hutch_ls.history.versions.draft import MAX_TEXT_BYTES, Draft
from hutch_ls.model.checkpoints import Skipped
from hutch_ls.model.entries import ABSENT, DISK, UNSEEN, Author, Change, Kind, is_within
from hutch_ls.model.past import Found, Maker, Match, TurnMatch
from hutch_ls.present.makers import story
from hutch_ls.store.store import Store
from hutch_ls.store.tables.restores import BISECT
from hutch_ls.text.diff import bare_lines

_MAKERS: dict[Author, Maker] = {
    Author.AGENT: "agent",
    Author.PERSON: "person",
    Author.GIT: "git",
    Author.RESTORE: "restore",
}


class Search:
    def __init__(self, context: Context, pattern: Pattern, paths: Sequence[str], limit: int | None) -> None:
        self._context, self._pattern, self._limit = context, pattern, limit
        self._paths = context.relative_paths(paths)
        with trying(context) as work:
            store = work.store
            self._recorded = store.snapshot
            capture(work)
            visits = {restore.post for restore in store.restores.after(0) if restore.operation == BISECT}
            changes = [c for c in store.changes.after(0) if self._covers(c.path) and c.snapshot not in visits]
            self._changes = standing.by_path(change for change in changes if not change.data)
            self._claims = store.changes.claims(changes)
            self._checkpoints = [each for each in store.checkpoints() if each[0] <= self._recorded]
            self._present = {
                (path, DISK): UNSEEN if seen.data else seen.entry
                for path, seen in store.present.everything().items()
                if self._covers(path)
            }
            self._present |= {key: held.entry for key, held in store.present.buffers().items()}
            # That look at the present is not kept, and nor are the contents that it found.
            sides = (side for c in changes if c.snapshot > self._recorded and not c.data for side in c[4:6])
            self._fresh = {
                side.content: store.contents.get(side.content)
                for side in sides
                if side.content and side.size <= MAX_TEXT_BYTES
            }

    def run(self) -> Found:
        result = Found([], [])
        with self._context.reading() as store:
            reader = Reader(
                self._pattern,
                lambda digest: self._fresh[digest] if digest in self._fresh else store.contents.get(digest),
            )
            paths = sorted({*self._changes, *(path for path, holder in self._present if holder == DISK)})
            found = {path: self._lives_in(reader, path, result) for path in paths}
            self._join_across_renames(store, found)
            result.matches = [self._match(path, life) for path in paths for life in found[path]]
            result.turns = [] if self._paths else list(self._said(store))
        if self._limit is not None:
            result.more = sum(len(each[self._limit :]) for each in (result.matches, result.turns))
            del result.matches[self._limit :], result.turns[self._limit :]
        return result

    def _covers(self, path: str) -> bool:
        return not self._paths or any(is_within(path, chosen) for chosen in self._paths)

    def _lives_in(self, reader: Reader, path: str, result: Found) -> list[Life]:
        reader.next_file()
        changes = self._changes.get(path, [])
        found: list[Life] = []
        for holder in sorted({DISK, *(change.holder for change in changes)}):
            own = [change for change in changes if change.holder == holder]
            present = self._present.get((path, holder)) or (own[-1].after if holder else ABSENT)
            whole = list(versions(own, present))
            # A line does not end where Hutch only lost sight of it.
            chain = [each for each in whole if each.entry.known and each.entry.size <= MAX_TEXT_BYTES]
            if holder == DISK and any(v.entry.content and v.entry.size > MAX_TEXT_BYTES for v in whole):
                result.skipped.append(Skipped(path, f"a version is over {MAX_TEXT_BYTES >> 20} MiB"))
            # Of a buffer, only what never reached the disk is news.
            known = {life.text for life in found}
            found += [life for life in lives(reader, chain) if life.text not in known]
        return found

    def _join_across_renames(self, store: Store, found: dict[str, list[Life]]) -> None:
        going: dict[Change, list[Life]] = {}
        for life in (life for each in found.values() for life in each):
            if (end := life.last.ended_by) and end.after == ABSENT and end.snapshot <= self._recorded:
                going.setdefault(end, []).append(life)
        trail = Trail(store, Draft(store.contents))
        for gone, left in sorted(going.items()):
            if rename := trail.rename_of(gone):
                arrived: dict[str, list[Life]] = {}
                for life in found.get(rename.came.path, ()):
                    if life.first.made_by == rename.came:
                        arrived.setdefault(life.text, []).append(life)
                joined = set()
                for life in left:
                    if arrived.get(life.text):
                        arrived[life.text].pop(0).first = life.first
                        joined.add(id(life))
                found[gone.path] = [life for life in found[gone.path] if id(life) not in joined]

    def _match(self, path: str, life: Life) -> Match:
        start, end = life.first.made_by, life.last.ended_by
        match = Match(
            *(path, life.text, self._turn_of(start), self._turn_of(end)),
            checkpoint=self._name_of(path, life.last),
            line=life.line + 1,
            added_by=_MAKERS.get(start.author) if start else None,
            removed_by=_MAKERS.get(end.author) if end and end.after.known else None,
            present=end is None and self._is_present(path, life.last),
        )
        match.story = story(match)
        return match

    def _is_present(self, path: str, version: Version) -> bool:
        holder = version.made_by.holder if version.made_by else DISK
        return version.entry == self._present.get((path, holder))

    def _turn_of(self, change: Change | None) -> int | None:
        claims = self._claims.get(change.id) if change and change.after.known else None
        return claims[0].turn if claims else None

    def _name_of(self, path: str, version: Version) -> str:
        """The last checkpoint that holds it, or else its own id."""
        entry, start, end, since = version
        index = bisect_left(self._checkpoints, (end.snapshot if end else NEWEST, "")) - 1
        is_on_disk = entry.kind in (Kind.FILE, Kind.LINK)
        if is_on_disk and index >= 0 and (end or self._is_present(path, version)):
            snapshot, name = self._checkpoints[index]
            if snapshot >= since:
                return name
        if start and start.snapshot <= self._recorded:
            return refs.version_id(start, old=False)
        return refs.version_id(end, old=True) if end and end.snapshot <= self._recorded else refs.NOW

    def _said(self, store: Store) -> Iterator[TurnMatch]:
        for turn in store.turns.newest(None):
            texts: list[tuple[Literal["prompt", "command", "reply"], str | None, int | None]] = [
                ("prompt", turn.prompt, None)
            ]
            texts += [("command", each.command, each.number) for each in store.turns.actions(turn.number)]
            texts.append(("reply", turn.reply, None))
            for field, text, action in texts:
                for line in self._pattern.matching(bare_lines(text or "")):
                    yield TurnMatch(turn.number, field, line, action)
