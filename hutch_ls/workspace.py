"""The Python API: one workspace and its history. Every method may raise `HutchError`."""

from __future__ import annotations

import builtins
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Unpack

from hutch_ls.history.context import Context
from hutch_ls.history.query import annotate, blame, diffs, file_log, listing, status
from hutch_ls.history.restore import run
from hutch_ls.history.restore.options import Options, RestoreOptions
from hutch_ls.history.turns import checkpoints, events, failures, handoff, notices
from hutch_ls.history.upkeep import integrity, retention
from hutch_ls.model.checkpoints import Checkpoint, Failure, Recorded
from hutch_ls.model.editors import Editors, NoEditors
from hutch_ls.settings import Settings
from hutch_ls.worktree.root import find_root

if TYPE_CHECKING:
    from pathlib import Path

    from hutch_ls.model.diffs import Annotations, Blame, Diff, FileLog
    from hutch_ls.model.plans import Restored
    from hutch_ls.model.stores import Checked, Pruned
    from hutch_ls.model.turns import Handoff, History, Session, Status, Turn


class Workspace:
    """Safe to share between threads and beside other processes.

    Paths given to methods are absolute, or relative to the root. Nothing is stored until the first
    turn, `save` or `init`. Methods that say "never waits" take no lock and scan nothing.
    """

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
        from pathlib import Path  # Slow to import, and no event needs it.

        return Path(self._context.root)

    @property
    def settings(self) -> Settings:
        return self._context.settings()

    def configure(self, settings: Mapping[str, object]) -> None:
        """Replace the settings that overrule the files."""
        self._context.configure(settings)

    def close(self) -> None:
        self._context.close()

    def __enter__(self) -> Workspace:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Events. Each returns once its checkpoint is durable.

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
        """`id` is the agent's own name for the turn, and `anchor` whatever a fork of its conversation needs.

        The death of process `pid` interrupts the turn. While a `supervised` one lives, rewinds are refused.
        """
        start = events.TurnStart(
            session, prompt, agent, conversation, reports_actions, edits_buffers, id, pid, supervised, anchor
        )
        return events.begin_turn(self._context, start)

    def end_turn(
        self,
        session: str = "cli",
        *,
        conversation: Sequence[Any] | None = None,
        interrupted: bool = False,
        id: str | None = None,
        anchor: Mapping[str, Any] | None = None,
    ) -> Recorded:
        """`interrupted` says that the agent has stopped early, just now. An `id` ends no other turn."""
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
        """With no `paths`, the tool may write anywhere. With no open turn, one is begun for `agent`."""
        return events.begin_action(self._context, session, tool, id, paths, message_count, agent)

    def end_action(
        self,
        session: str = "cli",
        *,
        id: str | None = None,
        tool: str | None = None,
        paths: Sequence[str] | None = None,
    ) -> Recorded:
        """Ends the newest open action that fits all that is given."""
        return events.end_action(self._context, session, id, tool, paths)

    def end_session(self, session: str) -> Recorded:
        return events.end_session(self._context, session)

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

    def recent_failures(self) -> builtins.list[Failure]:
        """As in `status`, but also while the settings or the store are what fails. Never waits."""
        return failures.recent(self._context)

    def take_notices(self, session: str) -> builtins.list[str]:
        """What the session's agent has yet to be told, once: restores it missed, or a dead session's work."""
        return notices.take(self._context, session)

    # Checkpoints by hand.

    def init(self) -> Status:
        checkpoints.init(self._context)
        return self.status(scan=False)

    def save(self, name: str) -> Checkpoint:
        return checkpoints.save(self._context, name)

    def forget(self, name: str) -> Checkpoint:
        return checkpoints.forget(self._context, name)

    # Reading history.

    def list(
        self, *, all: bool = False, session: str | None = None, limit: int | None = None, stats: bool = False
    ) -> History:
        """The newest `limit` turns, oldest first. Never waits."""
        return listing.history(self._context, all, session, limit, stats)

    def show(self, turn: int | str) -> Turn:
        """Never waits."""
        return listing.show(self._context, turn)

    def sessions(self) -> builtins.list[Session]:
        """Never waits."""
        return listing.sessions(self._context)

    def status(self, *, scan: bool = True) -> Status:
        """Without `scan`, it never waits, and leaves `changes`, `unsaved` and `unprotected` empty."""
        return status.status(self._context) if scan else status.quick_status(self._context)

    def diff(self, turn: int | str, *, to: str | None = None, paths: Sequence[str] = ()) -> Diff:
        """What turn `7`, action `7.2` or restore `r3` did; with `to`, from a checkpoint to one or `now`."""
        return diffs.diff(self._context, turn, to, paths)

    def blame(self, path: str, *, text: str | None = None) -> Blame:
        """Of `text` if given, and then it never waits; else of the unsaved buffer, or the disk."""
        return blame.blame(self._context, path, text)

    def annotate(self, path: str, text: str, *, turn: int | None = None, limit: int = 5) -> Annotations:
        """Where the hunks of `turn`, or of the file's newest `limit` turns, stand in `text`. Never waits."""
        return annotate.annotate(self._context, path, text, turn, limit)

    def log(self, path: str) -> FileLog:
        """Oldest first. Never waits."""
        return file_log.log(self._context, path)

    def export(self, session: str) -> builtins.list[dict[str, Any]]:
        """The session's active turns, as the lines of a `checkpoints.jsonl`."""
        return listing.export(self._context, session)

    # Restores. A conflict is a result, not an exception.

    def rewind(self, turn: int | str, **options: Unpack[RestoreOptions]) -> Restored:
        """Back to just before turn `7` or action `"7.2"`."""
        return run.rewind(self._context, turn, self._checked(options))

    def undo(self, **options: Unpack[RestoreOptions]) -> Restored:
        return run.undo(self._context, self._checked(options))

    def revert(self, turn: int | str, **options: Unpack[RestoreOptions]) -> Restored:
        """Take back turn `7`, action `"7.2"` or restore `"r3"` alone."""
        return run.revert(self._context, turn, self._checked(options))

    def restore(self, checkpoint: int | str, **options: Unpack[RestoreOptions]) -> Restored:
        """Exactly as at `7`, `"7.2"`, `"7.end"`, `"r3"`, a saved name, or an id from `log`."""
        return run.restore(self._context, checkpoint, self._checked(options))

    def redo(self, **options: Unpack[RestoreOptions]) -> Restored:
        return run.redo(self._context, self._checked(options))

    def recover(self) -> Restored:
        return run.recover(self._context)

    # Handoff. `session` defaults to the newest.

    def handoff(self, session: str | None = None) -> Handoff | None:
        return handoff.show(self._context, session)

    def set_handoff(self, session: str | None = None, **fields: str) -> Handoff:
        """The fields are `task`, `step`, `step_title`, `work_item` and `notes`."""
        return handoff.set_fields(self._context, session, fields)

    def clear_handoff(self, session: str | None = None) -> None:
        handoff.clear(self._context, session)

    def export_handoff(self, session: str | None = None) -> dict[str, Any] | None:
        """As a `.polecat-checkpoint.json`."""
        return handoff.export(self._context, session)

    def import_handoff(self, file: str | os.PathLike[str], session: str | None = None) -> Handoff:
        return handoff.import_file(self._context, os.fspath(file), session)

    # Upkeep.

    def prune(self, *, dry_run: bool = False) -> Pruned:
        return retention.prune(self._context, dry_run)

    def tidy(self) -> None:
        """Upkeep for an idle moment: prune if it is due, and let a watcher's next checkpoint be exact."""
        retention.tidy(self._context)

    def check(self, *, full: bool = False) -> Checked:
        return integrity.check(self._context, full)

    def set_aside(self) -> str:
        """Move the store out of the way, whole, so that a new history can begin. Returns where it went."""
        return integrity.set_aside(self._context)

    def _checked(self, options: RestoreOptions) -> Options:
        return Options.parse(self._context, options)
