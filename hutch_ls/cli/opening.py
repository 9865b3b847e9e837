"""From the command line to the engine: the current workspace, and the options that many commands share."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from hutch_ls.cli.here import absolute, here
from hutch_ls.cli.render.output import wants_json
from hutch_ls.link.borrowed import BorrowedWatcher
from hutch_ls.link.connect import open_workspace
from hutch_ls.present.paths import seen_from
from hutch_ls.workspace import Workspace
from hutch_ls.worktree.root import relative_path

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.5


@contextmanager
def current_workspace() -> Iterator[Workspace]:
    """The workspace of the current folder (`-C` has moved there), wired to its open editors.

    From here to the command's end, `present.paths` words paths from the current folder, except in JSON.
    """
    with open_workspace(here(), progress=_BAR.advance if sys.stderr.isatty() else None) as workspace:
        workspace.borrow(BorrowedWatcher(str(workspace.root)))
        if not wants_json():
            folder = relative_path(str(workspace.root), here()) or ""
            click.get_current_context().with_resource(seen_from(folder))
        try:
            yield workspace
        finally:
            end_progress()


def check_paths(workspace: Workspace, paths: Sequence[str]) -> None:
    """For options that have always let an unknown path pass. Programs, which ask for JSON, rely on that."""
    if not wants_json():
        workspace.require_known(paths)


def end_progress() -> None:
    """Clear the bar. Call it before printing while the workspace is still open."""
    _BAR.clear()


class _Place(click.Path):
    """A path as the shell means it: relative to the current folder, not to the root."""

    def convert(
        self, value: str | os.PathLike[str], param: click.Parameter | None, ctx: click.Context | None
    ) -> str:
        if not value:
            self.fail("The path is empty.", param, ctx)
        return absolute(value)


PATH = _Place()


class _Bar:
    """Drawn on standard error once the work has proved long, so that quick commands never import rich."""

    def __init__(self) -> None:
        self._began: float | None = None
        self._progress: Progress | None = None

    def advance(self, label: str, done: int, total: int) -> None:
        self._began = self._began or time.monotonic()
        if self._progress is None:
            if time.monotonic() - self._began < _QUIET_SECONDS:
                return
            self._progress = _start_progress()
        self._progress.update(
            self._progress.task_ids[0], description=label, completed=done, total=total or None
        )

    def clear(self) -> None:
        if self._progress:
            self._progress.stop()
        self._began = self._progress = None


def _start_progress() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    progress = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    progress.add_task("", total=None)
    progress.start()
    return progress


_BAR = _Bar()
