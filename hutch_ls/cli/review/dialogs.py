"""What opens over a tab: a text to read, a comment to write, and a restore's plan."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from hutch_ls.cli.dialogue import answered
from hutch_ls.cli.render.outcome import fork_lines, plan_lines
from hutch_ls.cli.review.desk import Desk, Restore
from hutch_ls.cli.review.looks import ACCENT, FAINT, STRONG, WARNING, Tints
from hutch_ls.cli.review.rows import diff_rows, painted
from hutch_ls.cli.review.sheet import Row, Sheet
from hutch_ls.model.plans import ForkOffer, Question, Restored
from hutch_ls.text.printable import printable


def key(keys: str, action: str, description: str = "", shown: str = "") -> Binding:
    return Binding(keys, action, description, key_display=shown or keys.partition(",")[0], priority=True)


def legend(*pairs: tuple[str, str]) -> Text:
    return Text("  ").join(Text.assemble((keys, ACCENT), f" {effect}") for keys, effect in pairs)


def plan_rows(plan: Restored, tints: Tints) -> list[Row]:
    refusal = [Row.of(Text(printable(plan.refusal), WARNING))] if plan.refusal else []
    return refusal + painted(plan_lines(replace(plan, diffs=None))) + diff_rows(plan.diffs or [], tints)


class Reading(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("escape,q,question_mark", "close"),
        key("enter", "accept"),
        key("down,j", "slide(1)"),
        key("up,k", "slide(-1)"),
        key("pagedown,ctrl+d,space", "slide(12)"),
        key("pageup,ctrl+u", "slide(-12)"),
    ]

    def __init__(self, rows: Sequence[Row]) -> None:
        super().__init__()
        self._sheet, self._keys = Sheet("reading"), Static(legend(("esc", "close")), classes="keys")
        self._rows = rows

    def compose(self) -> ComposeResult:
        yield Vertical(self._sheet, self._keys, classes="dialog")

    def on_mount(self) -> None:
        self._sheet.show(self._rows)

    def action_slide(self, lines: int) -> None:
        self._sheet.slide(lines)

    async def action_accept(self) -> None:
        await self.action_close()

    async def action_close(self) -> None:
        await self.app.pop_screen()


class Forking(Reading):
    """A restore's result, with the offer to take the agent's conversation back too."""

    BINDINGS: ClassVar[list[BindingType]] = [key("f", "fork")]

    def __init__(self, rows: Sequence[Row], desk: Desk, offer: ForkOffer) -> None:
        super().__init__(rows)
        self._desk, self._offer = desk, offer
        keys = legend(("f", "fork it"), ("esc", "leave it"))
        self._keys.update(Text("\n").join([Text(printable(offer.text), STRONG), keys]))

    async def action_fork(self) -> None:
        lines = fork_lines(await self._desk.fork_at(self._offer.checkpoint))
        await self.app.switch_screen(Reading(painted([*lines, "", "This is printed again when you quit."])))


class Planning(Reading):
    """Asks the plan's questions one by one. Enter then writes exactly the plan that is shown."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("y", "accept"),
        key("n", "close"),
        key("backspace", "start_over"),
        *(key(str(number + 1), f"choose({number})") for number in range(5)),
    ]

    def __init__(
        self, desk: Desk, restore: Restore, plan: Restored, on_done: Callable[[Restored], Awaitable[None]]
    ) -> None:
        super().__init__(plan_rows(plan, desk.tints))
        self._desk, self._restore, self._plan, self._on_done = desk, restore, plan, on_done
        self._answers: dict[str, Any] = {}
        self._keys.update(self._choices())

    @property
    def _question(self) -> Question | None:
        return next((each for each in self._plan.questions if each.answer is None), None)

    async def action_choose(self, index: int) -> None:
        if (question := self._question) and index < len(question.choices):
            self._answers = answered(self._answers, [question], str(question.choices[index].value))
            await self._plan_again()

    async def action_start_over(self) -> None:
        self._answers = {}
        await self._plan_again()

    async def action_accept(self) -> None:
        if self._question or self._plan.refusal:
            return
        result = await self._desk.carry_out(self._restore, **self._answers, expect=self._plan.plan_id)
        if result.outcome in ("stale", "conflict") and not result.review:
            await self._plan_again(f"{result.summary}.")
        else:
            await self.action_close()
            await self._on_done(result)

    async def _plan_again(self, notice: str = "") -> None:
        self._plan = await self._desk.call(self._restore, **self._answers, dry_run=True, diffs=True)
        above = [Row.of(Text(printable(notice), WARNING)), Row()] if notice else []
        self._sheet.show_from_top(above + plan_rows(self._plan, self._desk.tints))
        self._keys.update(self._choices())

    def _choices(self) -> Text:
        keys = [] if self._question or self._plan.refusal else [("enter", "go ahead")]
        keys += [("backspace", "answer again")] if self._answers else []
        asking = _asking(self._question) if self._question else ()
        return Text("\n").join([*asking, legend(*keys, ("esc", "write nothing"), ("↑↓", "scroll"))])


def _asking(question: Question) -> Iterator[Text]:
    yield Text(printable(question.text), STRONG)
    for number, choice in enumerate(question.choices, 1):
        yield legend((str(number), printable(choice.label))) + Text(f": {printable(choice.effect)}", FAINT)


class Commenting(ModalScreen[None]):
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [key("escape", "close"), key("enter", "accept")]

    def __init__(self, place: str, on_text: Callable[[str], Awaitable[None]]) -> None:
        super().__init__()
        self._place, self._on_text = place, on_text
        self._input = Input(compact=True)

    def compose(self) -> ComposeResult:
        keys = legend(("enter", "add it to your next prompt"), ("esc", "cancel"))
        title = Text.assemble("Comment on ", (printable(self._place), STRONG))
        yield Vertical(Static(title), self._input, Static(keys), classes="dialog")

    def on_mount(self) -> None:
        self.set_focus(self._input)

    async def action_accept(self) -> None:
        # The last letters may still be on their way to the field.
        arrived = asyncio.Event()
        self._input.call_later(arrived.set)
        await arrived.wait()
        if self._input.value.strip():
            await self._on_text(self._input.value)
        await self.action_close()

    async def action_close(self) -> None:
        await self.app.pop_screen()
