"""What every operation starts from: the root, settings, editors, the lock and the store's connections."""

import errno
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

from hutch_ls import places
from hutch_ls.history.limits import MAX_PATH_CHARACTERS
from hutch_ls.model.editors import Editors
from hutch_ls.model.errors import HutchError
from hutch_ls.settings import Settings, load_settings
from hutch_ls.store.pool import Pool
from hutch_ls.store.store import Store
from hutch_ls.worktree.ignore import is_version_control
from hutch_ls.worktree.lock import file_lock
from hutch_ls.worktree.root import relative_path
from hutch_ls.worktree.watch import watcher_for

LOCK_SECONDS = 120
_LOCK = "lock"


class Context:
    def __init__(
        self,
        root: str,
        editors: Editors,
        overrides: Mapping[str, object],
        progress: Callable[[str, int, int], None] | None,
        watch: bool,
    ) -> None:
        self.root = root
        self.editors = editors
        self.progress = progress or (lambda label, done, total: None)
        self.folder = places.store_folder(root)
        self.file = os.path.join(self.folder, places.DATABASE)
        self.watcher = watcher_for(root) if watch else None
        self.remembered: dict[object, tuple[int, Any]] = {}
        self._overrides = dict(overrides)
        self._readers = Pool(self.folder)
        # A write empties every other connection's cache, so a long-lived process writes through one alone.
        self._writers = Pool(self.folder) if watch else self._readers

    def settings(self) -> Settings:
        return load_settings(self.root, self._overrides)

    def configure(self, overrides: Mapping[str, object]) -> None:
        load_settings(self.root, overrides)
        self._overrides = dict(overrides)

    def locate(self, path: str) -> str | None:
        """The path relative to the root; None if it lies outside."""
        try:
            if b"\0" not in os.fsencode(path) and len(path) <= MAX_PATH_CHARACTERS:
                return relative_path(self.root, path)
        except UnicodeError:
            pass
        raise HutchError("usage", f"{path[:80]!r} cannot be a path.", "Name a file in the workspace.")

    def relative(self, path: str) -> str:
        found = self.locate(path)
        if found is None:
            raise HutchError(
                "outside-root", f"{path} is outside {self.root}.", "Name a path in the workspace."
            )
        if is_version_control(found):
            message = f"{path} belongs to version control, which Hutch leaves alone."
            raise HutchError("outside-root", message, "Name a path in the workspace.")
        return found

    def relative_paths(self, paths: Iterable[str]) -> tuple[str, ...]:
        return tuple(map(self.relative, [paths] if isinstance(paths, str) else paths))

    @property
    def is_watched(self) -> bool:
        return self.watcher is not None and self.watcher.active

    @property
    def has_store(self) -> bool:
        """A store that cannot be reached is an error, and does not pass for an empty history."""
        with os_errors_translated(), suppress(FileNotFoundError, NotADirectoryError):
            os.stat(self.file)
            return True
        return False

    def require_store(self) -> None:
        if not self.has_store:
            hint = "History begins with the first turn, `hutch save NAME` or `hutch init`."
            raise HutchError("no-history", f"Hutch has no history of {self.root}.", hint)

    @contextmanager
    def reading(self) -> Iterator[Store]:
        """One consistent view, which waits for a writer only if the store has first to be migrated."""
        self.require_store()
        with os_errors_translated(), self._readers.lend(self.locked) as store:
            store.database.begin_reading()
            yield store

    @contextmanager
    def connected(self) -> Iterator[Store]:
        """For the holder of the lock. Whatever is not committed within the block is rolled back."""
        self.require_store()
        with os_errors_translated(), self._writers.lend(nullcontext) as store:
            yield store

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Excludes other threads and processes. The system releases it if the holder dies."""
        with os_errors_translated(), store_lock(self.folder, LOCK_SECONDS):
            yield

    @contextmanager
    def locked_if_free(self) -> Iterator[bool]:
        with os_errors_translated(), file_lock(os.path.join(self.folder, _LOCK), 0) as is_held:
            yield is_held

    def disconnect(self) -> None:
        self._readers.close_idle()
        self._writers.close_idle()

    def close(self) -> None:
        self.disconnect()
        if self.watcher:
            self.watcher.close()


@contextmanager
def store_lock(folder: str, seconds: float) -> Iterator[None]:
    places.make_private_folder(folder)
    with file_lock(os.path.join(folder, _LOCK), seconds) as is_held:
        if not is_held:
            message = f"Another Hutch process has held this workspace for {seconds:g} seconds."
            raise HutchError("busy", message, "Try again; if it is suspended, resume or end it.")
        yield


@contextmanager
def os_errors_translated() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise os_error(error) from error


def os_error(error: OSError, hint: str = "Then try again.") -> HutchError:
    where = f" at {error.filename}" if error.filename else ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return HutchError("disk-full", f"The disk is full{where}.", f"Free some space. {hint}")
    return HutchError(
        "io", f"{error.strerror or error}{where}.", f"Check the disk and its permissions. {hint}"
    )
