"""The workspaces behind the client's folders and files."""

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from hutch_ls.link.listener import Listener
from hutch_ls.link.peers import Peers
from hutch_ls.link.registry import is_under
from hutch_ls.link.transport import available
from hutch_ls.link.worker import Worker
from hutch_ls.model.checkpoints import Failure
from hutch_ls.model.errors import HutchError
from hutch_ls.server.editor.client import Client
from hutch_ls.server.editor.documents import Documents
from hutch_ls.server.editor.missed import missed_turn
from hutch_ls.server.editor.news import News
from hutch_ls.server.editor.own_editor import AllEditors, Arrival, OwnEditor
from hutch_ls.server.editor.progress import Progress
from hutch_ls.server.rpc.uris import given_path, uri_of
from hutch_ls.spelling import real_path
from hutch_ls.worktree import homes
from hutch_ls.worktree.git.gitfiles import repository_at
from hutch_ls.worktree.homes import upward_from
from hutch_ls.worktree.root import find_root, history_around, is_forbidden_root

_T = TypeVar("_T")
_MAX_OPEN_ROOTS = 16


class Root:
    def __init__(self, editor: OwnEditor, listener: str, settings: Mapping[str, object]) -> None:
        self.path = editor.root
        self.editor = editor
        progress = Progress(editor.client)
        editors = AllEditors(editor, Peers(self.path, without=listener))
        self.worker = Worker(
            self.path, editors=editors, settings=settings, progress=progress.report, after_job=progress.end
        )
        self.workspace = self.worker.workspace

    @property
    def uri(self) -> str:
        return self.editor.uri(self.path)

    def submit(
        self, job: Callable[[], _T], dirty: dict[str, str] | None = None, is_event: bool = False
    ) -> Future[_T]:
        """The job sees the buffers as they are now."""
        documents = self.editor.documents
        arrival = Arrival(documents.all(), documents.restores, dirty, is_event)

        def run() -> _T:
            self.editor.arrival = arrival
            try:
                return job()
            finally:
                self.editor.arrival = None

        return self.worker.submit(run)


