"""What both tabs have: the bars above and below, keeping up with the agent, restores, undo and help."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Static

from hutch_ls.cli.render.outcome import result_lines
from hutch_ls.cli.render.phrases import numbered
from hutch_ls.cli.review.desk import Deed, Desk, Restore
from hutch_ls.cli.review.dialogs import Forking, Planning, Reading, key, legend
from hutch_ls.cli.review.looks import ACCENT, BAD, CURSOR, FAINT, GOOD, PLAIN, STRONG, WARNING
from hutch_ls.cli.review.rows import painted
from hutch_ls.cli.review.sheet import Row
from hutch_ls.model.errors import HutchError
from hutch_ls.model.plans import Restored
from hutch_ls.model.turns import Status
from hutch_ls.text.printable import printable

TABS = ("review", "turns")
_LOOK_SECONDS = 0.7
_LONGEST_PAUSE = 5
_IDLE_SHARE = 8
"""Looking takes the workspace's lock, so in a large project it is done less often."""


class Tab(Screen[None]):
    NAME: ClassVar[str]
    LEGEND: ClassVar[Sequence[tuple[str, str]]]
    BINDINGS: ClassVar[list[BindingType]] = [
        key("u,z", "undo", "Undo your last keep, reject or rewind"),
        key("tab,shift+tab", "other_tab", "The other tab; also 1 and 2"),
        key("1", "app.tab('review')"),
        key("2", "app.tab('turns')"),
        key("question_mark", "help", "This help", "?"),
        key("q", "app.quit", "Quit. What you have not answered stays pending"),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        self.status = Status(str(desk.workspace.root))
        self._state, self._message = Static(id="state"), Static(id="message")
        self._trouble: object = None

    def body(self) -> Widget:
        raise NotImplementedError

    async def load(self) -> None:
        """Show the present. Nothing moves if nothing has changed."""
        raise NotImplementedError

    def summary(self) -> str:
        raise NotImplementedError

    def go_to(self, ids: Sequence[str]) -> None:
        """The person's own key has changed what is shown, and made those hunks pending again."""

    def compose(self) -> ComposeResult:
        names = (
            Text(f" {number} {name.title()} ", ACCENT + CURSOR if name == self.NAME else PLAIN)
            for number, name in enumerate(TABS, 1)
        )
        yield Horizontal(*(_Label(*each) for each in zip(TABS, names, strict=True)), self._state, id="top")
        yield self.body()
        yield self._message
        yield Static(legend(*self.LEGEND, ("?", "help"), ("q", "quit")), id="legend")

    def on_mount(self) -> None:
        self.run_worker(self._follow())

    async def look(self) -> None:
        self.status = await self.desk.call(self.desk.workspace.status, scan=False)
        await self.load()
        self.show_state()

    async def keep_up(self) -> None:
        try:
            await self.look()
        except HutchError as error:
            self.complain(error)
            self._trouble = self._message.content
        else:
            if self._message.content is self._trouble:
                self.tell("")

    @contextmanager
    def busy(self) -> Iterator[None]:
        """Around a key's work, which may have to wait for the workspace's lock."""
        self.tell("")
        notice = Text("Working…", FAINT)
        timer = asyncio.get_running_loop().call_later(_LOOK_SECONDS, self._message.update, notice)
        try:
            yield
        finally:
            timer.cancel()
            if self._message.content is notice:
                self.tell("")

    def show_state(self) -> None:
        parts = [Text(self.summary(), FAINT)]
        if self.status.open_turns:
            parts.append(Text(f"● {numbered('turn', self.status.open_turns)} at work", GOOD))
        if self.status.pending_restore:
            parts.append(Text("! run `hutch recover`", WARNING))
        elif self.status.failures:
            parts.append(Text("! a checkpoint failed", WARNING))
        self._state.update(Text("  ").join(parts))

    def tell(self, message: str, look: Style = PLAIN) -> None:
        self._message.update(Text(printable(message), look))

    def complain(self, error: HutchError) -> None:
        self.tell(f"{error.message} {error.hint}", BAD)

    async def confirm(self, restore: Restore, ids: Sequence[str] = ()) -> None:
        plan = await self.desk.call(restore, dry_run=True, diffs=True)
        if plan.review or (plan.outcome == "nothing" and not plan.questions):
            await self.restored(plan)
        else:
            on_done = partial(self.restored, ids=ids, told=plan.warnings)
            await self.app.push_screen(Planning(self.desk, restore, plan, on_done))

    async def apply(self, restore: Restore, ids: Sequence[str] = ()) -> None:
        """At once, unless there is something to ask."""
        result = await self.desk.carry_out(restore)
        await (self.confirm(restore, ids) if result.outcome == "conflict" else self.restored(result, ids))

    async def restored(self, result: Restored, ids: Sequence[str] = (), told: Sequence[str] = ()) -> None:
        """`told` has the warnings that its plan has shown."""
        is_redo = result.operation == "redo"
        if is_redo:
            self.desk.done = [deed for deed in self.desk.done if deed.restore != result.target]
        elif result.checkpoint:
            self.desk.done.append(Deed(result.checkpoint, ids))
        await self.after_restore(result)
        self.go_to(ids if is_redo else ())
        if result.checkpoint:
            self.tell(f"{result.summary}." + ("" if is_redo else " u undoes that."))
        else:
            self.tell(f"{result.summary}.", WARNING)
        if result.fork_offer or result.skipped or result.resume or set(result.warnings) - set(told):
            rows, offer = painted(result_lines(result, previewed=False)), result.fork_offer
            await self.app.push_screen(Forking(rows, self.desk, offer) if offer else Reading(rows))

    async def after_restore(self, result: Restored) -> None:
        await self.look()

    async def action_undo(self) -> None:
        if not self.desk.done:
            self.tell("You have done nothing here to undo.")
            return
        deed = self.desk.done.pop()
        if deed.restore:
            await self.apply(self.desk.reversal(deed.restore), deed.ids)
            return
        kept = await self.desk.call(self.desk.workspace.keep, undo=True)
        await self.look()
        self.go_to(kept.ids)
        self.tell(f"{kept.summary}.")

    async def action_other_tab(self) -> None:
        await self.app.run_action(f"tab('{TABS[TABS.index(self.NAME) - 1]}')")

    async def action_help(self) -> None:
        await self.app.push_screen(Reading(list(_help_rows([*self.BINDINGS, *Tab.BINDINGS]))))

    async def _follow(self) -> None:
        pause = _LOOK_SECONDS
        while True:
            await asyncio.sleep(pause)
            began = time.monotonic()
            if self.is_active:
                await self.keep_up()
            pause = min(max(_LOOK_SECONDS, _IDLE_SHARE * (time.monotonic() - began)), _LONGEST_PAUSE)


class _Label(Static):
    def __init__(self, tab: str, text: Text) -> None:
        super().__init__(text, classes="tab")
        self._tab = tab

    def on_click(self) -> None:
        self.app.call_later(self.app.run_action, f"tab('{self._tab}')")


def _help_rows(bindings: Sequence[BindingType]) -> Iterator[Row]:
    yield Row.of(Text("Keys", STRONG))
    for binding in bindings:
        if isinstance(binding, Binding) and binding.description:
            yield Row(binding.description, gutter=f"{binding.key_display:<11}", gutter_look=ACCENT)
