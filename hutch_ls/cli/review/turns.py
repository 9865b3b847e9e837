"""The second tab: the turns, and what rewinding to one would do."""

import asyncio
from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.binding import BindingType
from textual.containers import Vertical
from textual.widget import Widget

from hutch_ls.cli.first_steps import no_turns
from hutch_ls.cli.render.hunks import source
from hutch_ls.cli.render.output import clip
from hutch_ls.cli.render.phrases import ago, without_old_names
from hutch_ls.cli.review.desk import Desk
from hutch_ls.cli.review.dialogs import key, plan_rows
from hutch_ls.cli.review.looks import ACCENT, BAD, FAINT, STRONG, WARNING
from hutch_ls.cli.review.rows import diff_rows, prompt_of
from hutch_ls.cli.review.sheet import Row, Sheet
from hutch_ls.cli.review.tab import Tab
from hutch_ls.model.errors import HutchError
from hutch_ls.model.turns import History, Turn
from hutch_ls.present.words import count
from hutch_ls.text.printable import printable

_LISTED_TURNS = 100
_MOST_SAID = 2000


class TurnsTab(Tab):
    NAME = "turns"
    LEGEND = (("enter", "rewind"), ("v", "revert"), ("s", "show turn/plan"), ("j/k", "turn"), ("u", "undo"))
    BINDINGS: ClassVar[list[BindingType]] = [
        key("enter,r", "rewind", "Rewind to before this turn. It asks first", "enter r"),
        key("v", "revert", "Revert this turn alone. It asks first"),
        key("R", "redo", "Redo the last restore, wherever it was made"),
        key("s", "switch", "Show what the turn did, or what rewinding would do"),
        key("j,down", "turn(1)", "Older and newer turn", "j k ↓ ↑"),
        key("k,up", "turn(-1)"),
        key("pagedown,ctrl+d,space", "page(0.8)", "Scroll the preview", "PgDn PgUp"),
        key("pageup,ctrl+u", "page(-0.8)"),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._history: History | None = None
        self._shows_plan = True
        self._list, self._preview = Sheet("turns", desk.tints.chosen), Sheet("preview")
        self._previewing = asyncio.Lock()
        self._previewed: object = None

    def body(self) -> Widget:
        return Vertical(self._list, self._preview, id="body")

    def summary(self) -> str:
        if self._history and self._history.earlier:
            return f"the newest {_LISTED_TURNS}; `hutch list` has all"
        return count(len(self._list.rows), "turn")

    async def load(self) -> None:
        history = await self.desk.call(self.desk.workspace.list, limit=_LISTED_TURNS)
        turns, chosen = history.turns[::-1], self._list.row.group
        cursor = next((at for at, turn in enumerate(turns) if turn.turn == chosen), 0)
        self._list.show([_turn_row(turn, len(str(turns[0].turn))) for turn in turns], cursor)
        if history != self._history:
            self._history = history
            self._list.styles.height = min(len(turns), max(self.size.height // 3, 3)) + 1
            self._list.move_to(cursor)
            await self._show_preview()

    def action_turn(self, step: int) -> None:
        self._list.move_to(self._list.cursor + step)
        self.run_worker(self._show_preview())

    def on_sheet_clicked(self, click: Sheet.Clicked) -> None:
        if click.sheet is self._list:
            self.action_turn(click.row - self._list.cursor)

    def action_switch(self) -> None:
        self._shows_plan = not self._shows_plan
        self.action_turn(0)

    def action_page(self, pages: float) -> None:
        self._preview.slide(pages * self._preview.size.height)

    async def action_rewind(self) -> None:
        if isinstance(turn := self._list.row.group, int):
            await self.confirm(partial(self.desk.workspace.rewind, turn))

    async def action_revert(self) -> None:
        if isinstance(turn := self._list.row.group, int):
            await self.confirm(partial(self.desk.workspace.revert, turn))

    async def action_redo(self) -> None:
        if not self.status.redo:
            raise HutchError("usage", "There is nothing to redo.")
        await self.confirm(self.desk.reversal(self.status.redo[0].checkpoint))

    async def _show_preview(self) -> None:
        """A held key plans only for the turn at which it stops."""
        wanted = self._list.row.group, self._shows_plan
        async with self._previewing:
            if wanted == (self._list.row.group, self._shows_plan):
                rows = await self.desk.call(self._preview_rows, *wanted)
                (self._preview.show if wanted == self._previewed else self._preview.show_from_top)(rows)
                self._previewed = wanted

    def _preview_rows(self, turn: object, shows_plan: bool) -> list[Row]:
        workspace, tints = self.desk.workspace, self.desk.tints
        try:
            if not isinstance(turn, int):
                return [Row(no_turns(workspace))]
            if shows_plan:
                return plan_rows(workspace.rewind(turn, dry_run=True, diffs=True), tints)
            return [*_story(workspace.show(turn)), *diff_rows(workspace.diff(turn).files, tints)]
        except HutchError as error:
            return [Row.of(Text(printable(f"{error.message} {error.hint}"), BAD))]


def _turn_row(turn: Turn, digits: int) -> Row:
    state: str = "not rewindable" if turn.failure else "" if turn.state == "done" else turn.state
    state = state or {"all": "taken back", "part": "partly taken back", None: ""}[turn.taken_back]
    files, agent = count(len(without_old_names(turn.files)), "file"), clip(printable(turn.agent or ""), 10)
    facts = f"  {agent}  {files:>8}  {ago(turn.started_at):>10}"
    text = Text.assemble((f"{turn.turn:>{digits}}  ", ACCENT), prompt_of(turn))
    return Row.of(text, group=turn.turn, tail=Text.assemble((f" {state}", WARNING), (facts, FAINT)))


def _story(turn: Turn) -> Iterator[Row]:
    yield Row.of(Text(f"What turn {turn.turn} did", STRONG))
    commands = "\n".join(action.command for action in turn.actions or () if action.command)
    for label, said in (("prompt", turn.prompt), ("ran", commands), ("reply", turn.reply or "")):
        for index, line in enumerate((said[:_MOST_SAID] + "…" * (len(said) > _MOST_SAID)).splitlines()):
            yield Row(source(line), gutter=f"{'' if index else label:<8}")
