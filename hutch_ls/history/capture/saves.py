"""Records editors' saves as the person's, before a snapshot can take them for an agent's.

the save                                        what is recorded
no checkpoint has seen it, nobody is at work    nothing: the next snapshot finds it unclaimed
no checkpoint has seen it, an agent is at work  what the buffer had loaded, as the agent's; then the save
a checkpoint saw it, alone                      that change becomes the person's
a checkpoint saw it, mixed with other writes    that change becomes uncertain
"""

import stat

from hutch_ls.history.capture.claims import Claimants
from hutch_ls.history.capture.inbox import inbox_of
from hutch_ls.history.context import Context
from hutch_ls.history.versions.draft import Draft
from hutch_ls.history.work import Work
from hutch_ls.model.editors import EditorState, Save
from hutch_ls.model.entries import ABSENT, DISK, Author, Change, Entry, Kind, Seen, Step, ancestors
from hutch_ls.store.store import Store
from hutch_ls.store.tables.contents import digest_of
from hutch_ls.text.encoding import shows
from hutch_ls.worktree.read import read_file
from hutch_ls.worktree.scan import Scan

_REMEMBERED_IDS = 100


def ask_editors(context: Context) -> list[EditorState]:
    """An editor may hand over a save only once, so its saves go to the inbox before anything can fail."""
    states = [*context.editors.collect()]
    for state in states:
        inbox_of(context.root).add(state.editor, state.saves)
    return states


def take_saves(work: Work) -> None:
    """Empties the inbox. It commits, so it comes first in a transaction."""
    inbox, database = inbox_of(work.context.root), work.store.database
    if not (ids := inbox.ids()):
        return
    earlier: list[str] = database.get("saves", [])
    taken = set(earlier)
    claimants = Claimants(work.store)
    for id in ids:
        if id not in taken and (found := inbox.get(id)):
            _record(work, claimants, *found)
    # An editor that could not file a save offers it again later.
    database.set("saves", list(dict.fromkeys(earlier[-_REMEMBERED_IDS:] + ids)))
    work.commit()
    inbox.remove(ids)


def drop_needless_saves(context: Context) -> bool:
    """Without the lock: empties the inbox if there is nothing to record. Returns whether it is empty."""
    inbox = inbox_of(context.root)
    if not (ids := inbox.ids()):
        return True
    with context.reading() as store:
        if store.turns.at_work():
            return False
        for found in map(inbox.get, ids):
            if found and store.changes.claims(_recorded_since(store, found[1].path, found[1].written_at)):
                return False
    inbox.remove(ids)
    return True


def _record(work: Work, claimants: Claimants, editor: str, save: Save) -> None:
    if claimants.of_buffer(save.path) or 0 < work.settings.max_file_size < len(save.data):
        return
    if seen := _changes_that_saw(work, claimants, save):
        _correct(work.store, save, seen)
    elif claimants.any_turn:
        _add(work, claimants, editor, save)


def _changes_that_saw(work: Work, claimants: Claimants, save: Save) -> list[Change]:
    """A checkpoint can look at the disk before the editor has told of the save."""
    present = work.store.present.state(save.path)
    is_saved = present.content == digest_of(save.data)
    if save.written_at is None:
        newest = work.store.changes.newest_on_disk(save.path)
        is_alone = newest and claimants.any_turn and _is_alone(work.store, save, newest)
        return [newest] if newest and is_saved and is_alone else []
    since = _recorded_since(work.store, save.path, save.written_at)
    if not since or since[-1].author is Author.PERSON:
        return []
    if is_saved:
        return since
    now = read_file(work.context.root, save.path, work.settings.max_file_size)
    return since if present.content == (None if now is None else digest_of(now)) else []


