"""Carries out a journalled plan on disk.

A path is touched only while it still is what the plan saw, and a file is replaced by rename, so it is
wholly old or wholly new. A step that is already done is left alone: running again finishes the job.

Only a hard link is written in place, where the plan says so. A crash can leave it a mixture of its two
versions, which the next run tells from an edit and finishes.
"""

import errno
import hashlib
import os
import stat
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress

from hutch_ls.model.entries import ABSENT, Entry, Kind, Step, ancestors, child_of, parent_of
from hutch_ls.spelling import Spellings
from hutch_ls.worktree import system
from hutch_ls.worktree.read import Reading, stamp_of, status_of
from hutch_ls.worktree.rules.ignore import is_version_control
from hutch_ls.worktree.writing import disk
from hutch_ls.worktree.writing.attributes import has_attributes

# These stop the whole restore, for `recover` to finish. Any other error concerns one path.
_FATAL = (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.ENOMEM, errno.EMFILE, errno.ENFILE)
_OPEN = 0o700
_SECTOR = 512
_EDITED = "it was changed after the restore was planned"


class Writer:
    def __init__(
        self, root: str, tag: str, load: Callable[[bytes], Iterable[bytes]], in_place: Mapping[str, int]
    ) -> None:
        """`tag` names the temporary files: the same for each run of one plan, and unlike any other name."""
        self._root = root
        self._temporary = f".hutch-{tag}.tmp"
        self._load = load
        self._in_place = in_place
        self._left: dict[str, str] = {}
        self._sources: dict[str, str] = {}

    def write(self, steps: Sequence[Step], on_step: Callable[[int, int], None]) -> dict[str, str]:
        """Returns the reason for each path that was left as it is."""
        downward = sorted(steps, key=lambda step: step.path)
        upward = downward[::-1]
        folders = [step for step in downward if Kind.FOLDER in (step.before.kind, step.after.kind)]
        parents = {parent_of(step.path) for step in steps}
        self._for_folders(self._remove_temporary, parents)
        # Settled first, since replacing one name of a file would hide that it has gained another.
        self._in_place = {path: names for path, names in self._in_place.items() if self._names(path) <= names}
        self._sources = self._moves(steps)
        work = [
            *((self._open, step) for step in folders),
            *((self._move_back, step) for step in downward if step.path in self._sources),
            *((self._clear, step) for step in upward if _needs_clearing(step)),
            *((self._put, step) for step in downward if step.after != ABSENT),
            *((self._close, step) for step in reversed(folders)),
        ]
        for done, (phase, step) in enumerate(work):
            on_step(done, len(work))
            if step.path not in self._left or phase == self._close:
                self._attempt(phase, step)
        # A new file may have needed folders that are in no step, as under an ignored one.
        above = {parent_of(up) for step in steps if step.before == ABSENT for up in ancestors(step.path)}
        self._for_folders(self._sync, parents | above | {step.path for step in folders})
        on_step(len(work), len(work))
        return self._left

    def _attempt(self, phase: Callable[[Step], None], step: Step) -> None:
        try:
            if not _is_allowed(step.path):
                raise PermissionError(errno.EPERM, "Hutch never writes there")
            phase(step)
        except OSError as error:
            if error.errno in _FATAL:
                raise
            self._left.setdefault(step.path, f"it could not be written: {error.strerror}")

    def _for_folders(self, job: Callable[[str], None], folders: set[str]) -> None:
        for folder in sorted(folders):
            try:
                if (not folder or _is_allowed(folder)) and self._folder_mode(folder) is not None:
                    job(folder)
            except OSError as error:
                if error.errno in _FATAL:
                    raise

    def _remove_temporary(self, folder: str) -> None:
        if os.path.lexists(temporary := self._file(child_of(folder, self._temporary))):
            disk.remove_file(temporary)

    def _sync(self, folder: str) -> None:
        disk.sync_folder(self._file(folder))

    def _open(self, step: Step) -> None:
        """Make room to work in a folder whose mode is about to change anyway."""
        mode = self._folder_mode(step.path)
        if mode is not None and mode != mode | _OPEN and _is_planned(step, mode):
            disk.set_mode(self._file(step.path), mode | _OPEN)

    def _moves(self, steps: Sequence[Step]) -> dict[str, str]:
        """Where each file is now that is only to get another path, if a copy would lack something of it."""
        going, coming = defaultdict[Entry, list[str]](list), defaultdict[Entry, list[str]](list)
        for step in steps:
            if step.before.kind is Kind.FILE and step.after == ABSENT:
                going[step.before].append(step.path)
            elif step.after.kind is Kind.FILE and step.before == ABSENT:
                coming[step.after].append(step.path)
        pairs = (
            (paths[0], going[entry][0])
            for entry, paths in coming.items()
            if len(paths) == len(going[entry]) == 1
        )
        return {
            path: source
            for path, source in pairs
            if self._names(source) > 1 or has_attributes(self._file(source))
        }

    def _names(self, path: str) -> int:
        with suppress(OSError):
            return os.lstat(self._file(path)).st_nlink
        return 0

    def _move_back(self, step: Step) -> None:
        """The old name goes when paths are cleared. If this cannot be done, the file is written anew."""
        source = self._sources[step.path]
        try:
            if _is_allowed(source) and self._holds(source, step.after) and self._holds(step.path, ABSENT):
                self._make_parents(step.path)
                disk.add_name(self._file(source), self._file(step.path))
        except OSError as error:
            if error.errno in _FATAL:
                raise

    def _clear(self, step: Step) -> None:
        if self._holds(step.path, ABSENT) or self._holds(step.path, step.after):
            return
        if not self._holds(step.path, step.before):
            self._left[step.path] = _EDITED
        elif step.before.kind is Kind.FOLDER:
            disk.remove_folder(self._file(step.path))
        else:
            disk.remove_file(self._file(step.path))

    def _put(self, step: Step) -> None:
        expected = ABSENT if _needs_clearing(step) else step.before
        file = self._file(step.path)
        temporary = os.path.join(os.path.dirname(file), self._temporary)
        if (step.path in self._in_place and self._rewrite(step)) or self._holds(step.path, step.after):
            return
        if not self._holds(step.path, expected):
            listed = Spellings().name(*os.path.split(file))
            is_taken = listed != os.path.basename(file)
            self._left[step.path] = f"{listed} is in its place; rename that first" if is_taken else _EDITED
            return
        self._make_parents(step.path)
        if step.after.content is None:
            disk.create_folder(file, step.after.mode | _OPEN)
            return
        checked = status_of(self._root, step.path)
        like = checked or os.stat(os.path.dirname(file))
        try:
            if step.after.kind is Kind.LINK:
                disk.create_link(temporary, b"".join(self._load(step.after.content)), like)
            else:
                disk.create_file(temporary, self._load(step.after.content), step.after.mode, like, file)
            # Writing took time. The contents are checked again, and last of all the stat, which is quick.
            if self._holds(step.path, expected) and _same(checked, status_of(self._root, step.path)):
                disk.replace(temporary, file)
            else:
                self._left[step.path] = _EDITED
        finally:
            self._remove_temporary(parent_of(step.path))

    def _rewrite(self, step: Step) -> bool:
        """False, with nothing written, if the file has been edited or has gained a name since the plan."""
        file, status = self._file(step.path), status_of(self._root, step.path)
        modes = (step.before.mode, step.before.mode | stat.S_IWUSR, step.after.mode)
        if not (status and stat.S_ISREG(status.st_mode) and stat.S_IMODE(status.st_mode) in modes):
            return False
        largest = max(step.before.size, step.after.size)
        if status.st_nlink > self._in_place[step.path] or status.st_size > largest:
            return False
        old, new = (b"".join(self._load(side.content or b"")) for side in (step.before, step.after))
        found = b"".join(Reading(file, status))
        if not (_is_on_the_way(found, old, new) and _same(status, status_of(self._root, step.path))):
            return False
        # Also if it looks done: the process that wrote it may have died before its sync.
        disk.rewrite_file(file, new, step.after.mode)
        return True

    def _close(self, step: Step) -> None:
        wanted = step.after if step.after.kind is Kind.FOLDER else step.before
        mode = self._folder_mode(step.path)
        if mode is None or mode == wanted.mode:
            return
        if _is_planned(step, mode):
            disk.set_mode(self._file(step.path), wanted.mode)
        else:
            self._left.setdefault(step.path, _EDITED)

    def _make_parents(self, path: str) -> None:
        if self._folder_mode(parent_of(path)) is not None:
            return
        for folder in reversed(list(ancestors(path))):
            status = status_of(self._root, folder)
            if status is None:
                disk.create_folder(self._file(folder), 0o777)
            elif not stat.S_ISDIR(status.st_mode) or system.is_junction(status):
                raise NotADirectoryError(errno.ENOTDIR, f"{folder} is not a folder")

    def _holds(self, path: str, entry: Entry) -> bool:
        status = status_of(self._root, path)
        if status is None or entry == ABSENT:
            return status is None and entry == ABSENT
        if entry.kind is Kind.FOLDER:
            return stat.S_ISDIR(status.st_mode)
        if entry.kind is Kind.LINK:
            fits = stat.S_ISLNK(status.st_mode)
        else:
            fits = status.st_mode == stat.S_IFREG | entry.mode and status.st_size == entry.size
        if not fits:
            return False
        digest = hashlib.sha256()
        for piece in Reading(self._file(path), status):
            digest.update(piece)
        return digest.digest() == entry.content

    def _folder_mode(self, path: str) -> int | None:
        status = status_of(self._root, path)
        is_folder = status and stat.S_ISDIR(status.st_mode) and not system.is_junction(status)
        return stat.S_IMODE(status.st_mode) if status and is_folder else None

    def _file(self, path: str) -> str:
        return os.path.join(self._root, path)


