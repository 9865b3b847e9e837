"""How much of a turn's changes restores have taken back since, for the views that show the turn."""

from collections.abc import Iterable, Sequence

from hutch_ls.history.versions import standing
from hutch_ls.history.versions.draft import Draft
from hutch_ls.history.versions.merging import net_step, take_back
from hutch_ls.model.diffs import FileDiff
from hutch_ls.model.entries import Change
from hutch_ls.model.turns import FileChange, TakenBack
from hutch_ls.store.store import Store
from hutch_ls.store.tables.restores import Undone
from hutch_ls.text.encoding import decode
from hutch_ls.text.hunks import line_runs


def note_in_files(store: Store, files: Iterable[FileChange], changes: Sequence[Change]) -> None:
    amounts = _by_path(store, changes)
    for file in files:
        file.taken_back = amounts.get(file.path)


def of_files(files: Sequence[FileChange]) -> TakenBack | None:
    amounts = {file.taken_back for file in files}
    return "all" if amounts == {"all"} else "part" if any(amounts) else None


def note_in_diff(store: Store, draft: Draft, file: FileDiff, changes: Sequence[Change]) -> None:
    """`changes` are those that make the diff, under all of the file's names."""
    file.taken_back = _by_path(store, [change._replace(path=file.path) for change in changes]).get(file.path)
    if file.taken_back == "all":
        for hunk in file.hunks:
            hunk.taken_back = "all"
    elif file.taken_back and not file.binary:
        rest = _what_stands(store, draft, changes)
        file.standing_text = decode(rest)
        runs, reverted = line_runs(file.old_data or b"", rest), standing.reverted_hunks(store, changes)
        for hunk in file.hunks:
            start, end = hunk.old_start - 1, hunk.old_start - 1 + len(hunk.old_lines)
            if hunk.hunk in reverted or not any(run.start <= end and start <= run.end for run in runs):
                hunk.taken_back = "all"


def _by_path(store: Store, changes: Sequence[Change]) -> dict[str, TakenBack]:
    ids = [change.id for change in changes]
    whole, in_part = (
        {mark.subject for mark in store.restores.marks(kind, ids)} for kind in (Undone.CHANGE, Undone.HUNK)
    )
    touched = {change.path for change in changes if change.id in whole or change.id in in_part}
    left = {change.path for change in changes if change.id not in whole}
    return {path: "part" if path in left else "all" for path in touched}


def _what_stands(store: Store, draft: Draft, changes: Sequence[Change]) -> bytes:
    after = net_step(draft, standing.without_reverted_hunks(store, draft, changes)).after
    left = standing.not_undone(store, changes)
    undone = [(change.before, change.after) for change in changes if change not in left]
    return draft.data(take_back(draft, undone, after).kept)
