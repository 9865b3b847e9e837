"""The few questions that need git itself. It only reads, and runs no program that a repository names."""

import os
import shutil
import subprocess
from functools import lru_cache
from typing import NamedTuple

from hutch_ls.worktree.git import gitfiles
from hutch_ls.worktree.git.gitfiles import Head

_REFLOG_ENTRIES = 1000
_OWN_WORK = ("commit", "revert", "cherry-pick", "am")


class Blob(NamedTuple):
    mode: int
    """0 where the path is absent."""
    id: str


Move = dict[str, tuple[Blob, Blob]]
"""What one checkout, pull or rebase did to each path."""


def head_of(root: str) -> Head:
    repository = gitfiles.repository_at(root)
    if repository is None:
        return Head("", "")
    stamp = gitfiles.reftable_stamp(repository)
    head = _ask_head(root, stamp) if stamp else gitfiles.read_head(repository)
    merging = gitfiles.read_text(os.path.join(repository.git_folder, "MERGE_HEAD")).partition("\n")[0]
    return head._replace(merging=gitfiles.object_id(merging))


def foreign_moves(root: str, old: Head, new: Head) -> list[Move] | None:
    """How commits made elsewhere came in while HEAD went from `old` to `new`. None if git cannot say."""
    moves = _logged_moves(root, old, new) if old.commit != new.commit else []
    if moves is None:
        return None
    if old.merging and old.commit == new.commit:  # The merge was given up.
        moves.append({path: blobs[::-1] for path, blobs in _merged_in(root, old.commit, old.merging).items()})
    if new.merging:
        moves.append(_merged_in(root, new.commit, new.merging))
    return moves


def _merged_in(root: str, ours: str, theirs: str) -> Move:
    base = os.fsdecode(_git(root, "merge-base", ours, theirs) or b"").strip()
    return _tree_diff(root, base, theirs) or {}


def _logged_moves(root: str, old: Head, new: Head) -> list[Move] | None:
    repository = gitfiles.repository_at(root)
    entries = repository and (gitfiles.reflog_between(repository, old, new) or _ask_reflog(root, old, new))
    if not entries:
        return None
    merges = {commit for commit, message in entries if message.startswith("commit (merge)")}
    hops: list[tuple[str, str, bool]] = []
    at = old.commit
    for commit, message in entries:
        goes_back = (
            message.startswith("reset") and _git(root, "merge-base", "--is-ancestor", commit, at) is not None
        )
        foreign = not goes_back and not message.startswith(_OWN_WORK)
        # A rebase is many entries; only where it began and ended counts.
        hops.append((hops.pop()[0] if hops and foreign and hops[-1][2] else at, commit, foreign))
        at = commit
    if not merges and not any(foreign and start != end for start, end, foreign in hops):
        return []
    moves = []
    own: set[tuple[str, Blob]] = set()
    for start, end, foreign in hops:
        move = _tree_diff(root, start, end)
        if move is None:
            return None
        if end in merges and not foreign:
            # Settled by hand. If it was pending at the last snapshot, its files had come by then.
            move, foreign = (
                {} if old.merging and start == old.commit else _merged_in(root, start, f"{end}^2"),
                True,
            )
        if foreign:
            moves.append({path: blobs for path, blobs in move.items() if (path, blobs[1]) not in own})
        else:
            own.update((path, blobs[1]) for path, blobs in move.items())
    return moves


def read_blob(root: str, blob: Blob) -> bytes | None:
    return _git(root, "cat-file", "blob", blob.id)


def uncommitted_paths(root: str) -> list[str] | None:
    """None if git cannot say."""
    names = _git(root, "config", "-z", "--name-only", "--get-regexp", r"^filter\.") or b""
    # `status` would run the repository's clean filters.
    filters = {os.fsdecode(name).rpartition(".")[0] for name in names.split(b"\0") if name}
    off = {f"{name}.{key}": "" for name in filters for key in ("clean", "smudge", "process", "required")}
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
    status = _git(root, "status", *options, config=off)
    return None if status is None else sorted({os.fsdecode(row[3:]) for row in status.split(b"\0") if row})


@lru_cache(maxsize=8)
def _ask_head(root: str, stamp: str) -> Head:
    branch, commit = (
        os.fsdecode(_git(root, *question, "-q", "HEAD") or b"").strip()
        for question in (("symbolic-ref", "--short"), ("rev-parse", "--verify"))
    )
    return Head(branch, gitfiles.object_id(commit))


def _ask_reflog(root: str, old: Head, new: Head) -> list[tuple[str, str]]:
    """Back to the last time that HEAD was at `old`."""
    options = ("-g", f"-n{_REFLOG_ENTRIES}", "--no-show-signature", "--format=%H %gs")
    lines = os.fsdecode(_git(root, "log", *options, "HEAD", "--") or b"").split("\n")
    entries = [line.partition(" ")[::2] for line in lines if line]
    commits = [commit for commit, _ in entries] + [""]
    if commits[0] != new.commit or old.commit not in commits:
        return []
    return entries[: commits.index(old.commit)][::-1]


def _tree_diff(root: str, old: str, new: str) -> Move | None:
    old = old or os.fsdecode(_git(root, "hash-object", "-t", "tree", "--stdin") or b"").strip()
    output = _git(root, "diff-tree", "-r", "-z", "--no-renames", "--no-ext-diff", old, new, "--")
    if output is None:
        return None
    fields = os.fsdecode(output).split("\0")
    move = {}
    for facts, path in zip(fields[::2], fields[1::2], strict=False):
        old_mode, new_mode, old_id, new_id, _ = facts.removeprefix(":").split(" ")
        move[path] = (Blob(int(old_mode, 8), old_id), Blob(int(new_mode, 8), new_id))
    return move


def _git(root: str, *arguments: str, config: dict[str, str] | None = None) -> bytes | None:
    # A relative entry in PATH would find a `git` that the workspace brought.
    search = os.pathsep.join(folder for folder in os.get_exec_path() if os.path.isabs(folder))
    program = shutil.which("git", path=search)
    if program is None or not os.path.isabs(program):
        return None
    settings = {"core.fsmonitor": "false", "core.hooksPath": os.devnull, **(config or {})}
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {
        "LC_ALL": "C",
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_ALLOW_PROTOCOL": "none",
        "GIT_NO_LAZY_FETCH": "1",
        "GIT_CEILING_DIRECTORIES": os.path.dirname(root),
        "GIT_CONFIG_COUNT": str(len(settings)),
    }
    for index, (key, value) in enumerate(settings.items()):
        environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    try:
        done = subprocess.run(
            [program, *arguments], cwd=root, env=environment, input=b"", capture_output=True, timeout=20
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode == 0 else None
