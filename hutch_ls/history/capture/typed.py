"""What editors report: how buffers changed since the last snapshot, and the person's saves."""

import stat
from collections.abc import Iterator
from typing import NamedTuple

from hutch_ls.history.capture.claims import Claimants
from hutch_ls.history.versions.draft import MAX_TEXT_BYTES, Draft
from hutch_ls.history.work import Work
from hutch_ls.model.editors import Buffer, Save
from hutch_ls.model.entries import ABSENT, DISK, Author, Entry, Kind, Note, Seen, Step, ancestors
from hutch_ls.store.contents import digest_of
from hutch_ls.store.present import HeldBuffer
from hutch_ls.text.encoding import text_bytes
from hutch_ls.worktree.scan import Scan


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


def record_saves(work: Work) -> bool:
    """Record each save as the person's, where a turn would otherwise claim it. Returns whether any was."""
    saves = [(state.editor, save) for state in work.editors for save in state.saves]
    if not saves:
        return False
    claimants = Claimants(work.store)
    saves = [
        (editor, save) for editor, save in saves if claimants.any_turn and not claimants.of_buffer(save.path)
    ]
    for editor, save in saves:
        _record_save(work, claimants, editor, save)
    return bool(saves)


def _record_save(work: Work, claimants: Claimants, editor: str, save: Save) -> None:
    store, draft = work.store, Draft(work.store.contents)
    last = store.present.get(save.path)
    before = store.present.state(save.path)
    if before.kind not in (Kind.FILE, Kind.ABSENT) or 0 < work.settings.max_file_size < len(save.data):
        return
    mode = before.mode if before.content else _mode_if_captured(work, claimants, save)
    if mode is None:
        return
    saved = draft.make(Kind.FILE, mode, save.data)
    if saved == before:
        # A checkpoint saw the disk before the editor had told of the save.
        newest = store.changes.newest_on_disk(save.path)
        if newest and save.loaded is not None and draft.shows(newest.before, save.loaded):
            store.changes.give_to_person(newest.id)
        return
    if save.loaded is not None and not draft.shows(before, save.loaded):
        # The buffer had loaded a version that no checkpoint saw, and that much is not the person's.
        loaded = draft.keep(draft.on_disk(save.loaded, saved), before)
        if not _was_recorded(work, save.path, loaded):
            claims = claimants.of(save.path)
            step = Step(save.path, DISK, before, loaded)
            store.changes.add(store.next_snapshot(), step, Author.AGENT if claims else Author.PERSON, claims)
            before = loaded
    snapshot = store.next_snapshot()
    if saved != before:
        step = Step(save.path, DISK, before, draft.keep(saved, before))
        store.changes.add(snapshot, step, Author.PERSON, saves=True)
    kept = Seen(draft.keep(saved, before), pinned=bool(last and last.pinned))
    store.present.put({save.path: kept}, {save.path: last} if last else {})
    if held := store.present.buffers().get((save.path, editor)):
        clean = draft.keep(draft.buffer(draft.text(saved) or "", Kind.CLEAN), saved)
        store.changes.add(snapshot, Step(save.path, editor, held.entry, clean), Author.PERSON)
        store.present.put_buffer(save.path, editor, None)


def _mode_if_captured(work: Work, claimants: Claimants, save: Save) -> int | None:
    """For a new file. Its new folders are recorded too, so that the present stays a tree."""
    store, path = work.store, save.path
    scan = Scan(work.context.root, work.settings, store.present)
    scan.look([path])
    if path not in scan.findings.pending:
        return None
    for folder in reversed(list(ancestors(path))):
        if store.present.state(folder) == ABSENT:
            entry = scan.findings.settled[folder].entry
            claims = claimants.of(folder) if (save.loaded or "").strip() else []
            author = Author.AGENT if claims else Author.PERSON
            store.changes.add(store.next_snapshot(), Step(folder, DISK, ABSENT, entry), author, claims)
            store.present.put({folder: Seen(entry)}, {})
    return stat.S_IMODE(scan.findings.pending[path].status.st_mode)


def _was_recorded(work: Work, path: str, entry: Entry) -> bool:
    """Whether the open turns have replaced this version, so that a buffer which holds it is merely stale."""
    began = min(turn.pre for turn in work.store.turns.at_work())
    changes = work.store.changes.on_disk_from(path, 0)
    return any(entry.content == change.before.content for change in changes if change.snapshot > began)


def _continues(held: HeldBuffer, buffer: Buffer | None) -> bool:
    if buffer is None:
        return False
    return held.loaded is None or buffer.loaded is None or held.loaded == digest_of(text_bytes(buffer.loaded))


def _clean(draft: Draft, disk: Entry, buffer: Buffer) -> Entry:
    text = draft.text(disk, buffer.text) if buffer.loaded is None else buffer.loaded
    return draft.buffer(text or "", Kind.CLEAN)._replace(note=Note.NO_FILE if disk == ABSENT else "")
