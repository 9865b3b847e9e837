"""Remarks for the agent. Each remembers the text that it was made on, and so can find its lines again."""

from collections.abc import Collection, Sequence

from hutch_ls.history import limits
from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context
from hutch_ls.history.following.trail import Trail
from hutch_ls.history.turns.catch_up import trying, writing
from hutch_ls.history.versions.draft import Draft
from hutch_ls.model.editors import EditorState
from hutch_ls.model.entries import ABSENT, Author, Change, Entry, Kind, is_within
from hutch_ls.model.errors import HutchError
from hutch_ls.model.review import Comment, Comments
from hutch_ls.present import reviews
from hutch_ls.present.paths import shown
from hutch_ls.present.words import count
from hutch_ls.store.store import Store
from hutch_ls.store.tables.review import CommentRow
from hutch_ls.text.code.matching import reformatted
from hutch_ls.text.diff import bare_lines, changed_runs
from hutch_ls.text.encoding import bytes_text, text_bytes


def add(context: Context, path: str, line: int, lines: int, text: str) -> Comment:
    path = context.relative(path)
    limits.check_text("comment", text)
    if not text.strip():
        raise HutchError("usage", "The comment is empty.", "Say what the agent should know or do.")
    with writing(context, creating=True) as work:
        capture(work)
        store = work.store
        now = _text_now(store, work.editors, path)
        if now is None or not (now or store.changes.newest_on_disk(path) or store.present.get(path)):
            hint = "Comments are for the files that Hutch records."
            raise HutchError("no-such-path", f"{shown(path)} is missing or ignored.", hint)
        length = len(bare_lines(now))
        # A removal at the end of a file lies after its last line.
        if line < 1 or lines < 1 or line + lines - 1 > length + (lines == 1):
            message = f"{shown(path)} has {count(length, 'line')}."
            raise HutchError("usage", message, "Name a line or a range in it, such as app.py:12-14.")
        content = store.contents.put(text_bytes(now), store.present.state(path).content)
        row = CommentRow(0, path, line, lines, text, content, store.changes.last_id())
        return _place(store, store.comments.add(row), path, now)


def listed(context: Context) -> Comments:
    if not context.has_store:
        return _with_markdown([])
    with trying(context) as work:
        capture(work)
        return _with_markdown(placed(work.store, work.editors))


def remove(context: Context, ids: Sequence[int], everything: bool) -> Comments:
    if everything == bool(ids):
        raise HutchError("usage", "Say which comments to remove.", "Give either their ids or --all.")
    if everything and not context.has_store:
        return _with_markdown([])
    with writing(context) as work:
        found = [each for each in placed(work.store, work.editors) if everything or each.id in ids]
        if unknown := set(ids) - {comment.id for comment in found}:
            message = f"There is no comment {min(unknown)}; it may have reached the agent already."
            raise HutchError("no-such-comment", message, "`hutch comment list` shows those that wait.")
        work.store.comments.remove(comment.id for comment in found)
    return _with_markdown(found)


def placed(store: Store, editors: Sequence[EditorState], paths: Collection[str] = ()) -> list[Comment]:
    return [
        _place(store, row, path, _text_now(store, editors, path) or "")
        for row, path in _with_names(store)
        if not paths or any(is_within(path, each) for each in paths)
    ]


def placed_in(store: Store, path: str, text: str) -> list[Comment]:
    return [_place(store, row, path, text) for row, name in _with_names(store) if name == path]


def _with_names(store: Store) -> list[tuple[CommentRow, str]]:
    trail = Trail(store, Draft(store.contents))
    return [
        (row, trail.path_now(Change(row.change + 1, 0, row.path, "", ABSENT, ABSENT, Author.PERSON)))
        for row in store.comments.all()
    ]


def _text_now(store: Store, editors: Sequence[EditorState], path: str) -> str | None:
    """Empty for a file that is binary or gone; None for what is no captured file."""
    if buffer := next(filter(None, (state.buffer(path) for state in editors)), None):
        return buffer.text
    entry: Entry = store.present.state(path)
    is_file = entry.kind in (Kind.FILE, Kind.LINK, Kind.ABSENT) and not store.present.is_data(path)
    return Draft(store.contents).text(entry) or "" if is_file else None


def _place(store: Store, row: CommentRow, path: str, text: str) -> Comment:
    old, new = bare_lines(bytes_text(store.contents.get(row.content))), bare_lines(text)
    start, end = row.line - 1, row.line - 1 + row.lines
    code, runs = old[start:end], changed_runs(old, new)
    touched = [run for run in runs if run.start < end and start < run.end]
    first, last = _moved(runs, start, 0), _moved(runs, end - 1, 1)
    is_outdated = False
    if touched:
        layout = reformatted(old, new, touched, path)
        own = [run for run in layout if run.start < end and start < run.end]
        elsewhere = [at for at in range(len(new)) if new[at : at + len(code)] == code]
        if own:
            first = own[0].new_start if own[0].start <= start else first
            last = own[-1].new_end if own[-1].end >= end else last
        elif len(elsewhere) == 1 and any(run.new_start <= elsewhere[0] < run.new_end for run in runs):
            first, last = elsewhere[0], elsewhere[0] + len(code)
        else:
            is_outdated = True
    line = min(first + 1, max(len(new), 1))
    return Comment(
        row.id,
        path,
        line,
        max(last - first, 1),
        row.text,
        code if is_outdated else new[first:last],
        is_outdated,
    )


def _moved(runs: Sequence[tuple[int, int, int, int]], line: int, edge: int) -> int:
    """Where the top (`edge` 0) or the bottom (1) of an old line is now, or else that of what replaced it."""
    shift = 0
    for start, end, new_start, new_end in runs:
        if line < start:
            break
        if line < end and end - start != new_end - new_start:
            return new_end if edge else new_start
        shift = new_end - end
    return line + shift + edge


def _with_markdown(comments: list[Comment]) -> Comments:
    return Comments(comments, reviews.as_markdown(comments))
