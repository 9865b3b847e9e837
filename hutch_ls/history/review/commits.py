"""What a commit of the person's holds."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import dropwhile, pairwise
from typing import NamedTuple

from hutch_ls.history.capture.claims import Claimants
from hutch_ls.history.versions.draft import Draft
from hutch_ls.model.entries import ABSENT, Entry, Kind, child_of
from hutch_ls.store.store import Store
from hutch_ls.store.tables.review import CommitRow
from hutch_ls.worktree.git import queries, shelves
from hutch_ls.worktree.git.gitfiles import Head
from hutch_ls.worktree.git.program import NoAnswerError

_LINK_MODE = 0o120000
_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:"


class _Step(NamedTuple):
    old: str
    new: str
    message: str


def versions(
    root: str, draft: Draft, commit: CommitRow, pending: Callable[[], Collection[str]]
) -> dict[str, Entry]:
    """Of the pending files that it changed. If git cannot say, they stay pending."""
    repository, wanted = os.path.join(root, commit.repository).rstrip("/"), pending()
    changed = _changed(repository, commit.old, commit.commit) if wanted else {}
    names = [name for name in changed if child_of(commit.repository, name) in wanted]
    files = shelves.read_files(repository, [commit.commit], names)
    return {child_of(commit.repository, name): _entry(draft, changed[name], files[name]) for name in files}


def like(draft: Draft, committed: Entry, present: Entry) -> Entry:
    """As it would be on disk. Git keeps only one bit of a mode, and git-lfs only a pointer."""
    if committed.kind is not Kind.FILE or present.kind is not Kind.FILE or present.content is None:
        return committed
    if draft.data(committed).startswith(_LFS_POINTER + present.content.hex().encode()):
        committed = present._replace(mode=committed.mode)
    return committed._replace(mode=present.mode) if not (committed.mode ^ present.mode) & 0o100 else committed


def unrecorded(root: str, store: Store) -> Iterator[CommitRow]:
    """The person's commits since the last snapshot, for the readers that may not take one."""
    for folder, last in store.database.get("heads", {}).items():
        old, new = Head(*last).commit, queries.head_of(os.path.join(root, folder).rstrip("/")).commit
        is_new = new not in (old, "") and all(ref.commit != new for ref in store.git_refs.of(folder).values())
        if is_new and not Claimants(store).could_commit(folder):
            yield CommitRow(store.snapshot + 1, folder, new, old)


@lru_cache(maxsize=16)
def _changed(repository: str, old: str, new: str) -> dict[str, int]:
    """Each file's new mode. After an amend, the change is from where the two parted."""
    with suppress(NoAnswerError):
        files = queries.tree_diff(repository, old and queries.merge_base(repository, new, [old]), new)
        steps = _steps(repository, old, new)
        names = files.keys() & _committed_in(repository, steps) if _carries_commits(steps) else files
        return {name: files[name][1].mode for name in names}
    return {}


def _steps(repository: str, old: str, new: str) -> list[_Step]:
    """Where HEAD went in between. Empty if its log does not say."""
    log = dropwhile(lambda entry: entry.commit != new, queries.reflog(repository, ["HEAD"]))
    steps = []
    for entry, before in pairwise(log):
        steps.append(_Step(before.commit, entry.commit, entry.message))
        if before.commit == old and entry.commit != old:
            return steps
    return []


def _carries_commits(steps: list[_Step]) -> bool:
    """To rebase or merge an agent's commit is not to have looked at it."""
    messages = (step.message for step in steps if not step.message.endswith("Fast-forward"))
    return any(message.startswith(("rebase", "pull", "merge", "commit (merge)")) for message in messages)


def _committed_in(repository: str, steps: list[_Step]) -> set[str]:
    own = (step for step in steps if step.message.startswith(("commit:", "commit (amend)")))
    return {name for step in own for name in queries.tree_diff(repository, step.old, step.new)}


def _entry(draft: Draft, mode: int, data: bytes | None) -> Entry:
    if data is None:
        return ABSENT
    if mode == _LINK_MODE:
        return draft.make(Kind.LINK, 0, data)
    return draft.make(Kind.FILE, mode & 0o777, data)
