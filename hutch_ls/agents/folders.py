"""Which of a session's folders a path belongs to, and when it lies in another repository instead.

This only picks a folder to report to. Finding that folder's workspace is the engine's work, too slow here.
"""

import os

from hutch_ls.agents.event import ACTION_BEGIN, ACTION_END, TURN_BEGIN, Event
from hutch_ls.agents.memory import Memory
from hutch_ls.agents.paths import is_path
from hutch_ls.spelling import real_path


class Whereabouts:
    """All that routing needs to know of the disk.

    An agent may delete or rename a folder in which its turn has worked. The ends of that turn and its
    calls still go there, and the engine finds the workspace. No new call goes to a worktree that is gone.
    """

    def __init__(self, event: Event, memory: Memory) -> None:
        homes = memory.all("folder")
        remembered = {*homes, *memory.all("joined"), *memory.all("visited"), *memory.all("busy")}
        remembered.update(folder for *_, folders in memory.open_calls().values() for folder in folders)
        self._present = set(filter(os.path.isdir, remembered))
        self.of_turn = list(dict.fromkeys(homes + memory.all("joined"))) or event.folders
        self.of_prompt = event.folders
        self.tops: list[str] = []
        """The repositories that hold those."""
        self.of_call: dict[str, list[str]] = {}
        """With the paths that the call names in each."""
        if event.kind in (ACTION_BEGIN, ACTION_END):
            standing = homes if all(map(os.path.isdir, memory.all("top"))) else []
            known = list(dict.fromkeys(standing + self.present(self.of_turn)))
            self.of_call = _paths_by_folder(event, known, self.of_turn[0])
        elif event.kind == TURN_BEGIN:
            if len(event.folders) == 1:
                # A shell's `cd` lasts into the next turn, and must not move the session's history.
                cwd = event.folders[0]
                self.of_prompt = [_known_folder(cwd, self.present(self.of_turn)) or cwd]
            self.tops = list(filter(None, map(_top_level, self.of_prompt)))

    def present(self, remembered: list[str]) -> list[str]:
        return [folder for folder in dict.fromkeys(remembered) if folder in self._present]


def _paths_by_folder(event: Event, known: list[str], last_resort: str) -> dict[str, list[str]]:
    current = _folder_for(event.folders[0], known) or [*known, last_resort][0]
    known = list(dict.fromkeys([*known, current]))
    if not event.paths:
        runs_in = is_path(event.workdir) and _folder_for(real_path(event.workdir), known)
        return {folder: [] for folder in [runs_in or current, *known]}
    found: dict[str, list[str]] = {}
    for path in event.paths:
        folder = _folder_for(real_path(os.path.dirname(path)), known) or current
        found.setdefault(folder, []).append(path)
    return found


def _folder_for(path: str, known: list[str]) -> str | None:
    """None for a place that is no project, such as /tmp."""
    return _known_folder(path, known) or _top_level(path) or None


def _known_folder(path: str, known: list[str]) -> str | None:
    """The folder of `known` that covers the path: no other worktree lies between the two."""
    top = _top_level(path)
    for folder in sorted(known, key=len, reverse=True):
        if top and top == _top_level(folder):
            return folder
        if _is_within(path, folder) and not (top and _is_within(top, folder) and _is_linked(top)):
            return folder
    return None


def _top_level(path: str) -> str:
    # An empty `.git`, such as Codex's sandbox leaves behind, is no repository.
    while not os.path.isfile(os.path.join(_git_folder(path), "HEAD")):
        if os.path.dirname(path) == path:
            return ""
        path = os.path.dirname(path)
    return "" if path == real_path(os.path.expanduser("~")) else path


def _is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def _is_linked(top: str) -> bool:
    return bool(_first_line(os.path.join(_git_folder(top), "commondir")))


def _git_folder(top: str) -> str:
    pointer = _first_line(os.path.join(top, ".git"))
    return os.path.join(top, pointer.removeprefix("gitdir:").strip() or ".git")


def _first_line(file: str) -> str:
    if not os.path.isfile(file):
        return ""
    try:
        with open(file, "rb") as stream:
            return os.fsdecode(stream.readline(4096).replace(b"\0", b"")).strip()
    except OSError:
        return ""
