"""What Hutch reads straight from git's files, so that it works the same with no git installed."""

import os
import re
import struct
from collections.abc import Iterator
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


def reftable_stamp(repository: Repository) -> str:
    """Empty unless refs are kept in the binary format, which only git itself can read."""
    folders = (repository.git_folder, repository.common_folder)
    return "".join(read_text(os.path.join(folder, "reftable", "tables.list")) for folder in folders)


def exclude_files(repository: Repository | None) -> list[str]:
    """The ignore files that apply besides `.gitignore`, weakest first."""
    shared = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
    configs = [os.path.join(shared, "config"), os.path.expanduser("~/.gitconfig")]
    local = []
    if repository:
        configs.append(os.path.join(repository.common_folder, "config"))
        local.append(os.path.join(repository.common_folder, "info", "exclude"))
    named = [value for config in configs for value in _config_values(config, "core", "excludesfile")]
    return [os.path.expanduser(named[-1]) if named else os.path.join(shared, "ignore"), *local]


def index_stamp(repository: Repository) -> str:
    with suppress(OSError, ValueError):
        status = os.stat(os.path.join(repository.git_folder, "index"))
        return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}"
    return ""


def tracked_paths(repository: Repository) -> Iterator[str]:
    """The files in git's index. A damaged index gives those that can be read."""
    formats = _config_values(os.path.join(repository.common_folder, "config"), "extensions", "objectformat")
    with suppress(OSError, ValueError, IndexError, struct.error):
        for name in os.listdir(repository.git_folder):
            file = os.path.join(repository.git_folder, name)
            if (name == "index" or name.startswith("sharedindex.")) and os.path.isfile(file):
                with open(file, "rb") as stream:
                    yield from _index_paths(stream.read(), 32 if "sha256" in formats else 20)


def _index_paths(data: bytes, id_size: int) -> Iterator[str]:
    _, version, count = struct.unpack_from(">4sII", data)
    at, path = 12, b""
    for _ in range(count):
        start = at
        at += 42 + id_size
        if data[at - 2] & 0x40:  # Extended flags follow.
            at += 2
        kept = b""
        if version == 4:  # Each path drops some bytes of the one before and adds its own.
            dropped = data[at] & 0x7F
            while data[at] & 0x80 and dropped <= len(path):
                at += 1
                dropped = ((dropped + 1) << 7) | (data[at] & 0x7F)
            at += 1
            kept = path[: len(path) - dropped]
        end = data.index(0, at)
        path = kept + data[at:end]
        at = end + 1 if version == 4 else start + (end - start + 8) // 8 * 8
        if data[start + 26] >> 4 in (0b1000, 0b1010):  # A file or a link, not a submodule.
            yield os.fsdecode(path)


def _config_values(file: str, section: str, key: str, depth: int = 0) -> list[str]:
    values = []
    current = ""
    for line in read_text(file).splitlines():
        if header := re.match(r"\s*\[([^\]]*)\]", line):
            current, line = header[1].strip().lower(), line[header.end() :]
        if setting := re.match(r'\s*([\w-]+)\s*=\s*(?:"([^"]*)"|([^#;]*))', line):
            name, value = (current, setting[1].lower()), setting[2] or (setting[3] or "").strip()
            if name == (section, key):
                values.append(value)
            elif name == ("include", "path") and depth < 2:
                included = os.path.join(os.path.dirname(file), os.path.expanduser(value))
                values += _config_values(included, section, key, depth + 1)
    return values


def object_id(text: str) -> str:
    return text if re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", text) else ""
