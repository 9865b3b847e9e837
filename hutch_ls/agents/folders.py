"""Which of a session's folders a path belongs to, and when it lies in another worktree instead.

This only picks a folder to report to. Finding that folder's workspace is the engine's work, too slow here.
"""

import os


def known_folder(path: str, known: list[str]) -> str | None:
    """The folder of `known` that covers the path: no other worktree lies between the two."""
    top = _top_level(path)
    for folder in sorted(known, key=len, reverse=True):
        if top and top == _top_level(folder):
            return folder
        if _is_within(path, folder) and not (top and _is_within(top, folder) and _is_linked(top)):
            return folder
    return None


def folder_for_cwd(cwd: str, known: list[str]) -> str | None:
    """None if the agent has only stepped out to a folder that is no project, such as /tmp."""
    return known_folder(cwd, known) or _top_level(cwd) or None


def folder_for_path(path: str, known: list[str]) -> str | None:
    """None if it lies neither in a known folder nor in a worktree of the same repository."""
    if folder := known_folder(path, known):
        return folder
    top = _top_level(path)
    siblings = {_common_folder(other) for other in map(_top_level, known) if other}
    return top if top and _common_folder(top) in siblings else None


def _top_level(path: str) -> str:
    # An empty `.git`, such as Codex's sandbox leaves behind, is no repository.
    while not os.path.isfile(os.path.join(_git_folder(path), "HEAD")):
        if os.path.dirname(path) == path:
            return ""
        path = os.path.dirname(path)
    return "" if path == os.path.realpath(os.path.expanduser("~")) else path


def _is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def _is_linked(top: str) -> bool:
    return bool(_first_line(os.path.join(_git_folder(top), "commondir")))


def _git_folder(top: str) -> str:
    pointer = _first_line(os.path.join(top, ".git"))
    return os.path.join(top, pointer.removeprefix("gitdir:").strip() or ".git")


def _common_folder(top: str) -> str:
    folder = _git_folder(top)
    return os.path.realpath(os.path.join(folder, _first_line(os.path.join(folder, "commondir"))))


def _first_line(file: str) -> str:
    if not os.path.isfile(file):
        return ""
    try:
        with open(file, "rb") as stream:
            return os.fsdecode(stream.readline(4096).replace(b"\0", b"")).strip()
    except OSError:
        return ""
