"""Whether any repository's HEAD has moved since the last snapshot."""

import os

from hutch_ls.history.capture.head_move import HeadMove
from hutch_ls.history.versions.draft import Draft
from hutch_ls.history.work import Work
from hutch_ls.model.entries import Entry, Step, ancestors
from hutch_ls.worktree.git import queries
from hutch_ls.worktree.git.gitfiles import Head


class Upstreams:
    """The HEAD of each repository in the workspace, now and at the last whole snapshot."""

    def __init__(self, work: Work) -> None:
        self.draft = Draft(work.store.contents)
        self._root, self._database = work.context.root, work.store.database
        self._old = {folder: Head(*head) for folder, head in self._database.get("heads", {}).items()}
        self._now = {folder: self._head(folder) for folder in self._old}
        self._moved = {}
        for folder, old in self._old.items():
            now = self._now[folder]
            if (old.commit, old.merging) != (now.commit, now.merging):
                self._moved[folder] = HeadMove(os.path.join(self._root, folder), old, now, self.draft)
        self.any_moved = bool(self._moved)

    def version_between(self, step: Step) -> Entry | None:
        """The old version with git's part applied and no more. None where that cannot be told."""
        folder = next((folder for folder in ancestors(step.path) if folder in self._old), "")
        if folder not in self._moved:
            return step.before
        return self._moved[folder].version_between(step._replace(path=step.path[len(folder) :].lstrip("/")))

    def remember(self) -> None:
        """After a whole snapshot, which has found the repositories."""
        folders = {"", *self._database.get("indexes", {})}
        heads = {folder: self._now.get(folder) or self._head(folder) for folder in folders}
        if heads != self._old:
            self._database.set("heads", heads)

    def _head(self, folder: str) -> Head:
        return queries.head_of(os.path.join(self._root, folder))
