"""Where a repository's branches, tags and stashes point. Seeing that none has moved takes a few stats."""

import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress

from hutch_ls.model.git import STASH, Ref
from hutch_ls.worktree.git import gitfiles, queries
from hutch_ls.worktree.git.gitfiles import Repository
from hutch_ls.worktree.git.program import ask
from hutch_ls.worktree.read import is_settled, stamp_of

Stamps = dict[str, str]
"""Of files and folders in the repository. Git replaces a ref by renaming, which shows on its folder."""

_TOO_FRESH = "?"


def have_moved(repository: Repository, stamps: Stamps) -> bool:
    return any(stamp == _TOO_FRESH or stamp != _stamp(repository, name) for name, stamp in stamps.items())


def read_refs(
    root: str, repository: Repository, last: Mapping[str, Ref], last_stamps: Stamps
) -> tuple[dict[str, Ref], Stamps]:
    """A file that is as it was last found is not read again."""
    stamps = {name: _stamp(repository, name) for name in ("packed-refs", "logs/refs/stash", "reftable")}
    if gitfiles.reftable_stamp(repository):
        rows = (line.split(" ", 1) for line in ask(root, "for-each-ref", "--format=%(objectname) %(refname)"))
        refs = {name: Ref(commit) for commit, name in rows}
        stashes = (
            [entry.commit for entry in queries.reflog(root, ["refs/stash"])] if "refs/stash" in refs else []
        )
    else:
        refs = {}
        for name in [*_loose_names(repository, stamps), *_worktree_heads(repository, stamps)]:
            known, folder = last.get(name), name.rpartition("/")[0]
            is_quiet = _TOO_FRESH != stamps.get(folder, _TOO_FRESH) == last_stamps.get(folder)
            stamp = known.stamp if known and known.stamp and is_quiet else _stamp(repository, name)
            if known and known.stamp and _TOO_FRESH != stamp == known.stamp:
                refs[name] = known
            elif commit := gitfiles.object_id(_text(repository, name).strip()):
                refs[name] = Ref(commit, stamp)
        # Read last, since git packs a ref before it removes the ref's own file.
        packed = re.findall(r"(?m)^([0-9a-f]{40,64}) (refs/.+)$", _text(repository, "packed-refs"))
        refs = {name: Ref(commit) for commit, name in packed} | refs
        stashes = gitfiles.stashes(root)
    return refs | {STASH + commit: Ref(commit) for commit in stashes}, stamps


def checked_out_elsewhere(repository: Repository) -> set[str]:
    """The branches of the repository's other worktrees."""
    own = os.path.realpath(os.path.join(repository.git_folder, "HEAD"))
    return {
        _text(repository, name).strip().removeprefix("ref: ")
        for name in ["HEAD", *_worktree_heads(repository, {})]
        if os.path.realpath(os.path.join(repository.common_folder, name)) != own
    }


def _loose_names(repository: Repository, stamps: Stamps) -> Iterator[str]:
    folders = ["refs"]
    for folder in folders:
        for entry in _entries(repository, folder, stamps):
            if entry.is_dir(follow_symlinks=False):
                folders.append(f"{folder}/{entry.name}")
            elif not entry.name.endswith(".lock"):
                yield f"{folder}/{entry.name}"


def _worktree_heads(repository: Repository, stamps: Stamps) -> list[str]:
    names = [f"worktrees/{entry.name}/HEAD" for entry in _entries(repository, "worktrees", stamps)]
    stamps.update({name: _stamp(repository, name) for name in names})
    return names


def _entries(repository: Repository, folder: str, stamps: Stamps) -> list[os.DirEntry[str]]:
    stamps[folder] = _stamp(repository, folder)
    with suppress(OSError, ValueError), os.scandir(os.path.join(repository.common_folder, folder)) as entries:
        return list(entries)
    return []


def _stamp(repository: Repository, name: str) -> str:
    try:
        status = os.stat(f"{repository.common_folder}/{name}")
    except (OSError, ValueError):
        return ""
    return stamp_of(status).decode() if is_settled(status, time.time_ns()) else _TOO_FRESH


def _text(repository: Repository, name: str) -> str:
    return gitfiles.read_text(os.path.join(repository.common_folder, name))
