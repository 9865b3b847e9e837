"""How editors' unsaved buffers changed since the last snapshot.

at the last snapshot   now                                   what is recorded
clean                  unsaved                               an edit of what it had loaded
unsaved                unsaved, and it loaded nothing since  an edit, if the text differs
unsaved                clean, or closed                      it settles
unsaved                unsaved, but it has loaded again      it settles; then an edit
unsaved                its editor has gone                   it settles, though nobody edited it
any                    its editor does not answer            nothing
"""

from collections.abc import Iterator
from typing import NamedTuple

from hutch_ls.history.versions.draft import MAX_TEXT_BYTES, Draft
from hutch_ls.history.work import Work
from hutch_ls.model.editors import Buffer
from hutch_ls.model.entries import ABSENT, Entry, Kind, Note, Step
from hutch_ls.store.tables.contents import digest_of
from hutch_ls.store.tables.present import HeldBuffer
from hutch_ls.text.encoding import text_bytes


class BufferChange(NamedTuple):
    step: Step
    by_editing: bool
    """False where the buffer only went away with its editor."""
    settles: bool
    """The buffer stopped being unsaved."""


class Buffers:
    """The unsaved buffers now, beside those of the last snapshot."""

    def __init__(self, work: Work) -> None:
        self._store = work.store
        self._connected = {state.editor for state in work.editors}
        silent = {state.editor for state in work.editors if not state.reachable}
        self._held = {key: held for key, held in work.store.present.buffers().items() if key[1] not in silent}
        self._now = {
            (buffer.path, state.editor): buffer
            for state in work.editors
            for buffer in state.buffers
            if len(buffer.text) <= MAX_TEXT_BYTES
        }
        self._settled = {key for key, held in self._held.items() if not _continues(held, self._now.get(key))}

    def settled_paths(self) -> set[str]:
        """Where a buffer was saved, reloaded or closed."""
        return {path for path, _ in self._settled}

    def held_at(self, path: str) -> list[HeldBuffer]:
        """The path's buffers at the last snapshot."""
        return [held for key, held in self._held.items() if key[0] == path]

    def may_have_reached(self, draft: Draft, step: Step) -> bool:
        """Whether this change on disk may be the saving of a buffer that was unsaved at the last snapshot."""
        for key, held in self._held.items():
            if key[0] == step.path:
                texts = (draft.text(held.entry), self._now[key].loaded) if key in self._now else ()
                if key in self._settled or any(
                    text is not None and draft.shows(step.after, text) for text in texts
                ):
                    return True
        return False

    def advance(self, draft: Draft) -> Iterator[BufferChange]:
        """Brings the store's buffers up to date. The disk must have been captured."""
        for key in sorted(self._held.keys() | self._now.keys()):
            path, holder = key
            held, buffer, disk = self._held.get(key), self._now.get(key), self._store.present.state(path)
            before = held and held.entry
            if held and key in self._settled:
                before = _clean(draft, disk, buffer or Buffer(path, draft.text(held.entry) or ""))
                step = Step(path, holder, held.entry, draft.keep(before, held.entry))
                yield BufferChange(step, holder in self._connected, settles=True)
            if buffer is None or not disk.known:
                self._store.present.put_buffer(path, holder, None)
                continue
            before = draft.keep(before or _clean(draft, disk, buffer), disk)
            after = draft.keep(draft.buffer(buffer.text), before)
            loaded = (
                None if buffer.loaded is None else draft.keep(draft.buffer(buffer.loaded), before).content
            )
            if HeldBuffer(after, loaded) != held:
                self._store.present.put_buffer(path, holder, HeldBuffer(after, loaded))
            if after != before:
                yield BufferChange(Step(path, holder, before, after), by_editing=True, settles=False)


def _continues(held: HeldBuffer, buffer: Buffer | None) -> bool:
    if buffer is None:
        return False
    return held.loaded is None or buffer.loaded is None or held.loaded == digest_of(text_bytes(buffer.loaded))


def _clean(draft: Draft, disk: Entry, buffer: Buffer) -> Entry:
    text = draft.text(disk, buffer.text) if buffer.loaded is None else buffer.loaded
    return draft.buffer(text or "", Kind.CLEAN)._replace(note=Note.NO_FILE if disk == ABSENT else "")
