"""Which turn wrote each line of a file's present text."""

from collections.abc import Sequence
from typing import NamedTuple

from hutch_ls.history.context import Context
from hutch_ls.history.turns.catch_up import trying
from hutch_ls.history.versions import standing
from hutch_ls.history.versions.draft import MAX_TEXT_BYTES, Draft
from hutch_ls.history.versions.summaries import summarise_turn
from hutch_ls.model.diffs import Blame, BlamedLine
from hutch_ls.model.entries import Author, Change, Entry, Kind
from hutch_ls.model.errors import HutchError
from hutch_ls.store.store import Store
from hutch_ls.text.blame import Owners
from hutch_ls.text.diff import bare_lines
from hutch_ls.text.encoding import decode
from hutch_ls.worktree.read import read_file


class _Owner(NamedTuple):
    turn: int
    uncertain: bool
    undone: bool


def blame(context: Context, path: str, text: str | None) -> Blame:
    path = context.relative(path)
    lines = bare_lines(_present_text(context, path) if text is None else text)
    if not context.has_store:
        return Blame([BlamedLine(number, None, text=line) for number, line in enumerate(lines, 1)], [])
    with context.reading() as store:
        owners = _follow(store, [c for c in store.changes.of_path(path) if not c.data], lines, path)
        turns = store.turns.by_numbers({owner.turn for owner in owners if owner})
    blamed = [
        BlamedLine(number, owner.turn if owner else None, bool(owner and owner.uncertain), line)
        for number, (line, owner) in enumerate(zip(lines, owners, strict=True), 1)
    ]
    return Blame(blamed, [summarise_turn(turn) for turn in turns])


def _present_text(context: Context, path: str) -> str:
    if context.has_store:
        with trying(context) as work:
            for state in work.editors:
                if buffer := state.buffer(path):
                    return buffer.text
    data = read_file(context.root, path, MAX_TEXT_BYTES)
    text = None if data is None else decode(data)
    if text is None:
        hint = "Blame is for text files of up to 16 MiB. `hutch log` lists the versions of any file."
        raise HutchError("not-text", f"{path} is missing, binary or too large.", hint)
    return text


def _follow(store: Store, changes: Sequence[Change], lines: list[str], path: str) -> list[_Owner | None]:
    draft, claims = Draft(store.contents), store.changes.claims(changes)
    open_turns = [turn.number for turn in store.turns.open()]
    stands = {change.id for change in standing.not_undone(store, changes)}
    # The disk and each buffer have their own line of versions. Text that crosses keeps its owners.
    disk = Owners[_Owner](lambda owner: owner.undone, path)
    buffers: dict[str, Owners[_Owner]] = {}
    at: dict[str, Entry] = {}
    for change in changes:
        if not change.after.known:
            continue
        if change.holder and change.holder not in buffers:
            buffers[change.holder] = disk.fork()
        owners = buffers[change.holder] if change.holder else disk
        if at.get(change.holder) != change.before:
            owners.bring_back(_lines(draft, change.before))
        others = [other for other in (disk, *buffers.values()) if other is not owners]
        if claimed := claims.get(change.id):
            owner = _Owner(
                claimed[-1].turn, standing.is_doubtful(claimed, open_turns), change.id not in stands
            )
            owners.edit(_lines(draft, change.after), owner, others)
        elif change.author is Author.RESTORE:
            owners.bring_back(_lines(draft, change.after))
        else:
            owners.edit(_lines(draft, change.after), None, others)
        at[change.holder] = change.after
        if change.after.kind is Kind.CLEAN:
            del buffers[change.holder], at[change.holder]
    disk.edit(lines, None, list(buffers.values()))
    return disk.owners


def _lines(draft: Draft, entry: Entry) -> list[str]:
    return bare_lines(draft.text(entry) or "")
