"""Which of a session's folders a path belongs to, and when it lies in another worktree instead.

This only picks a folder to report to. Finding that folder's workspace is the engine's work, too slow here.
"""

import os

from hutch_ls.agents.event import ACTION_BEGIN, ACTION_END, TURN_BEGIN, Event
from hutch_ls.agents.memory import Memory
from hutch_ls.agents.paths import is_path


class Whereabouts:
    """All that routing needs to know of the disk."""

    def __init__(self, event: Event, memory: Memory) -> None:
        self.of_turn = _still_there(memory.all("folder") + memory.all("joined")) or event.folders
        self.visited = _still_there(memory.all("visited"))
        self.of_prompt = event.folders
        self.of_call: dict[str, list[str]] = {}
        """With the paths that the call names in each."""
        if event.kind in (ACTION_BEGIN, ACTION_END):
            self.of_call = _paths_by_folder(event, self.of_turn)
        elif event.kind == TURN_BEGIN and len(event.folders) == 1:
            # A shell's `cd` lasts into the next turn, and must not move the session's history.
            self.of_prompt = [_known_folder(event.folders[0], self.of_turn) or event.folders[0]]


def _still_there(folders: list[str]) -> list[str]:
    """An agent may remove a worktree that it has used."""
    return [folder for folder in dict.fromkeys(folders) if os.path.isdir(folder)]


def _paths_by_folder(event: Event, known: list[str]) -> dict[str, list[str]]:
    current = _folder_for_cwd(event.folders[0], known) or known[0]
    known = list(dict.fromkeys([*known, current]))
    if not event.paths:
        runs_in = is_path(event.workdir) and _folder_for_path(os.path.realpath(event.workdir), known)
        return {folder: [] for folder in [runs_in or current, *known]}
    found: dict[str, list[str]] = {}
    for path in event.paths:
        folder = _folder_for_path(os.path.realpath(os.path.dirname(path)), known) or current
        found.setdefault(folder, []).append(path)
    return found


def _known_folder(path: str, known: list[str]) -> str | None:
    """The folder of `known` that covers the path: no other worktree lies between the two."""
    top = _top_level(path)
    for folder in sorted(known, key=len, reverse=True):
        if top and top == _top_level(folder):
            return folder
        if _is_within(path, folder) and not (top and _is_within(top, folder) and _is_linked(top)):
            return folder
    return None


def _folder_for_cwd(cwd: str, known: list[str]) -> str | None:
    """None if the agent has only stepped out to a folder that is no project, such as /tmp."""
    return _known_folder(cwd, known) or _top_level(cwd) or None


def _folder_for_path(path: str, known: list[str]) -> str | None:
    """None if it lies neither in a known folder nor in a worktree of the same repository."""
    if folder := _known_folder(path, known):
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
