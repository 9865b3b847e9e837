"""A scratch copy of the workspace, which goes from state to state by their differences."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory

from hutch_ls.history.context import Context
from hutch_ls.model.entries import ABSENT, Entry, Kind, ancestors, child_of
from hutch_ls.worktree.read import stamp_of, status_of
from hutch_ls.worktree.rules.ignore import is_version_control
from hutch_ls.worktree.writing.replica import Replica, is_real_folder

_DEPENDENCIES = (
    *("node_modules", ".venv", "venv", "env", "vendor", "bower_components", "jspm_packages", ".yarn"),
    *(".pnpm-store", "site-packages", "__pypackages__", ".pixi", ".conda", ".bundle", "Pods", "deps"),
)
_MAX_BORROWED_BYTES = 100 << 20


@contextmanager
def scratch_copy(context: Context, tree: Mapping[str, Entry]) -> Iterator["Scratch"]:
    with TemporaryDirectory(prefix="hutch-bisect-", ignore_cleanup_errors=True) as parent:
        os.mkdir(folder := os.path.join(os.path.realpath(parent), os.path.basename(context.root)))
        yield Scratch(context, folder, tree)


class Scratch:
    def __init__(self, context: Context, folder: str, tree: Mapping[str, Entry]) -> None:
        self.folder = folder
        self.linked: set[str] = set()
        """The dependency folders that are links to the real ones."""
        self._context, self._tree = context, tree
        self._written: dict[str, tuple[Entry, bytes]] = {}

    def go_to(self, entries: Mapping[str, Entry]) -> None:
        """It also mends what the last run did to recorded files. What that run added stays, as a cache."""
        wanted = {path: e for path, e in {**self._tree, **entries}.items() if e.known and e != ABSENT}
        for path, (entry, stamp) in sorted(self._written.items(), reverse=True):
            if wanted.get(path) != entry or self._stamp(path) != stamp:
                self._remove(path)
                del self._written[path]
        missing = sorted(wanted.keys() - self._written.keys())
        with self._context.reading() as store:
            replica = Replica(self.folder, store.contents.pieces)
            for done, path in enumerate(missing):
                self._context.progress("Copy", done, len(missing))
                if not (wanted[path].kind is Kind.FOLDER and self._stamp(path) == b"folder"):
                    self._remove(path)
                    replica.create(path, wanted[path])
                self._written[path] = wanted[path], self._stamp(path)
            recorded = {*wanted, *entries}
            recorded.update(folder for path in list(recorded) for folder in ancestors(path))
            for path, entry in self._tree.items():
                if not entry.known and not is_version_control(path):
                    self._borrow(replica, path, recorded, path.rpartition("/")[2] in _DEPENDENCIES)

    def _borrow(self, replica: Replica, path: str, recorded: set[str], is_dependency: bool) -> None:
        """Dependencies are linked, and other unrecorded files copied. Build folders start empty."""
        real, status = os.path.join(self._context.root, path), status_of(self._context.root, path)
        if status is None:
            return
        with suppress(OSError):  # The command says so if it needs the thing.
            if path in recorded:
                for name in os.listdir(real) if is_dependency and is_real_folder(status) else ():
                    self._borrow(replica, child_of(path, name), recorded, is_dependency)
            elif not self._stamp(path):
                if os.path.isdir(real) and is_dependency:
                    os.symlink(real, replica.make_parents(path), target_is_directory=True)
                    self.linked.add(path)
                elif os.path.isfile(real) and os.path.getsize(real) <= _MAX_BORROWED_BYTES:
                    shutil.copy2(real, replica.make_parents(path))

    def _stamp(self, path: str) -> bytes:
        status = status_of(self.folder, path)
        return b"" if status is None else b"folder" if is_real_folder(status) else stamp_of(status)

    def _remove(self, path: str) -> None:
        if status := status_of(self.folder, path):
            (shutil.rmtree if is_real_folder(status) else os.unlink)(os.path.join(self.folder, path))
