"""The part of the Python API that records: all that a hook needs when it works alone."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from hutch_ls.history.context import Context
from hutch_ls.history.turns import call_events, events, failures, notices, own_undo
from hutch_ls.history.turns.call_events import Call
from hutch_ls.model.checkpoints import Failure, Permission, Recorded
from hutch_ls.model.editors import Editors, NoEditors
from hutch_ls.operations import event
from hutch_ls.settings import Settings
from hutch_ls.worktree.root import find_root
from hutch_ls.worktree.watch import Watcher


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

    # For the link. They are not part of the public API.

    def borrow(self, watcher: Watcher) -> None:
        """Ask this watcher where to look, in place of scanning."""
        self._context.watcher = watcher

    def lend_dirty_paths(self, conditions: object) -> set[str] | None:
        """The watcher's answer, for another process that holds the workspace's lock. Never waits for that."""
        return self._context.lend_dirty_paths(conditions)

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

    @event("hutch/turnEnd", lsp_omits="anchor running lingering continued")
    def end_turn(
        self,
        session: str = "cli",
        *,
        conversation: Sequence[Any] | None = None,
        interrupted: bool = False,
        id: str | None = None,
        anchor: Mapping[str, Any] | None = None,
        reply: str | None = None,
        running: Sequence[Mapping[str, Any]] | None = None,
        lingering: bool = False,
        continued: bool = False,
    ) -> Recorded:
        """The agent has finished its turn, and `reply` is its last message.

        `interrupted` says that it has stopped early, just now. An `id` ends no other turn.
        """
        # For hooks: `running` lists every `Task` that goes on; `lingering`, calls that never ended may go
        # on too; `continued`, an earlier stop was blocked, and its reason may have arrived as a prompt.
        end = events.TurnEnd(
            session, conversation, interrupted, id, anchor, reply, running, lingering, continued
        )
        return events.end_turn(self._context, end)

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

    @event("hutch/actionBegin", lsp_omits="agent turn resumes subagent reports_actions may_be_retry")
    def begin_action(
        self,
        session: str = "cli",
        *,
        tool: str,
        id: str | None = None,
        paths: Sequence[str] = (),
        message_count: int | None = None,
        agent: str | None = None,
        command: str | None = None,
        may_be_denied: bool = False,
        turn: str | None = None,
        resumes: bool = False,
        subagent: str | None = None,
        reports_actions: bool = False,
        may_be_retry: bool = False,
    ) -> Recorded:
        """The agent is about to run a tool.

        With no `paths`, the tool may write anywhere. With no open turn, one is begun for `agent`.
        If it `may_be_denied`, nothing is surely its work until its end is reported.
        """
        # For hooks: `turn` is the id of the turn that it belongs to; with none, it `resumes` the latest.
        # `reports_actions` corrects the turn's. It `may_be_retry` if a denied call had the same `id`.
        start = call_events.CallStart(
            message_count, agent, turn, resumes, subagent, may_be_denied, reports_actions, may_be_retry
        )
        return call_events.begin_action(self._context, Call(session, id, tool, paths, command), start)

    @event("hutch/actionEnd", lsp_omits="tool paths command at background task unannounced")
    def end_action(
        self,
        session: str = "cli",
        *,
        id: str | None = None,
        tool: str | None = None,
        paths: Sequence[str] | None = None,
        failed: bool = False,
        duration_ms: int | None = None,
        command: str | None = None,
        at: float | None = None,
        background: bool = False,
        task: str | None = None,
        unannounced: bool = False,
    ) -> Recorded:
        """A tool has finished. This ends the newest open action that fits all that is given.

        `duration_ms` is how long it ran, without any wait for the person's permission.
        """
        # For hooks: it ended `at` that time, or goes on in the `background` as `task`. If its begin was
        # never heard, `unannounced` records it all the same.
        end = call_events.CallEnd(failed, duration_ms, at, background, task, unannounced)
        return call_events.end_action(self._context, Call(session, id, tool, paths, command), end)

    @event("hutch/sessionEnd")
    def end_session(self, session: str) -> Recorded:
        """The agent has gone. Its open turn counts as interrupted."""
        return events.end_session(self._context, session)

    @event()
    def continue_session(self, session: str, parent: str) -> None:
        """Say that `session` is a fork of `parent`, so that rewinds treat the two as one."""
        events.continue_session(self._context, session, parent)

    # Events that only hooks send. They are not part of the public API.

    @event()
    def resume_turn(self, session: str, *, id: str | None = None, task: str | None = None) -> Recorded:
        """The agent goes on after a prompt that is not the person's, such as the news that `task` is over."""
        return events.resume_turn(self._context, session, id, task)

    @event()
    def note_permission(
        self,
        session: str,
        *,
        answer: Permission,
        id: str | None = None,
        tool: str | None = None,
        command: str | None = None,
        paths: Sequence[str] | None = None,
        at: float | None = None,
    ) -> None:
        """The person has been asked to allow an open call, or has answered."""
        call_events.note_permission(self._context, Call(session, id, tool, paths, command), answer, at)

    @event()
    def note_reply(self, session: str, *, reply: str, id: str | None = None) -> None:
        """What the agent said last, when its stop does not tell. With no `id`, in a turn that has stopped."""
        events.note_reply(self._context, session, reply, id)

    @event()
    def begin_task(self, session: str, *, id: str) -> None:
        """A subagent has started. Its calls belong to the present turn, however long it works."""
        events.begin_task(self._context, session, id)

    @event()
    def end_task(self, session: str, *, id: str | None = None) -> None:
        """A subagent or a background command is over. With no `id`, the only one that runs."""
        events.end_task(self._context, session, id)

    @event()
    def note_own_undo(self, session: str, *, id: str | None = None) -> None:
        """The agent's own undo or redo has put its files where they were before turn `id`, or at the end."""
        own_undo.note(self._context, session, id)

    def count_as_told(self, session: str) -> None:
        """The session's agent knows of the newest restore, and needs no note of it."""
        notices.skip_newest(self._context, session)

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
        """What the session's agent has yet to be told, once: restores, review, or a dead session's work."""
        of_review = []
        if notices.has_news_of_review(self._context, session):
            from hutch_ls.history.query.private import private_among  # noqa: PLC0415
            from hutch_ls.history.review import telling  # noqa: PLC0415 (most hooks never need them)

            of_review = telling.take(self._context, session, private_among)
        return notices.take(self._context, session) + of_review
