"""All that planning may read."""

from dataclasses import dataclass

from hutch_ls.model.editors import Buffer, EditorState
from hutch_ls.settings import Settings
from hutch_ls.store.store import Store


@dataclass(frozen=True)
class View:
    """History up to a snapshot of the present. It reaches neither the lock, the watcher nor an editor."""

    root: str
    store: Store
    settings: Settings
    editors: list[EditorState]

    def buffer(self, editor: str, path: str) -> Buffer | None:
        return next((state.buffer(path) for state in self.editors if state.editor == editor), None)
