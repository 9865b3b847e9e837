"""How each repository's HEAD and refs have moved since the last whole snapshot."""

import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property

from hutch_ls.history.capture.claims import Claimants
from hutch_ls.history.capture.head_move import HeadMove
from hutch_ls.history.versions.draft import Draft
from hutch_ls.history.work import Work
from hutch_ls.model.entries import Entry, Step, ancestors
from hutch_ls.model.git import BRANCH, CHECKED_OUT, HEAD, MERGING, STASH, SWEPT, Ref, RefChange
from hutch_ls.store.tables.review import CommitRow
from hutch_ls.store.tables.turns import TurnRow
from hutch_ls.worktree.git import gitfiles, queries, refs
from hutch_ls.worktree.git.gitfiles import Head
from hutch_ls.worktree.git.moves import Journey
from hutch_ls.worktree.git.origins import Before
from hutch_ls.worktree.git.program import NoAnswerError

_NO_HEAD = Head("", "")
_LINES_OF_WORK = (BRANCH, "refs/remotes/", "worktrees/")


class Upstreams:
    """All the repositories in the workspace."""

    def __init__(self, work: Work) -> None:
        self.draft = Draft(work.store.contents)
        self._work, self._database = work, work.store.database
        self._heads = {folder: Head(*head) for folder, head in self._database.get("heads", {}).items()}
        self._stamps = self._database.get("ref stamps", {})
        self._repositories: dict[str, _Upstream] = {}
        self._add(self._heads)

    @property
    def any_moved(self) -> bool:
        """Once a scan has found a new submodule, that counts too."""
        found = self._database.get("indexes", {}).keys() - self._repositories.keys()
        self._add(
            folder for folder in found if gitfiles.is_submodule(os.path.join(self._work.context.root, folder))
        )
        return any(repository.has_moved for repository in self._repositories.values())

    def version_between(self, step: Step) -> Entry | None:
        """The old version with git's part applied and no more. None where that cannot be told."""
        folder = next((folder for folder in ancestors(step.path) if folder in self._repositories), "")
        repository = self._repositories.get(folder)
        if repository is None or not repository.has_moved:
            return step.before
        return repository.version_between(step._replace(path=step.path[len(folder) :].lstrip("/")))

    def remember(self) -> None:
        """After a whole snapshot, which has found the repositories."""
        folders = {"", *self._database.get("indexes", {})}
        self._add(folders - self._repositories.keys())
        for repository in self._repositories.values():
            repository.remember()
        heads = {folder: self._repositories[folder].head for folder in folders}
        stamps = {folder: self._repositories[folder].stamps for folder in folders}
        if heads != self._heads:
            self._database.set("heads", heads)
        if stamps != self._stamps:
            self._database.set("ref stamps", stamps)

    def _add(self, folders: Iterable[str]) -> None:
        for folder in folders:
            old, stamps = self._heads.get(folder, _NO_HEAD), self._stamps.get(folder, {})
            self._repositories[folder] = _Upstream(self._work, self.draft, folder, old, stamps)


