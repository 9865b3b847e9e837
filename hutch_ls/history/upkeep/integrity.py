"""Checking a store, and setting a damaged one aside."""

import os
import time

from hutch_ls import places
from hutch_ls.history.context import Context
from hutch_ls.history.journal import read_journal
from hutch_ls.model.errors import HutchError
from hutch_ls.model.stores import Checked
from hutch_ls.store.store import Store
from hutch_ls.worktree import homes


def check(context: Context, full: bool) -> Checked:
    if not context.has_store:
        return Checked(True, [], [])
    problems: list[str] = []
    affected: list[str] = []
    try:
        with context.reading() as store:
            problems += store.upkeep.structural_problems()
            broken = store.upkeep.incomplete()
            if full:
                broken |= _unreadable(context, store, store.upkeep.referenced() - broken)
            spans = store.upkeep.spans_of(broken) if broken else []
            paths = sorted({path for path, _, _ in spans})
            problems += [f"a stored version of {path} is missing or damaged" for path in paths]
            if broken and not paths:
                problems.append("the stored text of an unsaved buffer is missing or damaged")
            affected += [
                name
                for snapshot, name in store.checkpoints()
                if any(first <= snapshot <= last for _, first, last in spans)
            ]
            for turn in store.turns.newest(None) if full else ():
                try:
                    store.conversations.get(turn.conversation_before)
                    store.conversations.get(turn.conversation_after)
                except HutchError:
                    problems.append(f"the conversation of turn {turn.number} is damaged")
                    affected.append(str(turn.number))
            if pending := store.restores.pending():
                read_journal(store, pending)
    except HutchError as error:
        if error.kind != "store-damaged":
            raise
        problems.append(error.message)
    return Checked(not problems, problems, list(dict.fromkeys(affected)))


def set_aside(context: Context) -> str:
    context.require_store()
    aside = f"{context.folder}-aside-{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**6}"
    with context.locked():
        context.disconnect()
        places.make_private_folder(aside)
        try:
            # The database goes first: left behind without its log, it would pass for an earlier history.
            os.rename(context.file, os.path.join(aside, places.DATABASE))
        except PermissionError:
            # Windows moves no file that is open. The store stays, and stops being this folder's.
            os.rmdir(aside)
            aside = context.folder
            homes.write_home(aside, homes.Home(context.root, "", [], 0))
        else:
            for suffix in ("-wal", "-shm"):
                if os.path.exists(context.file + suffix):
                    os.rename(context.file + suffix, os.path.join(aside, places.DATABASE + suffix))
    context.editors.history_changed()
    return aside


def _unreadable(context: Context, store: Store, digests: set[bytes]) -> set[bytes]:
    broken = set()
    for done, digest in enumerate(digests, 1):
        try:
            store.contents.verify(digest)
        except HutchError:
            broken.add(digest)
        if done % 256 == 0 or done == len(digests):
            context.progress("Check", done, len(digests))
    return broken
