"""The first tab: the files that wait, and one file's hunks."""

import posixpath
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from hutch_ls.cli.first_steps import no_turns
from hutch_ls.cli.render.pending import HIDDEN, NOTHING
from hutch_ls.cli.review.code import Place
from hutch_ls.cli.review.desk import Deed, Desk
from hutch_ls.cli.review.dialogs import Commenting, key
from hutch_ls.cli.review.editing import edit
from hutch_ls.cli.review.looks import BAD, FAINT, GOOD, REMARK, STRONG, WARNING
from hutch_ls.cli.review.rows import Page, page_rows, pages_of
from hutch_ls.cli.review.sheet import Row, Sheet
from hutch_ls.cli.review.tab import Tab
from hutch_ls.model.errors import HutchError
from hutch_ls.model.plans import Restored
from hutch_ls.model.review import Comment
from hutch_ls.present.paths import shown
from hutch_ls.present.words import count, spans
from hutch_ls.text.printable import printable

REACTION_SECONDS = 0.6
"""A key that comes this soon after the chosen hunk was replaced was meant for the old one."""
_LETTERS = {"added": ("A", GOOD), "modified": ("M", WARNING), "deleted": ("D", BAD)}


class PendingTab(Tab):
    NAME = "review"
    LEGEND = (
        ("y", "keep"),
        ("n", "reject"),
        ("a/d", "whole file"),
        ("c", "comment"),
        ("j/k", "next"),
        ("u", "undo"),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("y,space", "keep('hunk')", "Keep this hunk", "y space"),
        key("n", "reject('hunk')", "Reject this hunk: the old lines come back"),
        key("a", "keep('file')", "Keep this file's hunks; A keeps every file's", "a A"),
        key("A", "keep('all')"),
        key("d", "reject('file')", "Reject this file's hunks; D every file's. It asks first", "d D"),
        key("D", "reject('all')"),
        key("j", "hunk(1)", "Next and previous hunk", "j k"),
        key("k", "hunk(-1)"),
        key("J,right,l,right_square_bracket", "file(1)", "Next and previous file", "J K → ←"),
        key("K,left,h,left_square_bracket", "file(-1)"),
        key("down", "line(1)", "Next and previous line; PgDn and PgUp turn the page", "↓ ↑"),
        key("up", "line(-1)"),
        key("pagedown", "page(0.9)"),
        key("pageup", "page(-0.9)"),
        key("ctrl+d", "page(0.5)"),
        key("ctrl+u", "page(-0.5)"),
        key("w", "whole", "Show the whole file, or only the hunks"),
        key("e", "edit", "Open the file in $VISUAL or $EDITOR, at this line"),
        key("c", "comment", "Comment on this hunk, or on the line that ↓ has picked"),
        key("x", "uncomment", "Remove this hunk's comment"),
        key("m", "copy", "Copy the comments as Markdown, for an agent with no hooks"),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._pages: dict[str, Page] = {}
        self._page = Page("")
        self._is_whole = False
        self._why_empty = ""
        self._replaced_at = -REACTION_SECONDS
        self._files, self._diff = Sheet("files", desk.tints.chosen), Sheet("diff")
        self._title = Sheet("title")

    def body(self) -> Widget:
        return Horizontal(self._files, Vertical(self._title, self._diff), id="body")

    def summary(self) -> str:
        hunks = [len(page.hunks) for page in self._pages.values() if page.hunks]
        comments = sum(len(page.comments) for page in self._pages.values())
        parts = [f"{count(sum(hunks), 'hunk')} in {count(len(hunks), 'file')}"] if hunks else []
        return ", ".join(parts + [count(comments, "comment")] * bool(comments))

    # Showing.

    async def load(self) -> None:
        workspace = self.desk.workspace
        review = await self.desk.call(workspace.review, paths=self.desk.paths)
        why_empty = HIDDEN if review.hidden else NOTHING if self.status.turn else no_turns(workspace)
        pages, chosen = pages_of(review), self._diff.row.group
        if (pages, why_empty) != (self._pages, self._why_empty):
            self._why_empty = why_empty
            self._take(pages)
            if chosen is not None and self._diff.row.group != chosen:
                self._replaced_at = time.monotonic()

    async def _answered(self, paths: Sequence[str]) -> None:
        """Only that file is read again, so that a key costs the same however many files wait."""
        if paths == [self._page.path] and not (self._page.file and self._page.file.renamed_from):
            review = await self.desk.call(self.desk.workspace.review, paths=paths)
            self._take(
                {path: page for path, page in self._pages.items() if path not in paths} | pages_of(review)
            )
            self.show_state()
        else:
            await self.look()
        self._replaced_at = -REACTION_SECONDS

    async def after_restore(self, result: Restored) -> None:
        await self._answered([file.path for file in result.files])

    def _take(self, pages: dict[str, Page]) -> None:
        """Stay on the chosen hunk. If that has gone, go to the one that followed it."""
        page, row, stops = self._page, self._diff.row, list(self._stops())
        here = stops.index((page.path, row.group)) if (page.path, row.group) in stops else 0
        self._pages = dict(sorted(pages.items(), key=lambda item: posixpath.split(item[0])))
        self._files.show(list(_file_rows(self._pages.values())), self._files.cursor)
        self._files.display = bool(pages)
        old, now = set(stops), list(self._stops())
        onward = set(stops[here:]) | {stop for stop in now if stop[0] == page.path and stop not in old}
        after = [stop for stop in now if stop in onward]
        if page.path in pages and (row.group is None or (page.path, row.group) in now) and page.path:
            self._redraw()
        elif now:
            self._open(*(after or now)[0])
        else:
            self._open(next(iter(self._pages), ""))

    def _stops(self) -> Iterator[tuple[str, object]]:
        return ((page.path, hunk.id) for page in self._pages.values() for hunk in page.hunks)

    def _open(self, path: str, group: object = None) -> None:
        page = self._pages.get(path, Page(""))
        if page.path != self._page.path:
            self._diff.show_from_top([])
        self._page = page
        rows = page_rows(page, self.desk.tints, whole=self._is_whole) or [Row(self._why_empty)]
        starts = (at for at, row in enumerate(rows) if row.group is not None and group in (None, row.group))
        self._diff.show(rows, next(starts, 0))
        self._diff.reveal_group()
        self._show_place()

    def _redraw(self) -> None:
        """The same page, with the cursor on the same row of its group."""
        group, self._page = self._diff.row.group, self._pages[self._page.path]
        depth = sum(row.group == group for row in self._diff.rows[: self._diff.cursor])
        rows = page_rows(self._page, self.desk.tints, whole=self._is_whole)
        own = [at for at, row in enumerate(rows) if row.group == group] or [0]
        self._diff.show(rows, own[min(depth, len(own) - 1)])
        self._show_place()

    def _show_place(self) -> None:
        page, ids = self._page, [hunk.id for hunk in self._page.hunks]
        self._files.move_to(
            next((at for at, row in enumerate(self._files.rows) if row.group == page.path), 0)
        )
        group = self._diff.row.group
        place = f"  {ids.index(str(group)) + 1} of {len(ids)}" if group in ids else ""
        self._title.show([Row.of(_title(page), tail=Text(place, FAINT))])

    # Moving.

    def go_to(self, ids: Sequence[str]) -> None:
        if stop := next((stop for stop in self._stops() if stop[1] in ids), None):
            self._open(*stop)
        self._replaced_at = -REACTION_SECONDS

    def action_hunk(self, step: int) -> None:
        rows, cursor = self._diff.rows, self._diff.cursor
        onward = rows[cursor:] if step > 0 else rows[cursor::-1]
        others = (row.group for row in onward if row.group not in (None, self._diff.row.group))
        if (group := next(others, None)) is not None:
            self._diff.cursor = next(at for at, row in enumerate(rows) if row.group == group)
            self._diff.reveal_group()
            self._show_place()
        elif page := self._neighbour(step):
            self._open(page.path, page.hunks[-1].id if step < 0 and page.hunks else None)

    def action_file(self, step: int) -> None:
        if page := self._neighbour(step):
            self._open(page.path)

    def _neighbour(self, step: int) -> Page | None:
        paths = list(self._pages)
        return self._pages[paths[(paths.index(self._page.path) + step) % len(paths)]] if paths else None

    def action_line(self, step: int) -> None:
        cursor = self._diff.cursor + step
        is_gap = 0 <= cursor < len(self._diff.rows) and self._diff.rows[cursor].about is None
        self._diff.move_to(cursor + step * is_gap)
        self._show_place()

    def action_page(self, pages: float) -> None:
        self._diff.turn_page(pages)
        if self._diff.row.about is None and self._diff.cursor + 1 < len(self._diff.rows):
            self._diff.cursor += 1
        self._show_place()

    def action_whole(self) -> None:
        self._is_whole = not self._is_whole
        self._open(self._page.path, self._diff.row.group)

    def on_sheet_clicked(self, click: Sheet.Clicked) -> None:
        if click.sheet is self._diff:
            self._diff.move_to(click.row)
            self._show_place()
        elif isinstance(path := self._files.rows[click.row].group, str):
            self._open(path)

    # Answering.

    def _chosen(self, extent: str) -> list[str]:
        if time.monotonic() - self._replaced_at < REACTION_SECONDS:
            raise HutchError("stale", "That hunk has just changed, so nothing was done.", "Look again.")
        pages = self._pages.values() if extent == "all" else [self._page]
        ids = [hunk.id for page in pages for hunk in page.hunks]
        ids = [id for id in ids if extent != "hunk" or id == self._diff.row.group]
        if not ids:
            raise HutchError("usage", "No hunk is chosen.", "j goes to the next one." * any(self._stops()))
        if extent == "hunk" and not self._diff.sees_group():
            self._diff.reveal_group()
            raise HutchError("usage", "The chosen hunk was out of sight, so nothing was done.", "Here it is.")
        return ids

    async def action_keep(self, extent: str) -> None:
        kept = await self.desk.call(self.desk.workspace.keep, ids=self._chosen(extent))
        if kept.outcome == "kept":
            self.desk.done.append(Deed(None))
            await self._answered(kept.paths)
            self.tell(f"{kept.summary}. u undoes that.")
        else:
            await self.look()
            self.tell(f"{kept.summary}.", WARNING)

    async def action_reject(self, extent: str) -> None:
        ids = self._chosen(extent)
        await (self.apply if extent == "hunk" else self.confirm)(
            partial(self.desk.workspace.reject, ids=ids), ids
        )

    async def action_comment(self) -> None:
        path, about = self._page.path, self._diff.row.about
        if not isinstance(about, Place | Comment):
            return

        began = {hunk.id: hunk.line for hunk in self._page.hunks if hunk.id == self._diff.row.group}

        async def add(text: str) -> None:
            # An agent may have moved the hunk while the person typed.
            await self._answered([path])
            shift = sum(hunk.line - began[hunk.id] for hunk in self._page.hunks if hunk.id in began)
            line = max(about.line + shift, 1)
            await self.desk.call(self.desk.workspace.comment_add, path, line, text, lines=about.lines)
            await self._answered([path])
            self.tell("The comment goes to the agent with your next prompt.")

        (lines,) = spans([(about.line, about.line + about.lines - 1)])
        await self.app.push_screen(Commenting(f"{shown(path)}:{lines}", add))

    async def action_uncomment(self) -> None:
        near = [self._diff.row, *(row for row in self._diff.rows if row.group == self._diff.row.group)]
        comment = next((row.about for row in near if isinstance(row.about, Comment)), None)
        if comment is None:
            raise HutchError("usage", "There is no comment here.")
        await self.desk.call(self.desk.workspace.comment_remove, ids=[comment.id])
        await self._answered([comment.path])
        self.tell("Removed the comment.")

    async def action_copy(self) -> None:
        found = await self.desk.call(self.desk.workspace.comment_list)
        if not found.comments:
            raise HutchError("usage", "No comment is waiting.")
        self.app.copy_to_clipboard(found.markdown)
        copied = count(len(found.comments), "comment")
        self.tell(f"Sent {copied} to the terminal's clipboard. `hutch comment list` prints the same.")

    async def action_edit(self) -> None:
        if isinstance(about := self._diff.row.about, Place | Comment):
            edit(self.app, self.desk.workspace.root / self._page.path, about.line)
            await self._answered([self._page.path])


def _file_rows(pages: Iterable[Page]) -> Iterator[Row]:
    last = ""
    for page in pages:
        folder, name = posixpath.split(page.path)
        if folder != last:
            yield Row.of(Text(f"{printable(shown(last := folder))}/", FAINT), tail=Text())
        letter = ("»", REMARK)
        if page.file:
            letter = ("R", WARNING) if page.file.renamed_from else _LETTERS[page.file.change]
        tail = Text.assemble(
            (" »" * bool(page.comments and page.file), REMARK), (f" {len(page.hunks) or ''}", FAINT)
        )
        yield Row.of(
            Text.assemble(" " * bool(folder), letter, " ", printable(name)), group=page.path, tail=tail
        )


def _title(page: Page) -> Text:
    title = Text.assemble((printable(shown(page.path)) if page.path else "", STRONG))
    if (file := page.file) and not file.renamed_from:
        title.append(f"  {file.change}", _LETTERS[file.change][1])
    if file and file.unsaved:
        title.append("  unsaved", FAINT)
    return title
