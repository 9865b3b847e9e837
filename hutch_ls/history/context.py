"""What every operation starts from: the root, settings, editors, the lock and the store's connections."""

import errno
import os
import shlex
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress

from hutch_ls import places
from hutch_ls.history.belonging import inherited_store
from hutch_ls.history.limits import MAX_PATH_CHARACTERS
from hutch_ls.history.memo import Memo
from hutch_ls.model.editors import Editors
from hutch_ls.model.errors import HutchError
from hutch_ls.settings import Settings, load_settings
from hutch_ls.store.pool import Pool
from hutch_ls.store.store import Store
from hutch_ls.worktree import homes
from hutch_ls.worktree.lock import file_lock
from hutch_ls.worktree.root import history_around, relative_path
from hutch_ls.worktree.rules.ignore import is_version_control
from hutch_ls.worktree.watch import watcher_for
from hutch_ls.worktree.writing import disk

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
        self.root = self._opened_at = root
        self.editors = editors
        self.progress = progress or (lambda label, done, total: None)
        self.watcher = watcher_for(root) if watch else None
        self._watches = watch
        self._overrides = dict(overrides)
        self._finding = threading.RLock()
        self._holders = 0
        self._found: object = None
        self._identity = homes.identity_of(root)
        self._use(places.store_folder(root))
        self._find_store()

    @property
    def is_gone(self) -> bool:
        """The root has been removed, or its drive unplugged."""
        return not os.path.lexists(self.root)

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

    def lend_dirty_paths(self, conditions: object) -> set[str] | None:
        """The borrower may have given up waiting, so no capture here may begin or be under way."""
        with self._finding, os_errors_translated():
            return self.watcher.dirty_paths(conditions) if self.watcher and not self._holders else None

    @property
    def has_store(self) -> bool:
        """A store that cannot be reached is an error, and does not pass for an empty history."""
        self._find_store()
        with os_errors_translated(), suppress(FileNotFoundError, NotADirectoryError):
            os.stat(self.file)
            return True
        return False

    def require_store(self) -> None:
        if not self.has_store:
            hint = "History begins with the first turn, `hutch save NAME` or `hutch init`."
            hint = f"{self.history_nearby()} {hint}".strip()
            raise HutchError("no-history", f"Hutch has no history of {self.root}.", hint)

    def require_root(self) -> None:
        if self.is_gone:
            raise HutchError("no-folder", f"{self.root} is not a folder.", "Name the project's folder.")

    def history_nearby(self) -> str:
        """For a folder with no history: how to reach one that the person may have meant."""
        left = homes.store_left_at(self.root)
        if left and not homes.moved_to(left):
            return (
                "Another folder at this path had a history. If this is that project,"
                f" `hutch workspaces --attach {os.path.basename(left)}` brings it here."
            )
        if around := history_around(self.root):
            return f"Turns that began in {around} are kept there: `hutch -C {shlex.quote(around)} list`."
        return ""

    def settle(self, settings: Settings) -> None:
        """For the holder of the lock: note that the store is this folder's, wherever it goes next."""
        identity, home = homes.identity_of(self.root), homes.read_home(self.folder)
        # A folder that is mounted twice keeps its first path.
        stays = home and home.identity == identity and identity == homes.identity_of(home.root)
        if identity and not (home and stays and home.max_age_days == settings.max_age_days):
            above = homes.identities_above(self.root)
            homes.write_home(self.folder, homes.Home(self.root, identity, above, settings.max_age_days))

    def recreate_root(self, settings: Settings) -> None:
        """For the holder of the lock, before a restore writes."""
        if self.is_gone:
            for folder in reversed([up for up in homes.upward_from(self.root) if not os.path.lexists(up)]):
                disk.create_folder(folder, 0o777)
                disk.sync_folder(os.path.dirname(folder))
            self.settle(settings)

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
    def locked(self, creating: bool = False) -> Iterator[None]:
        """Excludes other threads and processes. The system releases it if the holder dies."""
        while True:
            self._find_store(creating)
            with os_errors_translated(), store_lock(folder := self.folder, LOCK_SECONDS):
                with self._finding:
                    self._find_store(creating)
                    if self.folder != folder:
                        continue  # The history changed hands during the wait.
                    self._holders += 1
                try:
                    yield
                    return
                finally:
                    with self._finding:
                        self._holders -= 1

    @contextmanager
    def locked_if_free(self) -> Iterator[bool]:
        with os_errors_translated(), file_lock(os.path.join(self.folder, _LOCK), 0) as is_held:
            yield is_held

    def disconnect(self) -> None:
        self._readers.close_idle()
        self._writers.close_idle()

    def close(self) -> None:
        self.disconnect()
        self._watches = False
        if self.watcher:
            self.watcher.close()

    def _find_store(self, creating: bool = False) -> None:
        """Anew for each operation, since the folder may have been moved, removed or replaced meanwhile."""
        with self._finding, os_errors_translated():
            if self._holders:
                return
            root = self._opened_at
            if not os.path.lexists(root):
                root = homes.followed(root) or root
            identity = homes.identity_of(root)
            facts = (root, identity, self.folder, stamp := homes.home_stamp(self.folder))
            if facts == self._found:
                return
            if (root, identity) != (self.root, self._identity):
                self.root, self._identity = root, identity
                if self.watcher:
                    self.watcher.close()
                self.watcher = watcher_for(root) if self._watches and identity else None
            own = homes.store_of(root)
            folder = own or inherited_store(root, creating) or homes.unused_store(root)
            self._found = facts if stamp and own == self.folder else None
            if folder != self.folder:
                self.disconnect()
                self._use(folder)
            if own and (home := homes.read_home(own)) and home.root != root:
                # Even a reader notes a move, so that the store does not pass for abandoned.
                with suppress(HutchError), self.locked_if_free() as is_free:
                    if is_free:
                        self.settle(self.settings())

    def _use(self, folder: str) -> None:
        self.folder, self.file = folder, os.path.join(folder, places.DATABASE)
        self.memo = Memo()
        self._readers = Pool(folder)
        # A write empties every other connection's cache, so a long-lived process writes through one alone.
        self._writers = Pool(folder) if self._watches else self._readers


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
