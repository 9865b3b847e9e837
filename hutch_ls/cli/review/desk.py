"""What the tabs and dialogs share: the workspace, and what has been done to it from this screen."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, ParamSpec, TypeVar

from hutch_ls.agents import fork
from hutch_ls.cli.review.looks import Tints
from hutch_ls.model.plans import Forked, Restored
from hutch_ls.present.titles import fork_by_command
from hutch_ls.workspace import Workspace

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
Restore = Callable[..., Restored]
"""A restore with its target, which takes the usual options."""


class Deed(NamedTuple):
    restore: str | None
    """Its checkpoint; None for a keep."""
    ids: Sequence[str] = ()


@dataclass
class Desk:
    workspace: Workspace
    paths: Sequence[str]
    tints: Tints
    done: list[Deed] = field(default_factory=list)
    parting: list[str] = field(default_factory=list)
    """To print once the screen has closed."""
    _one_at_a_time: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def call(
        self, work: Callable[_Arguments, _Result], *given: _Arguments.args, **named: _Arguments.kwargs
    ) -> _Result:
        """On a thread, and in the order asked, so that an older answer never replaces a newer one."""
        async with self._one_at_a_time:
            return await asyncio.to_thread(work, *given, **named)

    async def carry_out(self, restore: Restore, **options: Any) -> Restored:
        result = await self.call(restore, **options)
        if result.cut:
            await self.call(fork.offer, self.workspace, result)
        if result.fork_offer:
            self.parting = [fork_by_command(result.fork_offer)]
        elif result.resume:
            self.parting = [f"{result.resume_label}: {result.resume}"]
        return result

    async def fork_at(self, checkpoint: str) -> Forked:
        forked = await self.call(fork.fork, self.workspace, checkpoint=checkpoint)
        self.parting = [f"{forked.resume_label}: {forked.resume}"]
        return forked

    def reversal(self, checkpoint: str) -> Restore:
        return partial(self.workspace.redo, checkpoint)
