"""Writes what a restore's journal holds. Running it again finishes the job, as after a crash."""

import time
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from hutch_ls.history.context import os_error
from hutch_ls.history.following.renamed import note_old_names, steps_with_renames
from hutch_ls.history.versions import standing
from hutch_ls.history.versions.draft import Draft
from hutch_ls.history.versions.summaries import files_of_steps
from hutch_ls.history.work import Work
from hutch_ls.model.as_json import to_json
from hutch_ls.model.checkpoints import Skipped
from hutch_ls.model.editors import BufferUpdate
from hutch_ls.model.entries import Author, Entry, Kind, Seen, Step, parent_of
from hutch_ls.model.errors import HutchError
from hutch_ls.model.plans import Restored
from hutch_ls.present import titles
from hutch_ls.present.reasons import in_use
from hutch_ls.store.database import damaged
from hutch_ls.store.store import Store
from hutch_ls.store.tables.present import HeldBuffer
from hutch_ls.store.tables.restores import Mark, RestoreRow, Undone
from hutch_ls.worktree.sqlite.files import database_of
from hutch_ls.worktree.sqlite.writing import write_in_order
from hutch_ls.worktree.writing.write import Writer


class Journal(NamedTuple):
    steps: list[Step]
    marks: dict[str, dict[Mark, bool]]
    reverses: int | None
    in_place: dict[str, int]
    overwrites: bool

    def to_json(self) -> dict[str, Any]:
        def entry(e: Entry) -> list[Any]:
            return [e.kind, e.mode, e.content and e.content.hex(), e.size]

        return {
            "steps": [[step.path, step.holder, entry(step.before), entry(step.after)] for step in self.steps],
            "data": [step.path for step in self.steps if step.data],
            "marks": {path: list(marks.items()) for path, marks in self.marks.items()},
            "reverses": self.reverses,
            "in_place": self.in_place,
            "overwrites": self.overwrites,
        }

    @staticmethod
    def from_json(data: Any) -> "Journal":
        def entry(kind: int, mode: int, content: str | None, size: int) -> Entry:
            return Entry(Kind(kind), mode, bytes.fromhex(content) if content else None, size)

        guarded = set(data.get("data", ()))
        steps = [
            Step(path, holder, entry(*old), entry(*new), path in guarded)
            for path, holder, old, new in data["steps"]
        ]
        marks = {
            path: {Mark(Undone(kind), *rest): undone for (kind, *rest), undone in listed}
            for path, listed in data["marks"].items()
        }
        return Journal(
            steps, marks, data["reverses"], data.get("in_place", {}), data.get("overwrites", False)
        )


def finish_pending(work: Work) -> Restored | None:
    restore = work.store.restores.pending()
    if restore is None:
        return None
    journal = read_journal(work.store, restore)
    # A process that died within its commit leaves a journal that can be read but is not yet on the disk.
    work.store.database.set("recovered", time.time())
    work.commit()
    result = Restored("applied", "recover", restore.id, scope=restore.scope)
    result.title = titles.title(result)
    carry_out(work, restore, journal, result)
    work.context.editors.restored(to_json(result))
    return result


def read_journal(store: Store, restore: RestoreRow) -> Journal:
    """Raises unless the journal and all that it needs are sound."""
    try:
        journal = Journal.from_json(store.restores.journal(restore.number))
        verify_contents(store, journal.steps)
    except (HutchError, ValueError, TypeError, KeyError) as error:
        detail = f"the interrupted restore {restore.id} cannot be finished"
        raise damaged(store.database.file, detail) from error
    return journal


def verify_contents(store: Store, steps: list[Step]) -> None:
    for digest in {entry.content for step in steps for entry in (step.before, step.after) if entry.content}:
        store.contents.verify(digest)


