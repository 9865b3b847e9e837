"""Which folder each store belongs to. Nothing in a workspace marks it, and a store never moves.

A store's *home* is a small file beside its database, with the root's path and identity. Pointers lead from
a path or an identity to a store. They are only hints and are written first, so replacing the home is the
one step that moves a history. A store with no home, as in format 1, belongs to the path that names it.
"""

import json
import os
import stat
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice
from typing import NamedTuple

from hutch_ls import places
from hutch_ls.worktree import system

_HOME = "home.json"
_SEARCHED_FOLDERS = 300


class Home(NamedTuple):
    root: str
    identity: str
    """Empty once the history has been taken from that folder."""
    above: list[str]
    """The identities of the folders around the root, on its file system."""
    max_age_days: float
    """The workspace's own setting, for when it cannot be asked."""


def identity_of(folder: str) -> str:
    """What a move keeps, and neither a copy nor a reused inode has. Empty if there is no such folder.

    It leaves out the device, whose number can change with each mount.
    """
    with suppress(OSError):
        if stat.S_ISDIR((status := os.lstat(folder)).st_mode):
            born = 0 if sys.platform == "win32" else system.birth_ns(folder, status)  # Programs set it there.
            return f"{system.identity(folder, status)}:{born}"
    return ""


def identities_above(root: str) -> list[str]:
    device = os.stat(root).st_dev
    return [identity_of(up) for up in upward_from(os.path.dirname(root)) if os.stat(up).st_dev == device]


def has_store(root: str) -> bool:
    """Whether a history is this folder's, or was left at its path. It opens no store."""
    if store_of(root):
        return True
    store = store_left_at(root)
    return store is not None and not moved_to(store)


def store_of(root: str) -> str | None:
    """The store that is surely this folder's, wherever the folder was before."""
    identity = identity_of(root)
    for store in _candidates(identity, root) if identity else ():
        home = read_home(store)
        if home is None:
            if store == places.store_folder(root):
                return store
        elif home.identity == identity and (home.root == root or _is_same_folder(home, root)):
            return store
    return None


def store_left_at(root: str) -> str | None:
    """The store that was last used at this path, whatever is there now."""
    for store in _candidates(root):
        home = read_home(store)
        if (home.root == root and home.identity) if home else store == places.store_folder(root):
            return store
    return None


def followed(root: str) -> str | None:
    """Where the workspace that was at this path is now, if it has moved and can be found."""
    store = store_left_at(root) or next(_candidates(root), None)
    home = store and read_home(store)
    if not (store and home):
        return None
    found = home.root if home.identity and identity_of(home.root) == home.identity else moved_to(store)
    return None if found == root else found


def moved_to(store: str) -> str | None:
    """No system says where a folder went, so this looks around its old place and the current folder."""
    home = read_home(store)
    if home is None or not _is_unique(home.identity) or identity_of(home.root) == home.identity:
        return None
    inode = int(home.identity.partition(":")[0])
    nearby = islice(_folders_near(home.root, inode), _SEARCHED_FOLDERS)
    with suppress(OSError):
        if found := next((up for up in upward_from(os.getcwd()) if identity_of(up) == home.identity), None):
            return found
    return next((folder for folder in nearby if folder and identity_of(folder) == home.identity), None)


def unused_store(root: str) -> str:
    first = places.store_folder(root)
    names = (f"{first}-{number}" if number > 1 else first for number in count(1))
    return next(name for name in names if not has_database(name))


def all_stores() -> list[str]:
    with suppress(FileNotFoundError):
        stores = (os.path.join(places.stores_folder(), name) for name in os.listdir(places.stores_folder()))
        return sorted(filter(has_database, stores))
    return []


def has_database(store: str) -> bool:
    return os.path.exists(os.path.join(store, places.DATABASE))


def read_home(store: str) -> Home | None:
    with suppress(OSError, ValueError, TypeError), open(os.path.join(store, _HOME), "rb") as stream:
        match json.load(stream):
            case {"root": str(root), "identity": str(mark), "above": list(above), "max_age_days": days}:
                return Home(root, mark, above, float(days))
    return None


def home_stamp(store: str) -> tuple[int, int] | None:
    """Changes whenever the home does."""
    with suppress(OSError):
        status = os.stat(os.path.join(store, _HOME))
        return status.st_ino, status.st_mtime_ns
    return None


def write_home(store: str, home: Home) -> None:
    """The caller holds the store's lock."""
    for key in (home.root, home.identity) if home.identity else ():
        if _pointed_at(key) != store:
            _replace(_pointer(key), os.path.basename(store))
    _replace(os.path.join(store, _HOME), json.dumps(home._asdict()))


def remove_pointers(store: str, home: Home) -> None:
    for key in (home.root, home.identity):
        if _pointed_at(key) == store:
            os.unlink(_pointer(key))


def upward_from(folder: str) -> Iterator[str]:
    """The folder, then each that holds it."""
    yield folder
    while folder != (folder := os.path.dirname(folder)):
        yield folder


def _candidates(*keys: str) -> Iterator[str]:
    """The last key is a path."""
    for key in keys:
        if (store := _pointed_at(key)) and has_database(store):
            yield store
    if places.has_store(keys[-1]):
        yield places.store_folder(keys[-1])


def _is_same_folder(home: Home, root: str) -> bool:
    """Moved, or mounted twice. A snapshot of a whole file system has the identity too, but is a copy."""
    if not _is_unique(home.identity):
        return False
    return identity_of(home.root) != home.identity or os.path.samefile(home.root, root)


def _is_unique(identity: str) -> bool:
    """Some file systems give only an inode number, which the next folder may get too."""
    return bool(identity.partition(":")[2].strip("0:"))


def _folders_near(root: str, inode: int) -> Iterator[str | None]:
    """One answer for each folder that is listed, nearest first: its subfolder with that inode, if any."""
    depth, start = next(
        ((depth, up) for depth, up in enumerate(upward_from(root)) if depth and os.path.isdir(up)), (0, root)
    )
    waiting = deque([(start, depth + 1), (os.path.dirname(start), 1)])
    while waiting:
        folder, depth = waiting.popleft()
        with suppress(OSError), os.scandir(folder) as entries:
            inside = [entry for entry in entries if entry.is_dir(follow_symlinks=False)]
            yield next((entry.path for entry in inside if entry.inode() == inode), None)
            waiting += [(entry.path, depth - 1) for entry in inside if depth]


def _pointer(key: str) -> str:
    return os.path.join(places.data_folder(), "pointers", places.workspace_key(key))


def _pointed_at(key: str) -> str | None:
    with suppress(OSError, ValueError), open(_pointer(key), "rb") as stream:
        name = stream.read().decode()
        return os.path.join(places.stores_folder(), name) if name.replace("-", "").isalnum() else None
    return None


def _replace(file: str, text: str) -> None:
    folder, draft = os.path.dirname(file), file + ".new"
    places.make_private_folder(folder)
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as stream:
        stream.write(text.encode())
        stream.flush()
        system.sync_file(stream.fileno())
    os.replace(draft, file)
    system.sync_folder(folder)
    system.sync_folder(os.path.dirname(folder))
