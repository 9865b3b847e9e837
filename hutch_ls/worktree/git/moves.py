"""What git brought into the files while HEAD went from one place to another.

HEAD's log gives the steps, and `origins` says whose commits they cover. A step is one of two kinds:

- A switch goes to another line of work. The difference between the two is git's, without the commits that
  were made on either.
- Any other step changes the line that HEAD is on. Only the commits from elsewhere that it adds are git's:
  not what it makes, rewrites or throws away.
"""

import re
from collections.abc import Callable
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from hutch_ls.worktree.git import gitfiles, queries
from hutch_ls.worktree.git.gitfiles import Head
from hutch_ls.worktree.git.origins import Before, Origins, commits_of
from hutch_ls.worktree.git.queries import Blob

_COMMITS = ("commit", "revert", "cherry-pick", "am")
_SETTLES_MERGE = "commit (merge)"
_REBASE_STEP = re.compile(r"(?:rebase|pull)[^:]*\((\w+)\):")
_CHECKOUT = re.compile(r"checkout: moving from (\S+) to (\S+)")


class Move(NamedTuple):
    files: dict[str, tuple[Blob, Blob]]
    overwrites: bool = False
    """Git does not merge this with what stands in its way."""

    def backwards(self) -> "Move":
        return Move({path: (new, old) for path, (old, new) in self.files.items()}, overwrites=True)


