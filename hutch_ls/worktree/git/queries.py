"""The few questions that need git itself."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from hutch_ls.worktree.git import gitfiles
from hutch_ls.worktree.git.gitfiles import Head
from hutch_ls.worktree.git.program import NoAnswerError, ask, run_git

_REFLOG_ENTRIES = 5000


class Blob(NamedTuple):
    mode: int
    """0 where the path is absent."""
    id: str


class Logged(NamedTuple):
    ref: str
    commit: str
    time: int
    email: str
    message: str


def head_of(root: str) -> Head:
    repository = gitfiles.repository_at(root)
    if repository is None:
        return Head("", "")
    stamp = gitfiles.reftable_stamp(repository)
    head = _ask_head(root, stamp) if stamp else gitfiles.read_head(repository)
    merging = gitfiles.read_text(os.path.join(repository.git_folder, "MERGE_HEAD")).partition("\n")[0]
    return head._replace(merging=gitfiles.object_id(merging))


def reflog(root: str, refs: Iterable[str]) -> list[Logged]:
    """Newest first. It is empty if git cannot say."""
    options = (f"-n{_REFLOG_ENTRIES}", "--no-show-signature", "--date=unix", "--format=%gD %H <%ge> %gs")
    output = run_git(root, "log", "-g", *options, "--ignore-missing", "--stdin", stdin=refs) or b""
    entries = re.findall(r"(?m)^([^ \n]+)@\{(\d+)\} (\w+) <([^>\n]*)> (.*)$", os.fsdecode(output))
    return [Logged(ref, commit, int(time), *rest) for ref, time, commit, *rest in entries]


def existing(root: str, commits: Iterable[str]) -> set[str]:
    """Those that the repository still has."""
    rows = (line.split() for line in ask(root, "cat-file", "--batch-check", stdin=commits))
    return {row[0] for row in rows if row[1] == "commit"}


def is_held(root: str, commit: str, by: Iterable[str]) -> bool:
    """Whether a commit is in the history of any of the others."""
    stdin = [commit, *(f"^{other}" for other in by if other)]
    return not ask(root, "rev-list", "-n1", "--ignore-missing", "--stdin", stdin=stdin)


def merge_base(root: str, commit: str, others: Iterable[str]) -> str:
    """Empty if they share no history."""
    return os.fsdecode(run_git(root, "merge-base", commit, *others) or b"").strip()


def tree_diff(root: str, old: str, new: str) -> dict[str, tuple[Blob, Blob]]:
    """An empty `old` stands for no files."""
    old = old or ask(root, "hash-object", "-t", "tree", "--stdin")[0]
    output = run_git(root, "diff-tree", "-r", "-z", "--no-renames", "--no-ext-diff", old, new, "--")
    if output is None:
        raise NoAnswerError
    fields = os.fsdecode(output).split("\0")
    files = {}
    for facts, path in zip(fields[::2], fields[1::2], strict=False):
        old_mode, new_mode, old_id, new_id, _ = facts.removeprefix(":").split(" ")
        files[path] = (Blob(int(old_mode, 8), old_id), Blob(int(new_mode, 8), new_id))
    return files


def has_any_commit(root: str, commits: list[str]) -> bool:
    if not (commits and gitfiles.repository_at(root)):
        return False
    return bool(ask(root, "rev-list", "--ignore-missing", "--no-walk", *commits, "--"))


def read_blob(root: str, blob: Blob) -> bytes | None:
    return run_git(root, "cat-file", "blob", blob.id)


def uncommitted_paths(root: str) -> list[str] | None:
    """None if git cannot say."""
    names = run_git(root, "config", "-z", "--name-only", "--get-regexp", r"^filter\.") or b""
    # `status` would run the repository's clean filters.
    filters = {os.fsdecode(name).rpartition(".")[0] for name in names.split(b"\0") if name}
    off = {f"{name}.{key}": "" for name in filters for key in ("clean", "smudge", "process", "required")}
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
    status = run_git(root, "status", *options, config=off)
    return None if status is None else sorted({os.fsdecode(row[3:]) for row in status.split(b"\0") if row})


@lru_cache(maxsize=8)
def _ask_head(root: str, stamp: str) -> Head:
    branch, commit = (
        os.fsdecode(run_git(root, *question, "-q", "HEAD") or b"").strip()
        for question in (("symbolic-ref", "--short"), ("rev-parse", "--verify"))
    )
    return Head(branch, gitfiles.object_id(commit))
