"""A scrolling list of rows, with a cursor. Only the rows in view are coloured and drawn."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from rich.cells import cell_len, chop_cells
from rich.segment import Segment
from rich.style import Style
from rich.text import Span, Text
from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from hutch_ls.cli.review.looks import ACCENT, CURSOR, FAINT, PLAIN

_MARGIN = 2


@dataclass(slots=True)
class Row:
    """`text` is safe to show."""

    text: str = ""
    spans: Callable[[], Iterable[Span]] = tuple
    gutter: str = ""
    gutter_look: Style = FAINT
    fill: Style = PLAIN
    group: Hashable = None
    """The rows of one group are chosen together."""
    about: object = None
    tail: Text | None = None
    """Stands at the right edge, and the text is cut short of it. Without a tail, the text wraps."""

    @staticmethod
    def of(text: Text, *, group: Hashable = None, about: object = None, tail: Text | None = None) -> "Row":
        spans = [Span(0, len(text), text.style), *text.spans]
        return Row(text.plain, lambda: spans, group=group, about=about, tail=tail)


class _Line(NamedTuple):
    row: int
    start: int
    end: int


class Sheet(ScrollView, can_focus=False):
    class Clicked(Message):
        def __init__(self, sheet: "Sheet", row: int) -> None:
            super().__init__()
            self.sheet, self.row = sheet, row

    def __init__(self, id: str, chosen: Style = PLAIN) -> None:
        super().__init__(id=id)
        self.rows: Sequence[Row] = ()
        self.cursor = 0
        self._chosen = chosen
        self._lines: list[_Line] = []
        self._tops = [0]
        self._width = 0

    @property
    def row(self) -> Row:
        return self.rows[self.cursor] if self.rows else Row()

    def show(self, rows: Sequence[Row], cursor: int = 0) -> None:
        """The cursor keeps its height on the screen, so that nothing jumps under the reader."""
        height = self._tops[self.cursor] - int(self.scroll_y)
        self.rows, self.cursor = rows, max(0, min(cursor, len(rows) - 1))
        self._lay_out()
        self._scroll(self._tops[self.cursor] - height)

    def show_from_top(self, rows: Sequence[Row]) -> None:
        self.show(rows)
        self._scroll(0)

    def move_to(self, row: int) -> None:
        self.cursor = max(0, min(row, len(self.rows) - 1))
        self._reveal(self.cursor, self.cursor, _MARGIN)

    def reveal_group(self) -> None:
        """All of the cursor's group if it fits, and else as much of its start as leaves the cursor seen."""
        if own := self._group():
            self._reveal(own[0], own[-1], 0)
            self._reveal(self.cursor, self.cursor, 0)

    def sees_group(self) -> bool:
        own, top = self._group(), int(self.scroll_y)
        return bool(own) and top < self._tops[own[-1] + 1] and self._tops[own[0]] < top + self.size.height

    def turn_page(self, pages: float) -> None:
        distance = round(pages * self.size.height)
        self._scroll(int(self.scroll_y) + distance)
        if self._lines:
            line = max(0, min(self._tops[self.cursor] + distance, len(self._lines) - 1))
            self.cursor = self._lines[line].row

    def slide(self, lines: float) -> None:
        self._scroll(int(self.scroll_y) + round(lines))

    def on_resize(self) -> None:
        if self._width != self._room():
            self._lay_out()
        if self.row.group is not None:
            self.reveal_group()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and (line := offset.y + int(self.scroll_y)) < len(self._lines):
            self.post_message(self.Clicked(self, self._lines[line].row))

    def render_line(self, y: int) -> Strip:
        if (number := y + int(self.scroll_y)) >= len(self._lines):
            return Strip.blank(self.size.width, self.rich_style)
        index, start, end = self._lines[number]
        row = self.rows[index]
        is_chosen = row.group is not None and row.group == self.row.group
        text = Text(row.text, spans=list(row.spans()))[start:end]
        if row.tail is not None:
            text.truncate(max(1, self._width - row.tail.cell_len), overflow="ellipsis", pad=True)
            text += row.tail
        look = row.gutter_look + CURSOR if row.about and index == self.cursor else row.gutter_look
        gutter = (
            (" " * (len(row.gutter) + _hang(row.text, self._width)), PLAIN) if start else (row.gutter, look)
        )
        fill = self.rich_style + row.fill + (self._chosen if is_chosen else PLAIN)
        if fill.reverse:
            text.spans.clear()
        line = Text.assemble(("▌", ACCENT) if is_chosen else " ", gutter, text)
        segments = Segment.apply_style(line.render(self.app.console), fill)
        return Strip(segments).adjust_cell_length(self.size.width, fill)

    def _group(self) -> list[int]:
        return [index for index, row in enumerate(self.rows) if row.group == self.row.group]

    def _room(self) -> int:
        """Without the bar at the left and the scroll bar's column."""
        return max(self.size.width - 2, 0)

    def _lay_out(self) -> None:
        self._width = self._room()
        self._lines, self._tops = [], []
        for index, row in enumerate(self.rows):
            self._tops.append(len(self._lines))
            wraps = row.tail is None and self._width > 0
            cuts = _breaks(row, self._width) if wraps else ()
            self._lines += [_Line(index, *part) for part in pairwise([0, *cuts, len(row.text)])]
        self._tops.append(len(self._lines))
        self.virtual_size = Size(self._width, len(self._lines))
        self.refresh()

    def _reveal(self, first: int, last: int, margin: int) -> None:
        if self.rows and self.size.height:
            top, bottom = self._tops[first] - margin, self._tops[last + 1] + margin
            self._scroll(min(top, max(int(self.scroll_y), bottom - self.size.height)))

    def _scroll(self, top: int) -> None:
        self.scroll_to(y=max(top, 0), animate=False, immediate=True, force=True)
        self.refresh()


def _hang(text: str, width: int) -> int:
    """How far the later parts of a wrapped row are indented."""
    return min(len(text) - len(text.lstrip(" ")) + 2, width // 4)


def _breaks(row: Row, width: int) -> Iterator[int]:
    """After a space, if one is near the edge."""
    at, room = 0, max(width - len(row.gutter), 8)
    while cell_len(rest := row.text[at : at + 4 * room]) > room:
        head = chop_cells(rest, room)[0]
        room = max(width - len(row.gutter) - _hang(row.text, width), 8)
        at += head.rfind(" ", len(head) // 2) + 1 or len(head)
        yield at
