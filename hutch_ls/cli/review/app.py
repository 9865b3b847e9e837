"""The program around the two tabs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from textual.actions import ActionParseResult
from textual.app import App
from textual.binding import BindingType
from textual.dom import DOMNode

from hutch_ls.cli.review.desk import Desk
from hutch_ls.cli.review.dialogs import key
from hutch_ls.cli.review.looks import Tints
from hutch_ls.cli.review.pending import PendingTab
from hutch_ls.cli.review.tab import Tab
from hutch_ls.cli.review.turns import TurnsTab
from hutch_ls.link.connect import open_workspace
from hutch_ls.model.errors import HutchError


def run(root: Path, paths: Sequence[str]) -> list[str]:
    """Returns what the person should still see after the screen has gone."""
    with open_workspace(root, watch=True) as workspace:
        desk = Desk(workspace, paths, Tints.of_terminal())
        app = ReviewApp(desk)
        app.run()
    if app.return_code:
        raise HutchError("internal", "The review screen failed.", "`hutch review --list` needs no screen.")
    return desk.parting


class ReviewApp(App[None]):
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [key("ctrl+c", "quit"), key("ctrl+z", "suspend_process")]

    def __init__(self, desk: Desk) -> None:
        super().__init__(ansi_color=True)
        self.theme = "ansi-dark"
        self.add_mode("review", lambda: PendingTab(desk))
        self.add_mode("turns", lambda: TurnsTab(desk))

    async def on_mount(self) -> None:
        # After Ctrl-Z, Textual would draw only what has changed.
        self.app_resume_signal.subscribe(self, lambda _: self.refresh(layout=True))
        await self.action_tab("review")

    async def action_tab(self, name: str) -> None:
        await self.switch_mode(name)
        await self._tab.keep_up()
        self._tab.go_to(())

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        try:
            with self._tab.busy():
                return await super().run_action(action, default_namespace, namespaces)
        except HutchError as error:
            if self.screen is not self._tab:
                await self.pop_screen()
            self._tab.complain(error)
            return True

    @property
    def _tab(self) -> Tab:
        return next(screen for screen in self.screen_stack if isinstance(screen, Tab))
