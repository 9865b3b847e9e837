"""All the ledgers, brought up to the end of the log. Nothing is stored until `save`."""

from collections import deque
from functools import cache

from hutch_ls.history.following.trail import Rename, Trail
from hutch_ls.history.review import commits, storing
from hutch_ls.history.review.hunks import pending_hunks
from hutch_ls.history.review.ledger import Ledger
from hutch_ls.history.review.weave import COMMITTED, kept_lines
from hutch_ls.history.versions.draft import Draft
from hutch_ls.history.versions.merging import take_back
from hutch_ls.model.entries import ABSENT, DISK, Author, Change, Entry, Kind
from hutch_ls.store.store import Store
from hutch_ls.store.tables.review import CommitRow


class Book:
    def __init__(self, root: str, store: Store, draft: Draft | None = None, only: str | None = None) -> None:
        """A book of `only` one file is right about that alone, and is never saved."""
        self.root, self.store, self.draft = root, store, draft or Draft(store.contents)
        self.trail = Trail(store, self.draft)
        self.open_turns = [turn.number for turn in store.turns.open()]
        self._ledgers: dict[str, Ledger | None] = {}
        self._changed: set[str] = set()
        self._through = store.ledgers.through
        self._renames: dict[int, Rename] = {}
        self._marks_at = cache(lambda snapshot: store.restores.marks_before(snapshot, snapshot))
        names = only and {stay.path for stay in self.trail.stays(only)}
        log = store.changes
        self._take_in(log.newer_at(self._through, names) if names else log.newer_than(self._through))

    def get(self, path: str) -> Ledger | None:
        if path not in self._ledgers:
            self._ledgers[path] = storing.load(self.store, self.draft, path)
        return self._ledgers[path]

    def put(self, path: str, ledger: Ledger | None) -> None:
        self._ledgers[path] = ledger
        self._changed.add(path)

    def pending(self) -> dict[str, list[str]]:
        """The ids of each file's hunks, as last recorded."""
        found = self.store.ledgers.pending() | {path: self._ids(path) for path in self._changed}
        return {path: ids for path, ids in sorted(found.items()) if ids}

    def save(self) -> None:
        for path in self._changed:
            if ledger := self._ledgers[path]:
                storing.save(self.store, self.draft, path, ledger)
            else:
                self.store.ledgers.remove(path)
        self._changed.clear()
        self.store.ledgers.catch_up(self._through)

    def save_in(self, store: Store) -> None:
        """For one that was worked out on a connection that only reads."""
        self.store, self.draft = store, self.draft.over(store.contents)
        self.save()

    def take_commit(self, commit: CommitRow) -> None:
        """What it holds of the files that it changed is kept."""
        for path, version in commits.versions(self.root, self.draft, commit, self.pending).items():
            if ledger := self.get(path):
                committed = ledger.seen_as(
                    self.draft, path, commits.like(self.draft, version, ledger.version)
                )
                events = [e for hunk in pending_hunks(committed) for e in (*hunk.events, *hunk.along)]
                ledger.verdicts.kept |= {e.key: COMMITTED for e in events if e.edit in ledger.deeds}
                self.put(path, ledger)

    def _take_in(self, changes: list[Change]) -> None:
        claims = self.store.changes.claims(change for change in changes if change.author is Author.AGENT)
        self._turns = {change: claimed[-1].turn for change, claimed in claims.items()}
        waiting, again = deque(self.store.ledgers.commits()), list[CommitRow]()
        # A hand edit may have come before a commit or after it, so the commit counts at both times.
        for change in changes:
            while again and again[0].snapshot < change.snapshot:
                self.take_commit(again.pop(0))
            while waiting and waiting[0].snapshot <= change.snapshot:
                self.take_commit(commit := waiting.popleft())
                again += [commit] * (commit.snapshot == change.snapshot)
            self._take(change)
            self._through = change.id
        for commit in (*again, *waiting):
            self.take_commit(commit)

    def _take(self, change: Change) -> None:
        if not (change.before.content or change.after.content):
            return
        is_known = change.before.known and change.after.known and not change.data
        is_by_agent = change.author is Author.AGENT and is_known
        ledger = self.get(change.path)
        rename = self._renames.pop(change.id, None)
        if rename is None and (is_by_agent or ledger):
            rename = self.trail.rename_of(change)
        if rename and change.id < max(rename).id:
            self._renames[max(rename).id] = rename
        elif rename and self._move(rename):
            return
        if change.holder:
            self._take_typed(ledger, change, is_by_agent)
        elif ledger or is_by_agent:
            before, after = (_file(side) if is_known else ABSENT for side in (change.before, change.after))
            ledger = ledger or Ledger.begin(self.draft, change.path, before)
            if ledger.holder:
                before, after = ledger.version, take_back(self.draft, [(after, before)], ledger.version).kept
            self._edit(ledger, change._replace(before=before, after=after), is_by_agent)

    def _take_typed(self, ledger: Ledger | None, change: Change, is_by_agent: bool) -> None:
        """A ledger follows the disk. It goes over to a buffer only when an agent edits that."""
        is_followed = ledger is not None and ledger.holder == change.holder
        if not (is_followed or is_by_agent or (ledger and self._brings_back_unsaved_work(ledger, change))):
            return
        disk = _file(self._on_disk_at(change))
        before, after = (self.draft.on_disk(self.draft.text(side) or "", disk) for side in change[4:6])
        if change.before.kind is Kind.CLEAN and self.draft.shows(disk, self.draft.text(change.before) or ""):
            before = disk
        if change.after.kind is Kind.CLEAN:
            after = disk
        ledger = ledger or Ledger.begin(self.draft, change.path, before)
        if is_followed and change.after.kind is Kind.CLEAN:
            before = ledger.version
        ledger.holder = DISK if change.after.kind is Kind.CLEAN else change.holder
        self._edit(ledger, change._replace(before=before, after=after), is_by_agent)

    def _brings_back_unsaved_work(self, ledger: Ledger, change: Change) -> bool:
        if change.author is not Author.RESTORE or change.after.kind is not Kind.UNSAVED:
            return False
        back = {mark.subject for mark, was_set in self._marks_at(change.snapshot).items() if was_set}
        own = self.store.changes.by_ids(deed.change for deed in ledger.deeds.values() if deed.change in back)
        return any(each.holder and each.author is Author.AGENT for each in own)

    def _on_disk_at(self, change: Change) -> Entry:
        later = self.store.changes.on_disk_from(change.path, change.id)
        return later[0].before if later else self.store.present.state(change.path)

    def _edit(self, ledger: Ledger, change: Change, is_by_agent: bool) -> None:
        if ledger.version != change.before:
            ledger.edit(self.draft, change.path, change.before)
        if change.author is Author.RESTORE:
            ledger.judge({mark: not was_set for mark, was_set in self._marks_at(change.snapshot).items()})
        turn = self._turns.get(change.id, 0) if is_by_agent else None
        ledger.edit(self.draft, change.path, change.after, change.id, turn)
        self.put(change.path, ledger)

    def _move(self, rename: Rename) -> bool:
        """At a rename's second half. The first has passed for a deletion or for a new file."""
        gone, came = rename
        ledger, there = self.get(gone.path), self.get(came.path)
        is_by_agent = came.author is Author.AGENT
        if not (ledger or is_by_agent) or (there and kept_lines(there.text, there.verdicts)):
            return False
        ledger = ledger or Ledger.begin(self.draft, gone.path, gone.before)
        ledger.forget([edit for edit, deed in ledger.deeds.items() if deed.change == gone.id])
        ledger.version, ledger.holder = gone.before, DISK
        self.put(gone.path, None)
        since = [c for c in self.store.changes.on_disk_from(came.path, came.id + 1) if c.id < gone.id]
        self._turns |= {id: each[-1].turn for id, each in self.store.changes.claims([came, *since]).items()}
        for change in (rename.as_edit, *since):
            self._edit(ledger, change, change.author is Author.AGENT)
        return True

    def _ids(self, path: str) -> list[str]:
        ledger = self._ledgers[path]
        return [hunk.id for hunk in pending_hunks(ledger)] if ledger else []


def _file(entry: Entry) -> Entry:
    return entry if entry.kind in (Kind.FILE, Kind.LINK) else ABSENT
