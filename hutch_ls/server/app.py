"""The server's life: start-up, the table of messages, settings, and the end."""

import gc
import os
import signal
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, BinaryIO
from weakref import WeakSet

from lsprotocol import types

from hutch_ls import places
from hutch_ls.agents.contact import note_contact
from hutch_ls.model.errors import HutchError
from hutch_ls.present.words import brief
from hutch_ls.server.editor.client import Client
from hutch_ls.server.editor.documents import Documents, save_unsynced
from hutch_ls.server.editor.previews import remove_previews
from hutch_ls.server.features import offers, views
from hutch_ls.server.features.commands import COMMANDS, execute
from hutch_ls.server.features.turn_events import EVENTS, handle_event
from hutch_ls.server.roots import Root, Roots
from hutch_ls.server.rpc.connection import Connection
from hutch_ls.server.rpc.streams import Outbox, read_frames
from hutch_ls.server.rpc.uris import path_of
from hutch_ls.settings import DEFAULTS, load_settings
from hutch_ls.spelling import real_path
from hutch_ls.worktree.homes import upward_from

_CAPABILITIES = types.ServerCapabilities(
    position_encoding=types.PositionEncodingKind.Utf16,
    # Neovim's incremental changes drift from its buffer, as at a missing final newline.
    text_document_sync=types.TextDocumentSyncOptions(
        open_close=True, change=types.TextDocumentSyncKind.Full, save=True
    ),
    code_lens_provider=types.CodeLensOptions(resolve_provider=False),
    code_action_provider=True,
    hover_provider=True,
    execute_command_provider=types.ExecuteCommandOptions(commands=list(COMMANDS)),
    workspace=types.WorkspaceOptions(
        workspace_folders=types.WorkspaceFoldersServerCapabilities(supported=True, change_notifications=True)
    ),
)


def serve(incoming: BinaryIO, outgoing: BinaryIO) -> int:
    """Returns the exit status."""
    outbox = Outbox(outgoing)
    server = Server(Connection(outbox))
    # Otherwise collections walk all of lsprotocol's types and a snapshot's paths, and stall a lens request.
    gc.freeze()
    gc.set_threshold(50_000)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with suppress(KeyboardInterrupt, SystemExit, OSError):
        for frame in read_frames(incoming):
            server.connection.receive(frame)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    server.connection.protocol.stop_asking()
    server.roots.close()
    remove_previews()
    outbox.close()
    return 0 if server.is_shut_down else 1


