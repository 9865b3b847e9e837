"""Where Hutch keeps its own files. Hooks import this, so it stays light."""

import os
import sys

from hutch_ls.spelling import real_path

DATABASE = "history.db"
_real_folders: dict[str, str] = {}  # Importing `functools.cache` would add a tenth to every hook.


def data_folder() -> str:
    if home := os.environ.get("HUTCH_HOME"):
        return real_folder(home)
    if sys.platform == "linux":
        # The answer that platformdirs gives, without the 10 ms of importing it.
        shared = os.environ.get("XDG_DATA_HOME", "").strip() or os.path.expanduser("~/.local/share")
        return real_folder(os.path.join(shared, "hutch"))
    import platformdirs

    return real_folder(platformdirs.user_data_dir("hutch", appauthor=False))


def config_file() -> str:
    if os.environ.get("HUTCH_HOME"):
        return os.path.join(data_folder(), "config.toml")
    import platformdirs

    return os.path.join(platformdirs.user_config_dir("hutch", appauthor=False), "config.toml")


def stores_folder() -> str:
    return os.path.join(data_folder(), "stores")


def workspace_key(root: str) -> str:
    """A short name for a root, which must be a real path."""
    import hashlib  # Slow to import, and a hook that reaches a resident never needs it.

    return hashlib.sha256(os.fsencode(os.path.normcase(root))).hexdigest()[:16]


def store_folder(root: str) -> str:
    """Where the first history to begin at this path is kept. `worktree/homes.py` says whose it is now."""
    return os.path.join(stores_folder(), workspace_key(root))


def has_store(root: str) -> bool:
    """Whether a history has begun at this path."""
    return os.path.exists(os.path.join(store_folder(root), DATABASE))


def make_private_folder(folder: str) -> None:
    """Create a folder, and its missing parents, for this user alone."""
    if not os.path.isdir(folder):
        if (parent := os.path.dirname(folder)) != folder and parent:
            make_private_folder(parent)
        os.makedirs(folder, mode=0o700, exist_ok=True)


def real_folder(folder: str) -> str:
    """For the few that every checkpoint asks about, and that do not move while a process runs."""
    folder = os.path.expanduser(folder)
    if not os.path.isabs(folder):
        return real_path(folder)
    if folder not in _real_folders:
        _real_folders[folder] = real_path(folder)
    return _real_folders[folder]
