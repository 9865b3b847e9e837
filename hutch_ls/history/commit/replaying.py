"""Makes recorded changes again, on git's version of a file. Only what merges cleanly is made."""

import stat
from collections.abc import Sequence

from hutch_ls.history.versions import standing
from hutch_ls.history.versions.draft import Draft
from hutch_ls.history.versions.merging import Pair, for_disk, is_tangled, net_step, take_back
from hutch_ls.model.entries import ABSENT, Change, Entry, Kind
from hutch_ls.store.store import Store
from hutch_ls.worktree.git.committing import NO_BLOB, Git
from hutch_ls.worktree.git.queries import Blob


class Replay:
    def __init__(self, store: Store, git: Git) -> None:
        self._store, self._git, self.draft = store, git, Draft(store.contents)

    def onto(self, blob: Blob, changes: Sequence[Change]) -> tuple[Entry, Entry] | None:
        """Git's version, and the same with these changes to its path. None if they do not fit it."""
        changes = standing.without_reverted_hunks(self._store, self.draft, changes)
        pairs = [(change.before, change.after) for change in changes]
        if any(change.holder for change in changes):
            if is_tangled(self.draft, changes):
                return None
            like = self._store.present.state(changes[0].path)
            pairs = [for_disk(self.draft, standing.as_change(changes, net_step(self.draft, changes)), like)]
        pairs = [(self._as_in_git(before, blob), self._as_in_git(after, blob)) for before, after in pairs]
        old = self._as_on_disk(blob, self._git.prefix + changes[0].path, pairs[0][0])
        # Making a change is taking back its opposite.
        kept, taken = take_back(self.draft, [(after, before) for before, after in reversed(pairs)], old)
        return (old, kept) if kept == taken else None

    def stored(self, entry: Entry, path: str | None) -> Blob:
        if entry == ABSENT:
            return NO_BLOB
        if entry.kind is Kind.LINK:
            return Blob(stat.S_IFLNK, self._git.store(self.draft.data(entry)))
        return Blob(stat.S_IFREG | entry.mode, self._git.store(self.draft.data(entry), path))

    def staged_after(self, staged: Blob, old: Blob, new: Blob) -> Blob:
        """What was staged stays so, on top of the new commit."""
        is_only_announced = not old.id and not self._entry(staged).size  # By `git add -N`.
        if staged in (old, new) or is_only_announced:
            return new
        pair: Pair = (self._entry(new), self._entry(old))
        return self.stored(take_back(self.draft, [pair], self._entry(staged)).kept, None)

    def _as_in_git(self, entry: Entry, blob: Blob) -> Entry:
        """Git knows no folders, and of a mode only whether it is executable."""
        if entry.kind is not Kind.FILE:
            return entry._replace(mode=0) if entry.kind is Kind.LINK else ABSENT
        mode = entry.mode if self._git.trusts_modes else blob.mode
        return entry._replace(mode=0o755 if mode & stat.S_IXUSR else 0o644)

    def _as_on_disk(self, blob: Blob, path: str, like: Entry) -> Entry:
        entry = self._entry(blob)
        if entry.kind is not Kind.FILE or entry.content == like.content:
            return entry
        raw, converted = self.draft.data(entry), self._git.checked_out(blob, path)
        # A file can have LF on disk although a checkout would give it CRLF.
        stays = converted.replace(b"\r\n", b"\n") == raw and b"\r\n" not in self.draft.data(like)
        return entry if stays else self.draft.make(Kind.FILE, entry.mode, converted)

    def _entry(self, blob: Blob) -> Entry:
        if blob == NO_BLOB:
            return ABSENT
        kind = Kind.LINK if stat.S_ISLNK(blob.mode) else Kind.FILE
        return self.draft.make(kind, stat.S_IMODE(blob.mode), self._git.read(blob))