class Roots:
    def __init__(self, client: Client, documents: Documents) -> None:
        self.client = client
        self.documents = documents
        self.news = News(client, self.uri, self._failures_at, self._missed_at)
        self._folders: list[str] = []
        self._settings: Mapping[str, object] = {}
        self._open: dict[str, Root] = {}
        self._lock = threading.RLock()
        self._listener = Listener(self._worker_for, self._editor_at)

    def listen(self) -> None:
        if available():
            try:
                self._listener.start(self.client.name)
            except OSError as error:
                self.client.complain(f"Terminals and hooks cannot see this editor's buffers: {error}.")

    def change_folders(self, added: Sequence[str], removed: Sequence[str] = ()) -> None:
        """Takes paths as the client spells them."""
        before = self._folder_roots()
        self._folders = [
            folder for folder in dict.fromkeys([*self._folders, *added]) if folder not in removed
        ]
        with self._lock:
            for path in set(before) - set(self._folder_roots()):
                if root := self._open.pop(path, None):
                    root.worker.close(0)
        self.advertise()

    def advertise(self) -> None:
        with self._lock:  # Or one thread's older list could replace another's newer one.
            folders = [os.path.dirname(document.file) for document in self.documents.all()]
            folders += [*map(real_path, self._folders), *self._open]
            with suppress(OSError):  # A full disk; the earlier card stays.
                self._listener.advertise(
                    [root for root in self._folder_roots() if not is_forbidden_root(root)], folders
                )

    def configure(self, settings: Mapping[str, object]) -> None:
        with self._lock:
            self._settings = settings
            for path, root in list(self._open.items()):
                try:
                    root.workspace.configure(settings)
                except HutchError:
                    # Its own settings file is broken. Opened anew, it has these for when that is mended.
                    self._open.pop(path).worker.close(0)
        self.news.lenses_changed()

    def close(self) -> None:
        """Finishes the work already given."""
        self._listener.close()
        for root in list(self._open.values()):
            root.worker.close()

    def all(self) -> list[Root]:
        others = [path for path in list(self._open) if homes.has_store(path)]
        return [self.at(path) for path in dict.fromkeys(self._folder_roots() + others)]

    def named(self, workspace: str | None, paths: Sequence[str] = ()) -> Root:
        """The root that a message means."""
        if workspace is not None:
            place = given_path(workspace)
            is_file = os.path.isdir(os.path.dirname(place)) and self.documents.of_file(real_path(place))
            if os.path.isabs(place) and self._is_deleted_root(real := real_path(place)):
                return self.at(real)
            if not os.path.isabs(place) or not (
                os.path.exists(place) or is_file or self._folder_around(place)
            ):
                raise HutchError(
                    "no-folder", f"There is no workspace at {workspace:.200}.", "Give a folder's URI."
                )
            return self.at(self._root_around(place))
        roots = self._folder_roots()
        place = next((path for path in map(given_path, paths) if os.path.isabs(path)), "")
        # With one root, a stray path among an action's must not take the event elsewhere.
        if place and len(roots) != 1:
            return self.at(self._root_around(place))
        if len(roots) > 1:
            choices = tuple(map(self.uri, roots))
            raise HutchError(
                "ambiguous-workspace", "Several roots are open.", "Name one as `workspace`.", choices
            )
        if not roots and self._folders:
            raise HutchError(
                "no-folder", f"{self._folders[0]} is not a folder.", "Open the project's folder."
            )
        return self.at(roots[0] if roots else find_root("."))

    def any(self) -> Root:
        """For a command that concerns no workspace in particular."""
        return self.at(next(iter(self._folder_roots()), real_path(os.path.expanduser("~"))))

    def with_history_of(self, file: str) -> Root | None:
        path = self._root_around(file)
        return self.at(path) if path != file and homes.has_store(path) else None

    def at(self, path: str) -> Root:
        with self._lock:
            if path not in self._open:
                self._close_a_spare()
                self._open[path] = Root(self._editor_at(path), self._listener.card["name"], self._settings)
                self.advertise()
            return self._open[path]

    def uri(self, root: str) -> str:
        """Through the same links as the client's folder, so that the client knows its files again."""
        for folder in self._folders:
            for spelt in (Path(folder), *Path(folder).parents):
                if is_under(root, real := real_path(spelt)) and (root == real or spelt == Path(folder)):
                    return uri_of(os.path.normpath(os.path.join(spelt, os.path.relpath(root, real))))
        return uri_of(root)

    def _folder_roots(self) -> list[str]:
        """Found anew each time, as a new store or repository can move a root."""
        folders = (f for f in self._folders if os.path.isdir(f) or self._is_deleted_root(real_path(f)))
        return list(dict.fromkeys(map(find_root, folders)))

    @staticmethod
    def _is_deleted_root(folder: str) -> bool:
        return not os.path.lexists(folder) and homes.has_store(folder)

    def _folder_around(self, place: str) -> str | None:
        folders = [real_path(folder) for folder in self._folders if os.path.isdir(folder)]
        return max((each for each in folders if is_under(real_path(place), each)), key=len, default=None)

    def _root_around(self, place: str) -> str:
        real = real_path(place)
        root = find_root(next(filter(os.path.isdir, upward_from(real)), real))
        if homes.has_store(root):
            return root
        if repository_at(root):
            around = history_around(root)
            return around if around and around in self._folder_roots() else root
        folder = self._folder_around(place)
        return root if folder is None or is_forbidden_root(folder) else find_root(folder)

    def _close_a_spare(self) -> None:
        if len(self._open) >= _MAX_OPEN_ROOTS:
            needed = self._folder_roots()
            spare = [
                path for path, root in self._open.items() if path not in needed and root.worker.idle_since
            ]
            if spare:
                self._open.pop(spare[0]).worker.close(0)

    def _worker_for(self, root: str) -> Worker | None:
        return self.at(root).worker if root in self._folder_roots() else None

    def _editor_at(self, root: str) -> OwnEditor:
        return OwnEditor(self.client, self.documents, self.news, root, self.uri)

    def _missed_at(self, root: str) -> set[tuple[str, int]]:
        """Each file with unsaved text that a turn has changed on disk, with that turn."""
        missed = set()
        for document in self.documents.all():
            if document.is_unsaved and is_under(document.file, root) and os.path.isdir(root):
                path = os.path.relpath(document.file, root).replace(os.sep, "/")
                if turn := missed_turn(self.at(root).workspace, path, document):
                    missed.add((path, turn))
        return missed

    def _failures_at(self, root: str) -> list[Failure]:
        return self.at(root).workspace.recent_failures() if os.path.isdir(root) else []
