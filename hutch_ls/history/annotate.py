"""History laid over a file's present text: who wrote each line, and where each turn's hunks stand."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from hutch_ls.entries import Author, Change, Entry, Kind
from hutch_ls.errors import HutchError
from hutch_ls.history import refs, standing
from hutch_ls.history.context import Context
from hutch_ls.history.draft import MAX_TEXT_BYTES, Draft
from hutch_ls.history.operation import trying
from hutch_ls.history.summaries import summarise_restore, summarise_turn
from hutch_ls.history.undo import net_step
from hutch_ls.results import Annotations, Blame, BlamedLine, Hunk, PlacedHunk, Words
from hutch_ls.store.store import Store
from hutch_ls.text.blame import Owners
from hutch_ls.text.diff import Run, bare_lines, changed_runs, moved_to
from hutch_ls.text.encoding import decode
from hutch_ls.text.hunks import hunks_between
from hutch_ls.worktree.read import read_file

_MAX_CACHED_BYTES = 1 << 20


class _Owner(NamedTuple):
    turn: int
    uncertain: bool


def blame(context: Context, path: str, text: str | None) -> Blame:
    path = context.relative(path)
    lines = bare_lines(_present_text(context, path) if text is None else text)
    if not context.has_store:
        return Blame([BlamedLine(number, None, text=line) for number, line in enumerate(lines, 1)], [])
    with context.reading() as store:
        owners = _follow(store, store.changes.of_path(path), lines)
        turns = store.turns.by_numbers({owner.turn for owner in owners if owner})
    blamed = [
        BlamedLine(number, owner.turn if owner else None, bool(owner and owner.uncertain), line)
        for number, (line, owner) in enumerate(zip(lines, owners, strict=True), 1)
    ]
    return Blame(blamed, [summarise_turn(turn) for turn in turns])


def annotate(context: Context, path: str, text: str, only: int | None, limit: int) -> Annotations:
    path, result = context.relative(path), Annotations()
    if not context.has_store:
        return result
    with context.reading() as store:
        draft, lines = Draft(store.contents), bare_lines(text)
        turns = [refs.find_part(store, only).turn] if only else store.turns.newest_at_path(path, limit)
        for turn in reversed(turns):
            changes = store.changes.of_turn_at(turn.number, path)
            if standing.not_undone(store, changes):
                result.turns.append(summarise_turn(turn))
                result.hunks += _place(store, draft, turn.number, changes, lines)
        redo = store.restores.redoable()[-1:]
        if redo and store.changes.touches(redo[0].post or 0, path):
            result.redo = summarise_restore(redo[0])
    result.hunks.sort(key=lambda hunk: hunk.line)
    return result


def _present_text(context: Context, path: str) -> str:
    if context.has_store:
        with trying(context) as work:
            for state in work.editors:
                if buffer := work.buffer(state.editor, path):
                    return buffer.text
    data = read_file(context.root, path, MAX_TEXT_BYTES)
    text = None if data is None else decode(data)
    if text is None:
        hint = "Blame is for text files of up to 16 MiB. `hutch log` lists the versions of any file."
        raise HutchError("not-text", f"{path} is missing, binary or too large.", hint)
    return text


def _follow(store: Store, changes: Sequence[Change], lines: list[str]) -> list[_Owner | None]:
    draft, claims = Draft(store.contents), store.changes.claims(changes)
    open_turns = [turn.number for turn in store.turns.open()]
    # The disk and each buffer have their own line of versions. Text that crosses keeps its owners.
    disk = Owners[_Owner]()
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
            owner = _Owner(claimed[-1].turn, standing.is_doubtful(claimed, open_turns))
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


def _place(
    store: Store, draft: Draft, turn: int, changes: Sequence[Change], lines: list[str]
) -> list[PlacedHunk]:
    step = net_step(draft, changes)
    if (
        not (step.before.known and step.after.content)
        or max(step.before.size, step.after.size) > MAX_TEXT_BYTES
    ):
        return []
    old, new = draft.data(step.before), draft.data(step.after)
    hunks, written = (_remembered if len(old) + len(new) <= 2 * _MAX_CACHED_BYTES else _hunks_and_lines)(
        old, new
    )
    shifts = changed_runs(written, lines)
    gone = standing.reverted_hunks(store, changes)
    placed = (_place_hunk(turn, hunk, shifts, lines) for hunk in hunks if hunk.hunk not in gone)
    return [hunk for hunk in placed if hunk]


def _hunks_and_lines(old: bytes, new: bytes) -> tuple[list[Hunk], list[str]]:
    return hunks_between(old, new), bare_lines(decode(new) or "")


_remembered = lru_cache(maxsize=16)(_hunks_and_lines)


def _place_hunk(turn: int, hunk: Hunk, shifts: list[Run], lines: list[str]) -> PlacedHunk | None:
    """None if nothing of the hunk is left in the text."""
    first = hunk.new_start - 1
    if not hunk.new_lines:
        at = moved_to(shifts, first)
        is_back = lines[at : at + len(hunk.old_lines)] == hunk.old_lines
        return None if is_back else PlacedHunk(turn, hunk.hunk, at + 1, 0, hunk.old_lines, [])
    # The gap below a line stays with that line, whatever is typed above it.
    below = {first + n + 1: (moved_to(shifts, first + n + 1), line) for n, line in enumerate(hunk.new_lines)}
    now = {old: new for old, (new, line) in below.items() if 0 < new <= len(lines) and lines[new - 1] == line}
    if not now:
        return None
    words = [Words(now[word.line], word.start, word.end) for word in hunk.new_words if word.line in now]
    top, bottom = min(now.values()), max(now.values())
    return PlacedHunk(turn, hunk.hunk, top, bottom - top + 1, hunk.old_lines, words)
