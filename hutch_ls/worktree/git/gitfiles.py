"""What Hutch reads straight from git's files, so that it works the same with no git installed."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

_MAX_TEXT_BYTES = 64 << 20


class Repository(NamedTuple):
    git_folder: str
    common_folder: str
    """Differs from `git_folder` in a linked worktree."""


class Head(NamedTuple):
    branch: str
    """Empty when detached."""
    commit: str
    """Empty on an unborn branch."""
    logged: int = 0
    """The size of HEAD's reflog."""
    merging: str = ""
    """The commit of a merge that has stopped half-way."""


def read_text(file: str) -> str:
    """Empty if it cannot be read, or is no plain file."""
    with suppress(OSError, ValueError):
        if os.path.isfile(file):
            with open(file, "rb") as stream:
                return os.fsdecode(stream.read(min(os.fstat(stream.fileno()).st_size, _MAX_TEXT_BYTES)))
    return ""


def repository_at(folder: str) -> Repository | None:
    git_folder = os.path.join(folder, ".git")
    if not os.path.isdir(git_folder):
        pointer = read_text(git_folder)
        if not pointer.startswith("gitdir:"):
            return None
        git_folder = os.path.join(folder, pointer.removeprefix("gitdir:").strip())
    # Sandboxes leave empty `.git` folders behind, even in /tmp.
    if not os.path.isfile(os.path.join(git_folder, "HEAD")):
        return None
    common = read_text(os.path.join(git_folder, "commondir")).strip()
    return Repository(git_folder, os.path.join(git_folder, common) if common else git_folder)


def is_linked_worktree(folder: str) -> bool:
    repository = repository_at(folder)
    return repository is not None and repository.git_folder != repository.common_folder


def worktrees(repository: Repository) -> list[str]:
    """The top folders of all, whether or not they still exist."""
    common = os.path.realpath(repository.common_folder)
    pointers = [common] if os.path.basename(common) == ".git" else []
    with suppress(OSError):
        for name in os.listdir(os.path.join(common, "worktrees")):
            folder = os.path.join(common, "worktrees", name)
            if pointer := read_text(os.path.join(folder, "gitdir")).strip():
                pointers.append(os.path.join(folder, pointer))
    return list(map(os.path.dirname, pointers))


def is_submodule(folder: str) -> bool:
    return "/modules/" in read_text(os.path.join(folder, ".git"))


def read_head(repository: Repository) -> Head:
    logged = 0
    with suppress(OSError):
        logged = os.stat(os.path.join(repository.git_folder, "logs", "HEAD")).st_size
    head = read_text(os.path.join(repository.git_folder, "HEAD")).strip()
    if not head.startswith("ref: refs/"):
        return Head("", object_id(head), logged)
    ref = head.removeprefix("ref: ")
    commit = read_text(os.path.join(repository.common_folder, ref)).strip()
    if not commit:
        packed = read_text(os.path.join(repository.common_folder, "packed-refs"))
        end = packed.find(f" {ref}\n")
        commit = packed[packed.rfind("\n", 0, end) + 1 : end] if end > 0 else ""
    return Head(ref.removeprefix("refs/heads/"), object_id(commit), logged)


def reflog_between(repository: Repository, old: Head, new: Head) -> list[tuple[str, str]] | None:
    """Each commit that HEAD went to, with git's message, oldest first. None if the log was rewritten."""
    log = os.fsencode(read_text(os.path.join(repository.git_folder, "logs", "HEAD")))
    entries = re.findall(r"^(\w+) (\w+) [^\t\n]*\t?(.*)$", os.fsdecode(log[old.logged : new.logged]), re.M)
    if not entries or entries[-1][1] != new.commit or entries[0][0] != (old.commit or "0" * len(new.commit)):
        return None
    return [(object_id(commit), message) for _, commit, message in entries]


def stashes(folder: str) -> list[str]:
    """The commits of the stashes, oldest first."""
    repository = repository_at(folder)
    log = read_text(os.path.join(repository.common_folder, "logs", "refs", "stash")) if repository else ""
    return re.findall(r"(?m)^\w+ ([0-9a-f]{40,64}) ", log) if log else []


def fetched(repository: Repository) -> list[str]:
    """What the last fetch asked for, unless it asked this very repository."""
    text = read_text(os.path.join(repository.git_folder, "FETCH_HEAD"))
    return re.findall(r"(?m)^([0-9a-f]{40,64})\t(?!.*(?: of |\t)\.$)", text)


def reftable_stamp(repository: Repository) -> str:
    """Empty unless refs are kept in the binary format, which only git itself can read."""
    folders = (repository.git_folder, repository.common_folder)
    return "".join(read_text(os.path.join(folder, "reftable", "tables.list")) for folder in folders)


def object_id(text: str) -> str:
    return text if re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", text) else ""