def carry_out(work: Work, restore: RestoreRow, journal: Journal, result: Restored) -> None:
    store, context = work.store, work.context
    tag = f"{restore.id}-{int(restore.time * 1e6):x}"

    def write(steps: Sequence[Step]) -> dict[str, str]:
        writer = Writer(context.root, tag, store.contents.pieces, journal.in_place)
        return writer.write(steps, lambda done, total: context.progress("Restore", done, total))

    try:
        context.recreate_root(work.settings)
        on_disk = [step for step in journal.steps if not step.holder]
        left = write_in_order(context.root, on_disk, write, journal.in_place, in_use)
    except OSError as error:
        raise os_error(
            error, f"Then `hutch recover` finishes restore {restore.id}; nothing is lost."
        ) from error
    if left and context.watcher:
        context.watcher.distrust()
        work.scanned = False
    idle = {step.path for step in on_disk if step.before == step.after}
    written = [
        step for step in journal.steps if step.path not in left and (step.holder or step.path not in idle)
    ]
    refused = _update_editors(work, written)
    written = [step for step in written if (step.path, step.holder) not in refused]
    left |= {path: f"its buffer could not be updated: {reason}" for (path, _), reason in refused.items()}

    # Whatever overwrites a conflict has promised that a redo reverses it.
    restore.post, restore.redoable = store.next_snapshot(), restore.operation != "redo" or journal.overwrites
    _record(store, restore.post, written)
    marks = {
        mark: undone
        for path, due in journal.marks.items()
        if path not in left
        for mark, undone in due.items()
    }
    standing.set_marks(store, restore.post, marks)
    store.restores.finish(restore)
    if journal.reverses and _is_reversed(store, journal.reverses):
        store.restores.drop_redo([journal.reverses])
    work.commit()
    result.outcome, result.checkpoint, result.files = "applied", restore.id, files_of_steps(written)
    note_old_names(result.files, steps_with_renames(Draft(store.contents), written)[1])
    result.summary = titles.summary(result)
    result.skipped += [
        Skipped(path, reason)
        for path, reason in sorted(left.items())
        if path not in idle or database_of(path) == path
    ]


def _update_editors(work: Work, steps: list[Step]) -> dict[tuple[str, str], str]:
    """Returns the reason for each unsaved buffer, by path and holder, that could not be updated."""
    draft = Draft(work.store.contents)
    on_disk = {
        step.path: step for step in steps if not step.holder and (step.before.content or step.after.content)
    }
    refused = {(step.path, step.holder): "its editor has closed" for step in steps if step.holder}
    for state in work.editors:
        updates = {path: BufferUpdate(path, None, None) for path in on_disk}
        own = [step for step in steps if step.holder == state.editor]
        for step in own:
            del refused[step.path, step.holder]
            before, after = (draft.text(side) if side.kind is Kind.UNSAVED else None for side in step[2:4])
            buffer, disk = state.buffer(step.path), on_disk.get(step.path)
            base = None if after is None else _grown_from(work.store, draft, step, disk)
            updates[step.path] = BufferUpdate(step.path, before, after, base)
            # A buffer that the restore has no change for is left alone, unless its warning is now needless.
            loaded = buffer.loaded if buffer else None
            has_loaded_it = disk and loaded is not None and draft.shows(disk.after, loaded)
            if step.before == step.after and not has_loaded_it:
                del updates[step.path]
        if updates and state.reachable:
            reasons = work.context.editors.update(state.editor, list(updates.values()))
            refused |= {(path, state.editor): reason for path, reason in reasons.items()}
    return refused


def _grown_from(store: Store, draft: Draft, step: Step, disk: Step | None) -> str | None:
    """The version of the file under a buffer's new text. None for the one that the buffer has loaded."""
    text, is_unsaved = draft.text(step.after) or "", step.before.kind is Kind.UNSAVED
    history = store.changes.of_path(step.path)
    same = next((each for each in reversed(history) if each.holder and each.after == step.after), None)
    # Text that comes back from history began as a clean buffer, or as a restore left it.
    for change in reversed(history) if same else ():
        if same and change.holder == same.holder and change.id <= same.id:
            if change.author is Author.RESTORE:
                later = next((each for each in history if each.id > change.id and not each.holder), None)
                if later and not is_unsaved:
                    return draft.text(later.before, text)
                break
            if change.before.kind is Kind.CLEAN:
                return draft.text(change.before)
    return None if is_unsaved else draft.text(disk.before if disk else store.present.state(step.path), text)


def _record(store: Store, snapshot: int, steps: list[Step]) -> None:
    lasts = store.present.get_many(step.path for step in steps if not step.holder)

    @cache
    def is_hidden(path: str) -> bool:
        """What is written where no scan reaches has to be pinned, or its row would go stale."""
        seen = lasts.get(path) or store.present.get(path)
        return bool((seen and (seen.pinned or not seen.entry.known)) or (path and is_hidden(parent_of(path))))

    def seen_after(step: Step) -> Seen:
        pinned = is_hidden(step.path)
        return Seen(step.after, pinned=pinned, data=step.data and not pinned)

    updates = {step.path: seen_after(step) for step in steps if not step.holder}
    store.present.put(updates, lasts)
    for step in steps:
        store.changes.add(snapshot, step, Author.RESTORE)
        if step.holder:
            held = HeldBuffer(step.after, None) if step.after.kind is Kind.UNSAVED else None
            store.present.put_buffer(step.path, step.holder, held)


def _is_reversed(store: Store, number: int) -> bool:
    restore = store.restores.get(number)
    if restore is None or restore.post is None:
        return True
    marks = store.restores.marks_before(restore.post, restore.post)
    flipped = all(store.restores.is_marked(mark) == undone for mark, undone in marks.items())
    return flipped and not standing.not_undone(store, store.changes.at(restore.post))
