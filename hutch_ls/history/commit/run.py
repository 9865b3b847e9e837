"""`commit`. No lock is held while git runs, since its hooks may take any time."""

import os
import stat
from collections.abc import Mapping, Sequence

from hutch_ls.history import refs
from hutch_ls.history.commit import obstacles
from hutch_ls.history.commit.replaying import Replay
from hutch_ls.history.context import Context
from hutch_ls.history.query.committed import committed_turns, note_commit
from hutch_ls.history.query.listing import open_turns
from hutch_ls.history.turns.catch_up import locked_work
from hutch_ls.history.versions import standing
from hutch_ls.history.versions.summaries import change_kind
from hutch_ls.model.checkpoints import Skipped
from hutch_ls.model.deeds import Committed
from hutch_ls.model.entries import ABSENT, Change, Entry, ancestors
from hutch_ls.model.errors import HutchError
from hutch_ls.model.turns import FileChange
from hutch_ls.present.paths import shown
from hutch_ls.present.reasons import why
from hutch_ls.present.words import some
from hutch_ls.store.store import Store
from hutch_ls.store.tables.turns import TurnRow
from hutch_ls.worktree.git.committing import NO_BLOB, Git
from hutch_ls.worktree.git.queries import Blob

_SUBMODULE = stat.S_IFDIR | stat.S_IFLNK


def commit(context: Context, ref: int | str, message: str | None, uncertain: str | None) -> Committed:
    if uncertain not in (None, "commit", "skip"):
        raise HutchError("usage", f"Unknown uncertain choice {uncertain!r:.80}.", "Use commit or skip.")
    with context.reading() as store:
        chosen = _turns(context, store, str(ref))
        git = Git(context.root)
        git.require_calm()
        done = committed_turns(context.root, store, chosen)
        turns = [turn for turn in chosen if turn.number not in done]
        result = Committed([turn.number for turn in turns or chosen])
        if not turns:
            return result
        replay, old = Replay(store, git), git.files_at(git.head)
        groups = _committable(git, old, _changes(store, result, uncertain), result)
        entries = _replayed(context.root, store, replay, git.prefix, old, groups, result)
        new = {git.prefix + path: replay.stored(entry, git.prefix + path) for path, entry in entries.items()}
        new = {path: blob for path, blob in new.items() if blob != old.get(path, NO_BLOB)}
        if not new:
            result.files = []
            return result
        result.message = (_default_message(turns) if message is None else message).replace("\0", "")
        result.commit, result.output = git.commit(new, result.message)
        _catch_index_up(git, replay, old, result.commit)
    with locked_work(context) as work:
        note_commit(work.store, [] if result.skipped and uncertain else result.turns, result.commit)
        work.commit()
    context.editors.history_changed()
    return result


def _turns(context: Context, store: Store, ref: str) -> list[TurnRow]:
    if refs.is_range(ref):
        named = refs.find_range(store, ref)
    elif (part := refs.find_part(store, ref)).action is None:
        named = [part.turn]
    else:
        raise HutchError("usage", f"{ref!r} is not a turn or a range.", "Give one such as 7, or 5..7.")
    turns = [turn for turn in named if turn.active]
    if not turns:
        raise HutchError("taken-back", f"Turn {ref} has been taken back.", "`hutch list` shows what stands.")
    for turn in open_turns(context, store):
        if any(turn.number == each.number for each in named):
            hint = "Wait for it, or end it with `hutch turn end`."
            raise HutchError("turn-open", f"Turn {turn.number} has not ended.", hint)
    return turns


def _changes(store: Store, result: Committed, uncertain: str | None) -> list[Change]:
    changes = [c for c in standing.not_undone(store, store.changes.of_turns(result.turns)) if not c.data]
    claims = store.changes.claims(changes)
    doubted = {
        change
        for change in changes
        if (change.before.content or change.after.content)
        and not all(claim.confirmed and claim.turn in result.turns for claim in claims[change.id])
    }
    paths = sorted({change.path for change in doubted})
    if doubted and uncertain is None:
        message = f"The changes to {some(map(shown, paths))} may be someone else's, so nothing was committed."
        hint = "`hutch diff` shows them. Add `--uncertain commit` or `--uncertain skip`."
        raise HutchError("uncertain", message, hint)
    if uncertain == "skip":
        result.skipped += [Skipped(path, "a change to it may be someone else's") for path in paths]
        return [change for change in changes if change not in doubted]
    return changes


def _committable(
    git: Git, old: Mapping[str, Blob], changes: Sequence[Change], result: Committed
) -> dict[str, list[Change]]:
    groups = standing.by_path(changes)
    for path, group in list(groups.items()):
        sides = [side for change in group for side in (change.before, change.after)]
        name = git.prefix + path
        nested = (
            old.get(up, NO_BLOB).mode == _SUBMODULE or os.path.lexists(os.path.join(git.top, up, ".git"))
            for up in (name, *ancestors(name))
        )
        if lost := [side for side in sides if not side.known]:
            result.skipped.append(Skipped(path, f"it was not captured: {why(lost[0].note)}"))
        elif not any(side.content for side in sides):
            pass
        elif any(nested):
            result.skipped.append(Skipped(path, "it belongs to another repository"))
        else:
            continue
        del groups[path]
    ignored = git.ignored(git.prefix + path for path in groups if git.prefix + path not in old)
    result.skipped += [Skipped(path, "git ignores it") for path in groups if git.prefix + path in ignored]
    return {path: group for path, group in groups.items() if git.prefix + path not in ignored}


def _replayed(
    root: str,
    store: Store,
    replay: Replay,
    prefix: str,
    old: Mapping[str, Blob],
    groups: Mapping[str, Sequence[Change]],
    result: Committed,
) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    misfits: dict[str, tuple[Blob, Sequence[Change]]] = {}
    for path, group in groups.items():
        blob = old.get(prefix + path, NO_BLOB)
        if (pair := replay.onto(blob, group)) is None:
            misfits[path] = (blob, group)
        elif pair[0] != pair[1]:
            entries[path] = pair[1]
            result.files.append(FileChange(path, change_kind(*pair)))
    # Git would silently drop a file that stands where a folder is needed, and the other way round.
    files = old.keys() - {prefix + path for path, entry in entries.items() if entry == ABSENT}
    folders = {folder for name in files for folder in ancestors(name)}
    for path in (path for path, entry in entries.items() if entry != ABSENT):
        if prefix + path in folders or not files.isdisjoint(ancestors(prefix + path)):
            misfits[path] = (NO_BLOB, groups[path])
    if misfits:
        raise obstacles.explain(root, store, replay, result.turns, misfits)
    return entries


def _default_message(turns: Sequence[TurnRow]) -> str:
    return "\n\n".join(turn.prompt.strip() or f"Turn {turn.number}" for turn in turns)


def _catch_index_up(git: Git, replay: Replay, old: Mapping[str, Blob], commit: str) -> None:
    """Left as it is, the index would hold the commit's reverse. A hook may have changed what went in."""
    try:
        new, staged = git.files_at(commit), git.staged()
        changed = (path for path in old.keys() | new.keys() if old.get(path) != new.get(path))
        sides = {path: [each.get(path, NO_BLOB) for each in (staged, old, new)] for path in changed}
        git.stage({path: replay.staged_after(*blobs) for path, blobs in sides.items()})
        git.refresh()
    except HutchError as error:
        message = f"Commit {commit[:12]} was made, but git's index was not updated. {error.message}"
        raise HutchError(
            "git-failed", message, "`git reset -- FILE` does that for each of its files."
        ) from error