class Server:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.client = Client(connection)
        self.documents = Documents()
        self.roots = Roots(self.client, self.documents)
        self.is_initialized = self.is_shut_down = False
        self._told_of_saves: WeakSet[Root] = WeakSet()
        connection.admit = self._admit
        connection.on_error = self._complain
        looks = views.Views(self.roots)
        handlers: dict[str, Any] = {
            types.INITIALIZE: self._initialize,
            types.SHUTDOWN: self._shut_down,
            types.EXIT: lambda _: sys.exit(),
            types.WORKSPACE_DID_CHANGE_CONFIGURATION: self._change_configuration,
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: self._change_folders,
            types.WORKSPACE_EXECUTE_COMMAND: partial(execute, self.roots),
            types.TEXT_DOCUMENT_DID_OPEN: self._open,
            types.TEXT_DOCUMENT_DID_CHANGE: self.documents.change,
            types.TEXT_DOCUMENT_DID_SAVE: self._save,
            types.TEXT_DOCUMENT_DID_CLOSE: self._close,
            types.TEXT_DOCUMENT_CODE_LENS: partial(looks.feature, offers.code_lenses, []),
            types.TEXT_DOCUMENT_CODE_ACTION: partial(looks.feature, offers.code_actions, []),
            types.TEXT_DOCUMENT_HOVER: partial(looks.feature, views.hover, None),
            **{event: partial(handle_event, self.roots, event) for event in EVENTS},
            **{method: partial(looks.request, method) for method in views.REQUESTS},
        }
        for method, handler in handlers.items():
            connection.on(method, handler)

    def _admit(self, method: str) -> None:
        if method == types.EXIT:
            return
        if self.is_shut_down:
            raise HutchError("bad-request", "The server has shut down.", "Start it again.")
        if self.is_initialized and method == types.INITIALIZE:
            raise HutchError("bad-request", "The server is already initialized.", "Send `initialize` once.")
        if not self.is_initialized and method != types.INITIALIZE:
            raise HutchError("not-initialized", "The server is not initialized.", "Send `initialize` first.")

    def _complain(self, error: HutchError) -> None:
        if self.is_initialized and not self.is_shut_down:
            self.client.complain_of(error)

    def _initialize(self, params: types.InitializeParams) -> types.InitializeResult:
        options = (
            dict(params.initialization_options) if isinstance(params.initialization_options, dict) else {}
        )
        self.client.has_plugin = options.pop("plugin", False) is True
        self.client.capabilities = params.capabilities
        if params.client_info and params.client_info.name.strip():
            self.client.name = brief(params.client_info.name)
            note_contact(self.client.name)
        uris = [folder.uri for folder in params.workspace_folders or []] or [params.root_uri or ""]
        folders = [path for uri in uris if (path := path_of(uri))]
        self._configure(options.get("hutch", options))
        self.roots.listen()
        self.roots.change_folders(folders or ([params.root_path] if params.root_path else []))
        self.is_initialized = True
        return types.InitializeResult(_CAPABILITIES, self.connection.protocol.server_info)

    def _shut_down(self, _: object) -> Future[None]:
        """Answered once the events already received are recorded, which may take answers from the client."""
        self.is_shut_down = True
        return ThreadPoolExecutor(1).submit(self.roots.close)

    def _change_configuration(self, params: types.DidChangeConfigurationParams) -> None:
        given = params.settings if isinstance(params.settings, dict) else {}
        known = {name.replace("_", "") for name in DEFAULTS}
        if "hutch" in given:
            self._configure(given["hutch"])
        elif any(key.replace("_", "").lower() in known for key in given):
            # Helix sends the server's own section; other clients may send other servers' settings.
            self._configure(given)

    def _configure(self, given: object) -> None:
        try:
            if given and not isinstance(given, dict):
                raise HutchError("bad-setting", "The editor's settings are not an object.", "Mend them.")
            settings = (
                {key: value for key, value in given.items() if value is not None}
                if isinstance(given, dict)
                else {}
            )
            _check_settings(settings)
            self.roots.configure(settings)
        except HutchError as error:
            self.client.complain_of(error)

    def _change_folders(self, params: types.DidChangeWorkspaceFoldersParams) -> None:
        added, removed = (
            [path for folder in folders if (path := path_of(folder.uri))]
            for folders in (params.event.added, params.event.removed)
        )
        self.roots.change_folders(added, [path for path in removed if path not in added])

    def _open(self, params: types.DidOpenTextDocumentParams) -> None:
        self.documents.open(params.text_document)
        self.roots.advertise()

    def _close(self, params: types.DidCloseTextDocumentParams) -> None:
        self.documents.close(params.text_document.uri)
        self.roots.advertise()

    def _save(self, params: types.DidSaveTextDocumentParams) -> None:
        uri = params.text_document.uri
        if (path := path_of(uri)) is None:
            return
        is_unsynced = self.client.has_plugin and not self.documents.get(uri)
        save = save_unsynced(real_path(path)) if is_unsynced else self.documents.save(uri)
        if save is None:
            return
        # A store's folder is there from the start of its first snapshot, which a save can overtake.
        folders = upward_from(os.path.dirname(save.path))
        roots = {self.roots.at(each) for each in folders if os.path.isdir(places.store_folder(each))}
        for root in filter(None, {*roots, self.roots.with_history_of(save.path)}):
            root.editor.saved(save)
            if root not in self._told_of_saves:
                self._told_of_saves.add(root)
                root.submit(partial(self._record_saves, root))

    def _record_saves(self, root: Root) -> None:
        self._told_of_saves.discard(root)
        try:
            root.workspace.record_saves()
        except HutchError as error:
            self._complain(error)  # They stay in the inbox.


def _check_settings(settings: dict[str, object]) -> None:
    # A broken settings file is no reason to refuse the editor's, and is reported by whatever reads it.
    try:
        load_settings(os.devnull, {})
    except HutchError:
        return
    load_settings(os.devnull, settings)