class _Upstream:
    def __init__(self, work: Work, draft: Draft, folder: str, old: Head, stamps: refs.Stamps) -> None:
        self._store, self._draft, self._folder, self._old = work.store, draft, folder, old
        self._root = os.path.join(work.context.root, folder) if folder else work.context.root
        self._was_noted = bool(stamps)
        self._swept: set[str] = set()
        self.head, self.stamps = queries.head_of(self._root), stamps
        self.has_moved = self.head != old and self.head != _NO_HEAD

    def version_between(self, step: Step) -> Entry | None:
        version = step.before if self._is_cloned_again else self._move.version_between(step)
        if self._turn and version and self._move.swept_away(step._replace(before=version)):
            self._swept.add(step.path)
        return version

    def remember(self) -> None:
        last, now = self._refs or ({}, {})
        self._store.git_refs.replace(self._folder, last, now)
        if self._refs or self.has_moved:
            self._note_commits(
                _commits(last if self._refs else self._store.git_refs.of(self._folder)), _commits(now)
            )
        if (self._refs or self.head != self._old) and self._was_noted and self._turn:
            changes = [
                RefChange(self._folder, HEAD, self._old.commit, self.head.commit),
                RefChange(self._folder, MERGING, self._old.merging, self.head.merging),
                RefChange(self._folder, CHECKED_OUT, self._old.branch, self.head.branch),
                *filter(_is_worth_logging, self._changes(_commits(last), _commits(now))),
            ]
            swept = [RefChange(self._folder, SWEPT + path, "", "") for path in self._swept]
            self._store.git_refs.log(self._store.snapshot, [c for c in changes if c.old != c.new] + swept)

    def _note_commits(self, last: Mapping[str, str], now: Mapping[str, str]) -> None:
        """For review: the new tips that the person made, each with where its branch had been."""
        tips = {self.head.commit: self._old.commit} | {
            commit: last.get(name, self._old.commit)
            for name, commit in now.items()
            if last and name.startswith(BRANCH)
        }
        new = tips.keys() - {"", self._old.commit, *last.values()}
        if new and self._store.snapshot and not Claimants(self._store).could_commit(self._folder):
            for commit in new:
                self._store.ledgers.add_commit(
                    CommitRow(self._store.snapshot, self._folder, commit, tips[commit])
                )

    @cached_property
    def _turn(self) -> TurnRow | None:
        return max(self._store.turns.unfinished(), key=lambda turn: turn.pre, default=None)

    @cached_property
    def _earlier(self) -> list[RefChange]:
        """What has happened to this repository so far in the turn."""
        log = self._store.git_refs.between(self._turn.pre, self._store.snapshot) if self._turn else []
        return [change for change in log if change.repository == self._folder]

    @cached_property
    def _is_cloned_again(self) -> bool:
        """The turn removed the repository, and its files with it. Their return belongs with that."""
        return not self._was_noted and any(change.name == HEAD and not change.new for change in self._earlier)

    @cached_property
    def _refs(self) -> tuple[dict[str, Ref], dict[str, Ref]] | None:
        """Then and now. None if they are the same, or cannot be read."""
        repository = gitfiles.repository_at(self._root)
        if repository is None:
            self.stamps = {}
            return (self._store.git_refs.of(self._folder), {}) if self._was_noted else None
        if not self._was_noted or refs.have_moved(repository, self.stamps):
            last = self._store.git_refs.of(self._folder)
            with suppress(NoAnswerError):
                now, self.stamps = refs.read_refs(self._root, repository, last, self.stamps)
                return last, now
        return None

    @cached_property
    def _move(self) -> HeadMove:
        return HeadMove(self._root, Journey(self._root, self._old, self.head, self._before), self._draft)

    def _before(self) -> Before:
        last, now = map(_commits, self._refs or (self._store.git_refs.of(self._folder),) * 2)
        if self._old.commit and not self._was_noted:
            last = now  # A store of format 1 noted no refs.
        # A branch that the turn began is its own, however many calls ago. But what was checked out here
        # at a snapshot has been recorded with its authors.
        first = {change.name: change.old for change in reversed(self._earlier)}
        begun = {name for name, old in first.items() if not old and name.startswith(_LINES_OF_WORK)}
        last = {name: commit for name, commit in last.items() if name not in begun}
        seen = {
            c.old
            for c in self._earlier
            if c.name == HEAD or (c.name.startswith(BRANCH) and c.name not in begun)
        }
        return Before(
            tips={self._old.commit, *seen, *last.values()},
            changes=[
                *self._changes(last, now),
                RefChange(self._folder, HEAD, self._old.commit, self.head.commit),
            ],
            time=self._turn.started if self._turn else time.time(),
            merge_is_older=bool(self._turn) and first.get(MERGING) != "",
        )

    def _changes(self, old: Mapping[str, str], new: Mapping[str, str]) -> list[RefChange]:
        names = sorted({name for name, _ in old.items() ^ new.items()})
        return [RefChange(self._folder, name, old.get(name, ""), new.get(name, "")) for name in names]


def _commits(found: Mapping[str, Ref]) -> dict[str, str]:
    return {name: ref.commit for name, ref in found.items()}


def _is_worth_logging(change: RefChange) -> bool:
    return change.name.startswith((BRANCH, STASH) if change.old else (*_LINES_OF_WORK, STASH))