class Journey:
    """Its answers raise `NoAnswerError` if git cannot give them."""

    def __init__(self, root: str, old: Head, new: Head, before: Callable[[], Before]) -> None:
        self._root, self._old, self._new, self._before = root, old, new, before

    def moves(self) -> list[Move]:
        old, new = self._old, self._new
        moves = self._along_log() if old.commit != new.commit else []
        # To give up a merge that the person had begun is to throw away their work.
        if old.merging and not new.merging and old.commit == new.commit and not self._before().merge_is_older:
            moves += [move.backwards() for move in reversed(self._merged(old.commit, old.merging))]
        if new.merging and (old.commit, old.merging) != (new.commit, new.merging):
            moves += self._merged(new.commit, new.merging)
        return moves

    def swept_to(self) -> dict[str, Blob] | None:
        """The files as a reset or a checkout will have left them. None if there was no such thing."""
        if self._only_commits:
            return None
        foundation = self._origins.foundation(self._new.commit)
        files = queries.tree_diff(self._root, "", foundation) if foundation else {}
        return {path: blob for path, (_, blob) in files.items()}

    @cached_property
    def _log(self) -> list[tuple[str, str]]:
        """Each commit that HEAD went to, with git's message. Without a log, it is one step."""
        old, new = self._old, self._new
        repository = gitfiles.repository_at(self._root)
        if repository and (entries := gitfiles.reflog_between(repository, old, new)):
            return entries
        log = [(entry.commit, entry.message) for entry in queries.reflog(self._root, ["HEAD"])]
        commits = [commit for commit, _ in log] + [""]
        if commits[0] == new.commit != old.commit and old.commit in commits:
            return log[: commits.index(old.commit)][::-1]
        return [(new.commit, "")]

    @cached_property
    def _only_commits(self) -> bool:
        """The usual case, which needs no git."""
        return self._old.branch == self._new.branch and all(_is_plain_commit(text) for _, text in self._log)

    @cached_property
    def _origins(self) -> Origins:
        visited = {self._old.merging, self._new.merging, *(commit for commit, _ in self._log)}
        committed = {commit for commit, message in self._log if message.startswith(_COMMITS)}
        return Origins(self._root, self._before(), visited, committed)

    def _along_log(self) -> list[Move]:
        if self._only_commits or not self._new.commit:
            return []
        at = self._old.commit
        if at and not queries.existing(self._root, [at]):
            return self._after_loss()
        # Not every tool says in the log that it has changed the branch.
        unsaid = self._old.branch != self._new.branch and not any(_CHECKOUT.match(m) for _, m in self._log)
        moves: list[Move] = []
        for commit, message in _with_rebases_joined(self._log):
            if commit == at or (at and message.startswith("commit (initial)")):
                continue  # An orphan branch has nothing of git's to leave again.
            if _REBASE_STEP.match(message):
                # Half-way through a rebase, the branch's own commits come and go.
                moves.append(Move(queries.tree_diff(self._root, at, commit), "(abort)" in message))
            elif message.startswith(_SETTLES_MERGE) and self._old.merging and at == self._old.commit:
                pass  # Its files had come by the last snapshot.
            elif not at or self._is_switch(commit, message, unsaid):
                moves += self._switched(at, commit)
                unsaid = False
            elif not _is_plain_commit(message):
                moves += self._advanced(at, commit, by_git=message.startswith(("merge", "pull", "rebase")))
            at = commit
        return moves

    def _is_switch(self, commit: str, message: str, unsaid: bool) -> bool:
        if names := _CHECKOUT.match(message):
            return bool(names[1] != names[2])  # `checkout -B` resets the branch that it is on.
        if message.startswith(("reset", *_COMMITS)):
            return False
        # jj keeps HEAD detached, and logs the same words for everything.
        return unsaid if self._new.branch else commit not in self._origins.local

    def _switched(self, start: str, end: str) -> list[Move]:
        left, reached = self._origins.foundation(start), self._origins.foundation(end)
        if not reached:
            return []
        return [
            *(move.backwards() for move in reversed(self._merged(left, start))),
            Move(queries.tree_diff(self._root, left, reached), overwrites=True),
            *self._merged(reached, end),
        ]

    def _merged(self, ours: str, theirs: str) -> list[Move]:
        moves = self._advanced(ours, theirs, by_git=False) if ours != theirs else []
        return [move._replace(overwrites=False) for move in moves]

    def _advanced(self, start: str, end: str, by_git: bool) -> list[Move]:
        """`by_git` says that git did any merging by itself."""
        root, origins = self._root, self._origins
        added, removed = commits_of(root, [end], [start]), commits_of(root, [start], [end])
        originals = {commit.identity for commit in removed.values()}
        copies = {id for id, commit in added.items() if id in origins.local and commit.identity in originals}
        foreign = added.keys() - origins.made - copies
        if not foreign:
            return []
        copied = {added[id].identity for id in copies}
        drops = any(len(commit.parents) < 2 and commit.identity not in copied for commit in removed.values())
        makes = any(len(added[id].parents) < 2 for id in added.keys() - foreign - copies)
        if not drops and not makes and (by_git or end in foreign):
            return [Move(queries.tree_diff(root, start, end))]
        # What the remote itself took away was not thrown away here.
        shared = (queries.merge_base(root, start, [old]) for old in origins.withdrawn)
        withdrawn = next((commit for commit in shared if commit in removed), "")
        moves, reached = [], [start]
        for tip in sorted(foreign.difference(*(added[id].parents for id in foreign))):
            base = withdrawn or queries.merge_base(root, tip, reached)
            moves.append(Move(queries.tree_diff(root, base, tip), overwrites=drops and not by_git))
            reached.append(tip)
        return moves

    def _after_loss(self) -> list[Move]:
        """The old commit is gone, as after a new clone. Git's part is what was fetched on top of old ones."""
        origins = self._origins
        line = [commit for commit in origins.line_from(self._new.commit) if commit not in origins.local]
        if len(line) < 2 or line[-1] in origins.new:
            return []
        return [Move(queries.tree_diff(self._root, line[-1], line[0]), overwrites=True)]


def _is_plain_commit(message: str) -> bool:
    return message.startswith(_COMMITS) and not message.startswith(_SETTLES_MERGE)


def _with_rebases_joined(log: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """A rebase is many entries, and only where they end counts. A whole one gets the message `rebase`."""
    joined = []
    for is_rebase, group in groupby(log, lambda entry: bool(_REBASE_STEP.match(entry[1]))):
        entries = list(group)
        if is_rebase:
            (_, first), (commit, last) = entries[0], entries[-1]
            entries = [(commit, "rebase" if "(start):" in first and "(finish):" in last else last)]
        joined += entries
    return joined
