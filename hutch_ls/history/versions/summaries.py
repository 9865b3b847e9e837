"""Stored rows as the values that people are shown."""

from collections.abc import Iterable, Mapping, Sequence

from hutch_ls.history.versions import standing
from hutch_ls.model.as_json import moment
from hutch_ls.model.entries import ABSENT, Change, Entry, Kind, Note, Step
from hutch_ls.model.turns import ChangeKind, FileChange, PastRestore, Turn
from hutch_ls.present import titles
from hutch_ls.store.tables.changes import Claim
from hutch_ls.store.tables.restores import RestoreRow
from hutch_ls.store.tables.turns import TurnRow
from hutch_ls.worktree.sqlite.files import database_of


def change_kind(before: Entry, after: Entry) -> ChangeKind:
    if before.kind is Kind.FOLDER and not _is_file(after):
        return "modified" if after.kind is Kind.FOLDER else "deleted"
    return "added" if not _is_file(before) else "modified" if _is_file(after) else "deleted"


def files_of_steps(steps: Iterable[Step | Change]) -> list[FileChange]:
    """The net effect on each file, of steps that come oldest first. Folders are not listed."""
    firsts: dict[tuple[str, str], Entry] = {}
    lasts: dict[tuple[str, str], Entry] = {}
    for step in steps:
        firsts.setdefault((step.path, step.holder), step.before)
        lasts[step.path, step.holder] = step.after
    files: dict[str, FileChange] = {}
    for (path, holder), before in sorted(firsts.items()):
        after = lasts[path, holder]
        differs = before.content != after.content if holder else before != after or not before.known
        if differs and (_is_file(before) or _is_file(after)):
            files.setdefault(path, FileChange(path, change_kind(before, after)))
    return list(files.values())


def data_files(changes: Iterable[Change]) -> list[FileChange]:
    """The ignored data among them. A change to a database's journal is one to the database."""
    files: dict[str, FileChange] = {}
    for file in files_of_steps(change for change in changes if change.data and standing.is_work(change)):
        path = database_of(file.path)
        files.setdefault(path, file if path == file.path else FileChange(path, "modified"))
    return list(files.values())


def claimed_files(
    turn: TurnRow, changes: Sequence[Change], claims: Mapping[int, list[Claim]]
) -> list[FileChange]:
    open_turns = [turn.number] if turn.state == "open" and not turn.failure else []
    doubted = {change.path for change in changes if standing.is_doubtful(claims[change.id], open_turns)}
    files = files_of_steps(change for change in changes if not change.data)
    for file in files:
        file.uncertain = file.path in doubted
    return files


def summarise_turn(
    turn: TurnRow, changes: Sequence[Change] = (), claims: Mapping[int, list[Claim]] | None = None
) -> Turn:
    own = [claim for change in changes for claim in (claims or {})[change.id] if claim.turn == turn.number]
    structured = all(claim.structured for claim in own) if own else turn.reports_actions
    return Turn(
        *(turn.number, turn.session, turn.agent, turn.prompt, turn.state, turn.active),
        started_at=moment(turn.started),
        finished_at=moment(turn.finished) if turn.finished else None,
        touched_via="structured" if structured else "shell-diff",
        files=claimed_files(turn, changes, claims or {}),
        parent=turn.parent,
        failure=turn.failure,
        reply=turn.reply,
    )


def summarise_restore(restore: RestoreRow) -> PastRestore:
    time = moment(restore.time)
    title = titles.past_title(restore.operation, restore.target, restore.scope, restore.chosen)
    return PastRestore(
        restore.id, restore.operation, restore.target, restore.family, time, bool(restore.redoable), title
    )


def _is_file(entry: Entry) -> bool:
    return entry != ABSENT and entry.kind is not Kind.FOLDER and entry.note != Note.NO_FILE