def _correct(store: Store, save: Save, seen: list[Change]) -> None:
    if save.loaded is not None and shows(save.data, save.loaded):
        return  # Nothing was typed.
    alone = next((change for change in seen if _is_alone(store, save, change)), None)
    if alone and alone.author is Author.AGENT:
        store.changes.give_to_person(alone.id)
    elif not alone:
        claims = store.changes.claims(seen)
        store.changes.put_claims(
            (change, claim._replace(doubted=True, confirmed=False))
            for change in claims
            for claim in claims[change]
        )


def _is_alone(store: Store, save: Save, change: Change) -> bool:
    return (
        save.loaded is not None
        and change.after.content == digest_of(save.data)
        and Draft(store.contents).shows(change.before, save.loaded)
    )


def _add(work: Work, claimants: Claimants, editor: str, save: Save) -> None:
    store, draft = work.store, Draft(work.store.contents)
    last = store.present.get(save.path)
    before = store.present.state(save.path)
    if before.kind not in (Kind.FILE, Kind.ABSENT):
        return
    like = last if before.content else _if_captured(work, claimants, save)
    if like is None:
        return
    saved = draft.make(Kind.FILE, like.entry.mode, save.data)
    if saved == before:
        return
    if save.loaded is not None and not draft.shows(before, save.loaded):
        # The buffer had loaded a version that no checkpoint saw, and that much is not the person's.
        loaded = draft.keep(draft.on_disk(save.loaded, saved), before)
        if not _is_stale(store, save, loaded):
            claims = claimants.of(save.path)
            step = Step(save.path, DISK, before, loaded, like.data)
            store.changes.add(store.next_snapshot(), step, Author.AGENT if claims else Author.PERSON, claims)
            before = loaded
    snapshot = store.next_snapshot()
    if saved != before:
        step = Step(save.path, DISK, before, draft.keep(saved, before), like.data)
        store.changes.add(snapshot, step, Author.PERSON, saves=True)
    kept = Seen(draft.keep(saved, before), pinned=bool(last and last.pinned), data=like.data)
    store.present.put({save.path: kept}, {save.path: last} if last else {})
    if held := store.present.buffers().get((save.path, editor)):
        clean = draft.keep(draft.buffer(draft.text(saved) or "", Kind.CLEAN), saved)
        store.changes.add(snapshot, Step(save.path, editor, held.entry, clean, like.data), Author.PERSON)
        store.present.put_buffer(save.path, editor, None)


def _if_captured(work: Work, claimants: Claimants, save: Save) -> Seen | None:
    """For a new file. Its new folders are recorded too, so that the present stays a tree."""
    store, path = work.store, save.path
    scan = Scan(work.context.root, work.settings, store.present)
    scan.look([path])
    if path not in scan.findings.pending:
        return None
    for folder in reversed(list(ancestors(path))):
        if store.present.state(folder) == ABSENT:
            seen = scan.findings.settled[folder]._replace(stamp=None)
            claims = claimants.of(folder) if (save.loaded or "").strip() else []
            author = Author.AGENT if claims else Author.PERSON
            step = Step(folder, DISK, ABSENT, seen.entry, seen.data)
            store.changes.add(store.next_snapshot(), step, author, claims)
            store.present.put({folder: seen}, {})
    pending = scan.findings.pending[path]
    return pending.as_seen(Entry(Kind.FILE, stat.S_IMODE(pending.status.st_mode)), None)


def _is_stale(store: Store, save: Save, loaded: Entry) -> bool:
    """Whether history has replaced the version that the buffer held, since the buffer loaded it."""
    if save.loaded_at is None:
        began = min(turn.pre for turn in store.turns.at_work())
        changes = [change for change in store.changes.on_disk_from(save.path, 0) if change.snapshot > began]
    else:
        changes = _recorded_since(store, save.path, save.loaded_at)
    return any(change.before.content == loaded.content for change in changes)


def _recorded_since(store: Store, path: str, moment: float | None) -> list[Change]:
    later = [id for id, at in store.changes.times(path).items() if moment is not None and at >= moment]
    return store.changes.on_disk_from(path, min(later)) if later else []
