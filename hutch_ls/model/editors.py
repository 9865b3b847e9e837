"""What the engine needs from open editors. Paths are relative to the root, with `/`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol


@dataclass
class Buffer:
    """Unsaved text. A clean buffer is never one of these, however stale it is."""

    path: str
    text: str
    loaded: str | None = None
    """The buffer's text when it last matched the disk, if known."""


@dataclass
class Save:
    """The person saved `data`, the bytes then found on disk, over a buffer that had loaded `loaded`."""

    path: str
    data: bytes
    loaded: str | None = None
    loaded_at: float | None = None
    """When the buffer loaded it, if known."""
    written_at: float | None = None
    """When the file was written, if known."""
    id: str = ""
    """Given by the inbox. A save that has one may be offered again, and is recorded once."""


@dataclass
class EditorState:
    editor: str
    """Names one editor for as long as it runs; never empty."""
    buffers: list[Buffer] = field(default_factory=list)
    saves: list[Save] = field(default_factory=list)
    """Saves since the last `collect`, oldest first."""
    reachable: bool = True
    """False for an editor that is running but did not answer in time."""
    unrecordable: list[str] = field(default_factory=list)
    """Files with unsaved changes that are not text, such as a notebook's cells."""

    def buffer(self, path: str) -> Buffer | None:
        return next((buffer for buffer in self.buffers if buffer.path == path), None)


@dataclass
class BufferUpdate:
    """What a buffer should hold now that a restore has written the disk."""

    path: str
    expected: str | None
    """The unsaved text that the plan saw, or None. Anything typed since must be kept."""
    text: str | None
    """The unsaved text to show, opening the file if need be; None to follow the disk if it is open."""
    base: str | None = None
    """The version of the file that `text` grew from; None for what the buffer has loaded.

    Whatever the disk has gained since must be in the buffer too, or the editor must still warn at a save.
    """


class Editors(Protocol):
    """`collect` and `update` run under the workspace lock: they must not take it, nor wait unbounded."""

    def collect(self) -> list[EditorState]: ...

    def update(self, editor: str, updates: Sequence[BufferUpdate]) -> dict[str, str]:
        """Returns the reason for each path that could not be updated."""

    def history_changed(self) -> None: ...

    def restored(self, result: dict[str, object]) -> None:
        """A restore was applied; `result` is its JSON."""


class NoEditors:
    def collect(self) -> list[EditorState]:
        return []

    def update(self, editor: str, updates: Sequence[BufferUpdate]) -> dict[str, str]:
        return {update.path: "no editor is connected" for update in updates}

    def history_changed(self) -> None:
        pass

    def restored(self, result: dict[str, object]) -> None:
        pass
