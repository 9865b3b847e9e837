"""Where the commits that HEAD went through during one call came from. Each is one of these:

- Old: something pointed to it, or to a descendant, before the call.
- Fetched: it arrived during the call, from another repository.
- A copy of an old commit that it has replaced, as after a rebase.
- Made during the call, by whatever tool and in whatever worktree.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from hutch_ls.model.git import RefChange
from hutch_ls.worktree.git import gitfiles, queries
from hutch_ls.worktree.git.program import ask

# Git adds these endings itself, whichever tool runs the fetch.
_FETCH = re.compile(r": (fast-forward|forced-update|storing \w+|updating tag)$")


class Before(NamedTuple):
    """What Hutch had noted of a repository when the call began."""

    tips: set[str]
    changes: list[RefChange]
    """How its refs have changed since."""
    time: float
    """When the turn began."""
    merge_is_older: bool
    """No merge that is pending was begun in this turn."""


class Commit(NamedTuple):
    parents: list[str]
    time: int
    committer: str
    authored: str
    identity: str
    """What a copy shares with its original."""


def commits_of(root: str, tips: Iterable[str], without: Iterable[str]) -> dict[str, Commit]:
    stdin = [*filter(None, tips), *(f"^{commit}" for commit in without if commit)]
    form = "--format=%H%x00%P%x00%ct%x00%ce%x00%at%x00%ae %at %s"
    lines = ask(root, "rev-list", form, "--ignore-missing", "--stdin", stdin=stdin)
    return {
        id: Commit(parents.split(), int(time or 0), *rest)
        for id, parents, time, *rest in (line.split("\0", 5) for line in lines if "\0" in line)
    }


class Origins:
    def __init__(self, root: str, before: Before, visited: Collection[str], committed: set[str]) -> None:
        """`committed` are those that HEAD's log shows being made."""
        self._root, self._before, self._committed = root, before, committed
        self._log = queries.reflog(
            root, ["HEAD", *(c.name for c in before.changes if c.new and c.name.startswith("refs/"))]
        )
        earlier = {
            entry.commit for entry in self._log if entry.ref == "HEAD" and entry.time < int(before.time)
        }
        self._tips = before.tips | (earlier - committed)
        self._visited = visited
        self._cloned = {entry.commit for entry in self._log if entry.message.startswith("clone: ")}
        if not any(before.tips):
            self._tips |= self._cloned  # Its whole history need not be walked.

    @cached_property
    def new(self) -> dict[str, Commit]:
        """All that are not old."""
        tips = [*self._visited, *self._fetched_tips]
        return commits_of(self._root, tips, self._tips)

    @cached_property
    def local(self) -> set[str]:
        """Those that were made or copied."""
        # What was pushed from here is not made another's by being fetched back.
        pushed = {entry.commit for entry in self._log if entry.message == "update by push"}
        stops = self._committed | {
            commit
            for commit in (pushed & self.new.keys()) - self._logged_fetches
            if self.new[commit].time >= int(self._before.time)
        }
        fetched, due = set(), list(self._fetched_tips)
        while due:
            commit = due.pop()
            if commit in self.new and commit not in fetched and commit not in stops:
                fetched.add(commit)
                due += self.new[commit].parents
        return self.new.keys() - fetched | self._committed

    @cached_property
    def made(self) -> set[str]:
        unexplained = self.local - self._committed
        moved = [change for change in self._before.changes if change.old] if unexplained else []
        replaced = commits_of(self._root, (c.old for c in moved), (c.new for c in moved)) if moved else {}
        originals = {commit.identity for commit in replaced.values()}
        rewritten = {commit.authored for commit in replaced.values()}
        users = {entry.email for entry in self._log}

        def is_older_work(commit: Commit) -> bool:
            # A fetch can leave no trace, but what someone else committed before the turn was not made in it.
            is_theirs = commit.time < int(self._before.time) and commit.committer not in users
            return commit.identity in originals or (is_theirs and commit.authored not in rewritten)

        return self.local - {commit for commit in unexplained if is_older_work(self.new[commit])}

    @cached_property
    def withdrawn(self) -> list[str]:
        """Where remote branches stood before a fetch rewrote them."""
        rewritten = {entry.ref for entry in self._log if entry.message.endswith(": forced-update")}
        olds = [change.old for change in self._before.changes if change.name in rewritten and change.old]
        return sorted(queries.existing(self._root, olds)) if olds else []

    def line_from(self, commit: str) -> Iterator[str]:
        """Back along first parents to the first old commit."""
        while commit:
            yield commit
            commit = next(iter(self.new[commit].parents), "") if commit in self.new else ""

    def foundation(self, commit: str) -> str:
        """What the commits that were made stand on. Empty for a history that was made whole."""
        return next((each for each in self.line_from(commit) if each not in self.made), "")

    @cached_property
    def _logged_fetches(self) -> set[str]:
        return {entry.commit for entry in self._log if _FETCH.search(entry.message)}

    @cached_property
    def _fetched_tips(self) -> set[str]:
        repository = gitfiles.repository_at(self._root)
        tips = self._logged_fetches.union(gitfiles.fetched(repository) if repository else ())
        if self._cloned:
            # A clone logs nothing for the branches and tags that it brings.
            logged = {entry.ref for entry in self._log}
            tips |= {
                change.new
                for change in self._before.changes
                if change.name.startswith(("refs/remotes/", "refs/tags/")) and change.name not in logged
            }
        return tips | self._cloned
