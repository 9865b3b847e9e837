"""The Python API: one workspace and its history. Every method may raise `HutchError`."""

import builtins
import os
from collections.abc import Sequence
from typing import Any, Unpack

from hutch_ls.history.query import annotate, blame, diffs, file_log, listing, status
from hutch_ls.history.restore import run
from hutch_ls.history.restore.options import Options
from hutch_ls.history.turns import checkpoints, handoff
from hutch_ls.history.upkeep import integrity, retention
from hutch_ls.model.checkpoints import Checkpoint
from hutch_ls.model.diffs import Annotations, Blame, Diff, FileLog
from hutch_ls.model.plans import Restored, RestoreOptions
from hutch_ls.model.stores import Checked, Pruned
from hutch_ls.model.turns import Handoff, History, Session, Status, Turn
from hutch_ls.recorder import Recorder


class Workspace(Recorder):
    """Safe to share between threads and beside other processes.

    Paths given to methods are absolute, or relative to the root. Nothing is stored until the first
    turn, `save` or `init`. Methods that say "never waits" take no lock and scan nothing.
    """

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
