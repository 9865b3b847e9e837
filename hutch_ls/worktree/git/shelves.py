"""Where work goes when git takes it out of the files: a branch that was left, or a stash."""

import io
import re
from collections.abc import Sequence
from typing import NamedTuple

from hutch_ls.worktree.git import queries
from hutch_ls.worktree.git.program import run_git

_LEFT = re.compile(r"checkout: moving from (\S+) to ")
_COMMIT = re.compile(r"[0-9a-f]{40,64}")


class Shelf(NamedTuple):
    name: str
    """A branch, a commit that was checked out by itself, or a stash such as `stash@{0}`."""
    commits: tuple[str, ...]
    """A stash keeps untracked files in a commit of their own."""

    @property
    def is_stash(self) -> bool:
        return self.name.startswith("stash@{")

    @property
    def is_detached(self) -> bool:
        return bool(_COMMIT.fullmatch(self.name))


def since(root: str, time: float) -> list[Shelf]:
    """The stashes made and the branches left from then on, each newest first."""
    found = [
        Shelf(f"stash@{{{index}}}", (entry.commit, f"{entry.commit}^3"))
        for index, entry in enumerate(queries.reflog(root, ["refs/stash"]))
        if entry.time >= int(time)
    ]
    moves = (
        _LEFT.match(entry.message) for entry in queries.reflog(root, ["HEAD"]) if entry.time >= int(time)
    )
    for name in dict.fromkeys(move[1] for move in moves if move):
        ref = name if _COMMIT.fullmatch(name) else f"refs/heads/{name}"
        if commit := run_git(root, "rev-parse", "-q", "--verify", f"{ref}^{{commit}}"):
            found.append(Shelf(name, (commit.decode().strip(),)))
    return found


def read_files(root: str, commits: Sequence[str], paths: Sequence[str]) -> dict[str, bytes | None]:
    """From the first of the commits that has each; None if none has. Empty if git cannot say."""
    asked = [(commit, path) for path in paths if "\n" not in path for commit in commits]
    names = (f"{commit}:{path}" for commit, path in asked)
    output = run_git(root, "cat-file", "--batch", stdin=names) if asked else None
    answers = io.BytesIO(output or b"")
    files: dict[str, bytes | None] = {}
    for _, path in asked if output else ():
        header = re.fullmatch(rb"[0-9a-f]+ (\w+) (\d+)\n", answers.readline())
        data = answers.read(int(header[2]) + 1)[:-1] if header else None
        if files.get(path) is None:
            files[path] = data if header and header[1] == b"blob" else None
    return files
