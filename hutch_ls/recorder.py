"""The part of the Python API that records: all that a hook needs when it works alone."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from hutch_ls.history.context import Context
from hutch_ls.history.turns import events, failures, notices
from hutch_ls.model.checkpoints import Failure, Recorded
from hutch_ls.model.editors import Editors, NoEditors
from hutch_ls.operations import event
from hutch_ls.settings import Settings
from hutch_ls.worktree.root import find_root


class Recorder:
    """Takes one workspace's events. Every method may raise `HutchError`."""

    def __init__(
        self,
        folder: str | os.PathLike[str] = ".",
        *,
        editors: Editors | None = None,
        settings: Mapping[str, object] | None = None,
        progress: Callable[[str, int, int], None] | None = None,
        watch: bool = False,
    ) -> None:
        """`progress(label, done, total)` is called during long work; raising from it cancels a checkpoint.

        `watch` keeps a file watcher where there is one, which pays off in a long-lived process.
        """
        root = find_root(os.fspath(folder))
        self._context = Context(root, editors or NoEditors(), settings or {}, progress, watch)

    @property
    def root(self) -> Path:
        return Path(self._context.root)

    @property
    def settings(self) -> Settings:
        return self._context.settings()

    def configure(self, settings: Mapping[str, object]) -> None:
        """Replace the settings that overrule the files."""
        self._context.configure(settings)

    def close(self) -> None:
        self._context.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Events. Each returns once its checkpoint is durable.

    @event("hutch/turnBegin", lsp_omits="pid supervised anchor")
    def begin_turn(
        self,
        session: str = "cli",
        *,
        prompt: str = "",
        agent: str | None = None,
        conversation: Sequence[Any] | None = None,
        reports_actions: bool = False,
        edits_buffers: bool = False,
        id: str | None = None,
        pid: int | None = None,
        supervised: bool = False,
        anchor: Mapping[str, Any] | None = None,
    ) -> Recorded:
        """The agent begins to work on a prompt.

        `id` is the agent's own name for the turn, and `anchor` whatever a fork of its conversation needs.
        The death of process `pid` interrupts the turn. While a `supervised` one lives, rewinds are refused.
        """
        start = events.TurnStart(
            session, prompt, agent, conversation, reports_actions, edits_buffers, id, pid, supervised, anchor
        )
        return events.begin_turn(self._context, start)

    @event("hutch/turnEnd", lsp_omits="anchor")
    def end_turn(
        self,
        session: str = "cli",
        *,
        conversation: Sequence[Any] | None = None,
        interrupted: bool = False,
        id: str | None = None,
        anchor: Mapping[str, Any] | None = None,
    ) -> Recorded:
        """The agent has finished its turn.

        `interrupted` says that it has stopped early, just now. An `id` ends no other turn.
        """
        return events.end_turn(self._context, session, conversation, interrupted, id, anchor)

    @contextmanager
    def turn(
        self,
        prompt: str = "",
        *,
        session: str = "python",
        agent: str | None = None,
        conversation: Sequence[Any] | None = None,
    ) -> Iterator[Recorded]:
        """One turn around a block. `conversation` is read at both ends, so append to it as you go."""
        recorded = self.begin_turn(
            session, prompt=prompt, agent=agent, conversation=conversation, pid=os.getpid()
        )
        interrupted = True
        try:
            yield recorded
            interrupted = False
        finally:
            self.end_turn(session, conversation=conversation, interrupted=interrupted)

    @event("hutch/actionBegin", lsp_omits="agent")
    def begin_action(
        self,
        session: str = "cli",
        *,
        tool: str,
        id: str | None = None,
        paths: Sequence[str] = (),
        message_count: int | None = None,
        agent: str | None = None,
    ) -> Recorded:
        """The agent is about to run a tool.

        With no `paths`, the tool may write anywhere. With no open turn, one is begun for `agent`.
        """
        return events.begin_action(self._context, session, tool, id, paths, message_count, agent)

    @event("hutch/actionEnd", lsp_omits="tool paths")
    def end_action(
        self,
        session: str = "cli",
        *,
        id: str | None = None,
        tool: str | None = None,
        paths: Sequence[str] | None = None,
    ) -> Recorded:
        """A tool has finished. This ends the newest open action that fits all that is given."""
        return events.end_action(self._context, session, id, tool, paths)

    @event("hutch/sessionEnd")
    def end_session(self, session: str) -> Recorded:
        """The agent has gone. Its open turn counts as interrupted."""
        return events.end_session(self._context, session)

    @event()
    def continue_session(self, session: str, parent: str) -> None:
        """Say that `session` is a fork of `parent`, so that rewinds treat the two as one."""
        events.continue_session(self._context, session, parent)

    def record_saves(self) -> None:
        """Take the editors' pending saves into history. Cheap unless a turn is open."""
        events.record_saves(self._context)

    def record_failure(
        self, session: str, event: str, message: str, *, prompt: str = "", agent: str | None = None
    ) -> None:
        """Note that the method named `event` failed and the agent went on. Never waits, never raises."""
        events.record_failure(self._context, session, event, message, prompt, agent)

    def recent_failures(self) -> list[Failure]:
        """As in `status`, but also while the settings or the store are what fails. Never waits."""
        return failures.recent(self._context)

    @event()
    def take_notices(self, session: str) -> list[str]:
        """What the session's agent has yet to be told, once: restores it missed, or a dead session's work."""
        return notices.take(self._context, session)