def _is_allowed(path: str) -> bool:
    return {"", ".", ".."}.isdisjoint(path.split("/")) and not is_version_control(path)


def _is_planned(step: Step, mode: int) -> bool:
    """Whether a folder's mode can be the restore's own doing. A new folder's depends on the umask."""
    modes = [side.mode for side in (step.before, step.after) if side.kind is Kind.FOLDER]
    return step.before.kind is not Kind.FOLDER or any(mode in (each, each | _OPEN) for each in modes)


def _is_on_the_way(found: bytes, old: bytes, new: bytes) -> bool:
    """Whether writing `new` over `old` can leave this, when any sector may be missing from the disk."""
    size = len(found)
    if size not in (len(old), len(new)) and (size % _SECTOR or size < min(len(old), len(new))):
        return False
    sources = [side.ljust(size, b"\0")[:size] for side in (old, new, new + old[len(new) :])]
    return found in sources or all(
        any(found[at : at + _SECTOR] == source[at : at + _SECTOR] for source in sources)
        for at in range(0, size, _SECTOR)
    )


def _needs_clearing(step: Step) -> bool:
    """A rename can put a file over a file or a link, but cannot swap either with a folder."""
    swaps = (step.before.kind is Kind.FOLDER) != (step.after.kind is Kind.FOLDER)
    return step.before != ABSENT and (step.after == ABSENT or swaps)


def _same(one: os.stat_result | None, other: os.stat_result | None) -> bool:
    return (one and stamp_of(one)) == (other and stamp_of(other))
