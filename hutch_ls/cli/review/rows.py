"""Pending files, diffs and plans, as rows."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from rich.text import Text

from hutch_ls.cli.render.hunks import file_heading, source
from hutch_ls.cli.render.phrases import gist, numbered
from hutch_ls.cli.review.code import Listing, Place
from hutch_ls.cli.review.looks import ACCENT, FAINT, REMARK, STRONG, WARNING, Tints
from hutch_ls.cli.review.sheet import Row
from hutch_ls.model.diffs import FileDiff
from hutch_ls.model.review import Comment, Review, ReviewFile, ReviewHunk
from hutch_ls.model.turns import Turn
from hutch_ls.text.printable import printable

_CONTEXT = 3
_MOST_PROMPTS = 3
_MOST_PREVIEWED = 3000


@dataclass
class Page:
    """What waits in one file: hunks, comments or both."""

    path: str
    file: ReviewFile | None = None
    comments: list[Comment] = field(default_factory=list)
    prompts: Mapping[int, str] = field(default_factory=dict)

    @property
    def hunks(self) -> list[ReviewHunk]:
        return self.file.hunks if self.file else []


def pages_of(review: Review) -> dict[str, Page]:
    turns = {turn.turn: turn for turn in review.turns}
    pages = {}
    for file in review.files:
        prompts = {number: prompt_of(turns[number]) for hunk in file.hunks for number in hunk.turns}
        pages[file.path] = Page(file.path, file, [], prompts)
    for comment in review.comments:
        pages.setdefault(comment.path, Page(comment.path)).comments.append(comment)
    return pages


def prompt_of(turn: Turn) -> str:
    return printable(gist(turn.prompt)) or "(no prompt)"


def page_rows(page: Page, tints: Tints, *, whole: bool) -> list[Row]:
    """A hunk's rows are one group, named by its id."""
    rows: list[Row] = []
    waiting = list(page.comments)
    for row in _hunk_rows(page, page.file, tints, whole) if page.file else ():
        rows.append(row)
        if row.gutter[:-3].strip() and isinstance(row.about, Place):
            for comment in [each for each in waiting if each.line + each.lines - 1 == row.about.line]:
                waiting.remove(comment)
                rows += _comment_rows(comment, row.group, len(row.gutter))
    for comment in waiting:
        rows += [Row()] * bool(rows)
        for number, line in enumerate(comment.code, comment.line):
            rows.append(Row(source(line), gutter=f"{number:>3}   ", group=comment.id, about=comment))
        rows += _comment_rows(comment, comment.id, 6)
    return rows


def diff_rows(files: Sequence[FileDiff], tints: Tints) -> list[Row]:
    rows: list[Row] = []
    for file in (file for file in files if not file.is_old_name):
        if len(rows) > _MOST_PREVIEWED:
            return [*rows, Row(), Row.of(Text("The other files' diffs are not shown.", FAINT))]
        rows += [Row(), *painted([file_heading(file)])]
        listing, shown = Listing(file, tints), 1
        limits = [hunk.new_start for hunk in file.hunks[1:]] + [listing.length + 1]
        for hunk, limit in zip(file.hunks, limits, strict=False):
            first, end = max(shown, hunk.new_start - _CONTEXT), hunk.new_start + len(hunk.new_lines)
            rows += [Row(gutter="  …")] * (1 < shown < first)
            rows += listing.unchanged(first, hunk.new_start)
            rows += listing.removed(hunk.old_start, len(hunk.old_lines), hunk.old_words, hunk.new_start)
            rows += listing.added(hunk.new_start, len(hunk.new_lines), hunk.new_words)
            rows += listing.unchanged(end, shown := min(end + _CONTEXT, limit))
    return rows


def painted(lines: Iterable[str]) -> list[Row]:
    """From lines that were made for the plain terminal."""
    return [Row.of(Text.from_ansi(line)) for line in lines]


def _hunk_rows(page: Page, file: ReviewFile, tints: Tints, whole: bool) -> Iterator[Row]:
    listing, shown = Listing(file.diff, tints), 1
    for index, hunk in enumerate(file.hunks):
        end, heading = hunk.line + len(hunk.new_lines), list(_heading(hunk, page.prompts))
        change = [
            *listing.removed(hunk.old_line, len(hunk.old_lines), hunk.old_words, hunk.line),
            *listing.added(hunk.line, len(hunk.new_lines), hunk.new_words),
        ]
        if whole:
            yield from listing.unchanged(shown, hunk.line)
            own, shown = heading + change, end
        else:
            yield from [Row()] * bool(index)
            own = heading
            if change:
                # Lines between two hunks that are close are shared out between them.
                following = file.hunks[index + 1 : index + 2]
                limit = (end + following[0].line) // 2 if following else listing.length + 1
                own += [*listing.unchanged(max(shown, hunk.line - _CONTEXT), hunk.line), *change]
                own += listing.unchanged(end, shown := min(end + _CONTEXT, limit))
        for row in own:
            row.group = hunk.id
            yield row
    yield from listing.unchanged(shown, listing.length + 1) if whole else ()


def _heading(hunk: ReviewHunk, prompts: Mapping[int, str]) -> Iterator[Row]:
    earlier, latest = hunk.turns[:-_MOST_PROMPTS], hunk.turns[-_MOST_PROMPTS:]
    texts = [Text(numbered("turn", earlier), FAINT)] if earlier else []
    texts += [Text.assemble((f"turn {turn}  ", ACCENT), (prompts[turn], STRONG)) for turn in latest]
    texts = texts or [Text("a turn that has been pruned", FAINT)]
    if hunk.uncertain:
        texts.append(Text("Uncertain: this may not be the agent's.", WARNING))
    if hunk.note:
        texts.append(Text(printable(hunk.note)))
    return (Row.of(text, about=Place(hunk.line, max(len(hunk.new_lines), 1))) for text in texts)


def _comment_rows(comment: Comment, group: Hashable, indent: int) -> Iterator[Row]:
    lines = comment.text.splitlines() + ["(The code has changed since.)"] * comment.outdated
    for line in lines:
        row = Row.of(Text(source(line), REMARK), group=group, about=comment)
        row.gutter, row.gutter_look = f"{'» ':>{indent}}", REMARK
        yield row
