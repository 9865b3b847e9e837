"""Folders as values, `{path: (mode, bytes, link target or None)}`, and what a power cut leaves of them."""

import os
import shutil
import stat
from typing import NamedTuple

_BLOCK = 4096


class LinkTo(NamedTuple):
    """Stands for the bytes under each name of a file but its first."""

    path: str


def image_of(folder):
    """As `tests.support.tree`, but quick enough to take thousands."""
    return _with_links(_entries(folder))


def _entries(folder, above=""):
    for entry in os.scandir(folder):
        status = entry.stat(follow_symlinks=False)
        mode, path = status.st_mode, above + entry.name
        yield (
            path,
            (status.st_dev, status.st_ino),
            mode,
            None if stat.S_ISDIR(mode) else _content(entry.path, mode),
        )
        if stat.S_ISDIR(mode):
            yield from _entries(entry.path, path + "/")


def _with_links(entries):
    image, firsts = {}, {}
    for path, inode, mode, content in sorted(entries):
        first = firsts.setdefault(inode, path)
        image[path] = (mode, content if first == path or not stat.S_ISREG(mode) else LinkTo(first))
    return image


def lay(folder, image):
    """Make the folder hold just this."""
    for entry in os.scandir(folder):
        if os.path.ismount(entry):
            lay(entry, {})
        else:
            (shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.unlink)(entry)
    for path, (mode, content) in sorted(image.items()):
        file = os.path.join(folder, path)
        if stat.S_ISLNK(mode):
            os.symlink(content, file)
            continue
        if isinstance(content, LinkTo):
            os.link(os.path.join(folder, content.path), file)
            continue
        if stat.S_ISDIR(mode):
            os.makedirs(file, exist_ok=True)
        else:
            with open(file, "wb") as stream:
                stream.write(content)
        os.chmod(file, stat.S_IMODE(mode))


class Platter:
    """What is surely on the disk, by the least that POSIX promises.

    Syncing a file keeps its bytes and mode, but not its name. Syncing a folder keeps its mode and the names
    in it, but not what they lead to. All that exists at the start counts as synced.
    """

    def __init__(self, base):
        self._base = base
        self._pins = []
        self._now = {}
        """By inode: the mode, and the bytes, the link's target or `{name: inode}`."""
        self._synced = {}
        self._top = self._look(base)
        self._synced = dict(self._now)

    def close(self):
        for pin in self._pins:
            os.close(pin)

    def look(self):
        self._look(self._base)

    def sync(self, path):
        inode = os.stat(os.path.join(self._base, path)).st_ino
        self._synced[inode] = self._now[inode]

    def after_cut(self, keep):
        """`keep(path, synced, now)` gives the bytes or listing that an inode with unsynced changes keeps."""
        entries = []

        def visit(path, inode):
            (mode, synced), (new_mode, now) = self._synced[inode], self._now[inode]
            kept = now if (mode, synced) == (new_mode, now) else keep(path, synced, now)
            entries.append(
                (path, inode, new_mode if kept is now else mode, None if isinstance(kept, dict) else kept)
            )
            for name, child in kept.items() if isinstance(kept, dict) else ():
                visit(os.path.join(path, name), child)

        visit("", self._top)
        return _with_links(entries[1:])

    def _look(self, file):
        status = os.lstat(file)
        mode, inode = status.st_mode, status.st_ino
        if stat.S_ISDIR(mode):
            content, empty = {name: self._look(os.path.join(file, name)) for name in os.listdir(file)}, {}
        else:
            content = _content(file, mode)
            empty = content if stat.S_ISLNK(mode) else b""
        if inode not in self._now:
            self._pins.append(os.open(file, os.O_PATH | os.O_NOFOLLOW))  # So that its number is not reused.
            self._synced[inode] = (mode, empty)
        self._now[inode] = (mode, content)
        return inode


def scrambled(chance, synced, now):
    """Each unsynced block or name is kept or lost on its own."""
    if isinstance(now, dict):
        names = {name: chance.choice([synced, now]).get(name) for name in sorted(synced.keys() | now.keys())}
        return {name: inode for name, inode in names.items() if inode}
    size = len(chance.choice([synced, now]))
    blocks = (chance.choice([synced, now])[at : at + _BLOCK] for at in range(0, size, _BLOCK))
    return b"".join(block.ljust(_BLOCK, b"\0") for block in blocks)[:size]


def _content(file, mode):
    if stat.S_ISLNK(mode):
        return os.readlink(file)
    with open(file, "rb") as stream:
        return stream.read()
