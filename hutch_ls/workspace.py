"""The Python API: one workspace and its history. Every method may raise `HutchError`."""

import builtins
import os
from collections.abc import Callable, Sequence
from typing import Any, Unpack

from hutch_ls.history.bisect import in_place as bisect_in_place
from hutch_ls.history.bisect.run import bisect
from hutch_ls.history.commit.run import commit
from hutch_ls.history.query import (
    annotate,
    blame,
    copying,
    diffs,
    file_at,
    file_log,
    listing,
    private,
    selecting,
    status,
)
from hutch_ls.history.query.search.grep import Search
from hutch_ls.history.query.search.pattern import Pattern
from hutch_ls.history.restore import run, talk
from hutch_ls.history.restore.options import Options
from hutch_ls.history.review import comments, keeping, pending
from hutch_ls.history.review.choosing import Choice
from hutch_ls.history.turns import checkpoints, handoff
from hutch_ls.history.upkeep import histories, integrity, retention
from hutch_ls.model.checkpoints import Checkpoint
from hutch_ls.model.deeds import Bisected, Committed, Trial
from hutch_ls.model.diffs import Annotations, Blame, Diff, FileLog
from hutch_ls.model.errors import HutchError
from hutch_ls.model.past import Copied, FileAt, Found
from hutch_ls.model.plans import Cut, Restored, RestoreOptions
from hutch_ls.model.review import Comment, Comments, Kept, Review
from hutch_ls.model.stores import Checked, Pruned, Workspaces
from hutch_ls.model.turns import Handoff, History, Session, Status, Turn
from hutch_ls.operations import command
from hutch_ls.recorder import Recorder


class Workspace(Recorder):
    """Safe to share between threads and beside other processes.

    Paths given to methods are absolute, or relative to the root. Nothing is stored until the first
    turn, `save` or `init`. Methods that say "never waits" take no lock and scan nothing.
    """

    # Checkpoints by hand.

    @command()
    def init(self) -> Status:
        """Make the store and take the first checkpoint."""
        checkpoints.init(self._context)
        return self.status(scan=False)

    @command()
    def save(self, name: str) -> Checkpoint:
        """Take a checkpoint and give it a name."""
        return checkpoints.save(self._context, name)

    @command()
    def forget(self, name: str) -> Checkpoint:
        """Remove a saved name."""
        return checkpoints.forget(self._context, name)

    # Reading history.

    @command(lsp_omits="max_files")
    def list(
        self,
        *,
        all: bool = False,
        session: str | None = None,
        limit: int | None = None,
        stats: bool = False,
        paths: Sequence[str] = (),
        since: str | None = None,
        everywhere: bool = False,
        max_files: int | None = None,
    ) -> History:
        """The newest `limit` turns, oldest first. Never waits.

        `paths` keeps those that changed them, and `since` those at work since an age (`"1h"`) or a date.
        `everywhere` adds the turns of the repository's other worktrees.
        A turn with more changes than `max_files` has a `file_count` in place of its `files`.
        """
        start = None if since is None else selecting.time_of(since)
        wanted = listing.Wanted(all, session, limit, self._context.relative_paths(paths), start, max_files)
        return (listing.history_everywhere if everywhere else listing.history)(self._context, wanted, stats)

    @command()
    def show(self, turn: int | str | None = None, *, scan: bool = False) -> Turn:
        """One turn, by default the newest, with its actions.

        `scan` looks for what a running turn has changed since its last checkpoint. Without, it never waits.
        """
        return listing.show(self._context, turn, scan)

    @command()
    def sessions(self) -> builtins.list[Session]:
        """Every session that has been heard from. Never waits."""
        return listing.sessions(self._context)

    @command()
    def status(self, *, scan: bool = True) -> Status:
        """The present, and what is not protected.

        Without `scan`, it never waits, and leaves `changes`, `unsaved` and `unprotected` empty.
        """
        return status.status(self._context) if scan else status.quick_status(self._context)

    @command()
    def diff(
        self,
        turn: int | str | None = None,
        *,
        to: str | None = None,
        paths: Sequence[str] = (),
        stat: bool = False,
    ) -> Diff:
        """What turn `7` (by default the newest), turns `2..8`, action `7.2` or restore `r3` did.

        With `to`, all that differs from a checkpoint to one or `now`. `stat` adds each file's line counts.
        """
        found = diffs.diff(self._context, turn, to, paths)
        return diffs.with_stat(found) if stat else found

    def require_known(self, paths: Sequence[str]) -> None:
        """Raise `no-such-path`, with a suggestion, for a path that is neither there nor in history."""
        selecting.require_known(self._context, paths)

    @command(lsp_omits="text")
    def blame(self, path: str, *, text: str | None = None) -> Blame:
        """The turn behind each line of a file.

        It reads `text` if given, and then never waits; else the unsaved buffer, or the disk.
        """
        return blame.blame(self._context, path, text)

    def blame_line(self, path: str, text: str, line: int) -> Blame:
        """`blame` of one line, for a hover. It is not part of the public API. Never waits."""
        return blame.blame_line(self._context, path, text, line)

    def annotate(self, path: str, text: str, *, turn: int | None = None, limit: int = 5) -> Annotations:
        """Where the hunks of `turn`, or of the file's newest `limit` turns, stand in `text`. Never waits."""
        return annotate.annotate(self._context, path, text, turn, limit)

    @command()
    def log(self, path: str) -> FileLog:
        """Every recorded version of a file, oldest first. Never waits."""
        return file_log.log(self._context, path)

    @command()
    def export(self, session: str) -> builtins.list[dict[str, Any]]:
        """The session's active turns, as the lines of a `checkpoints.jsonl`."""
        return listing.export(self._context, session)

    # Asking history. A checkpoint is as for `restore`, or `"now"`.

    @command()
    def cat(self, checkpoint: int | str, path: str) -> FileAt:
        """A file as it was on disk at a checkpoint."""
        return file_at.cat(self._context, checkpoint, path)

    @command()
    def copy(self, checkpoint: int | str, folder: str) -> Copied:
        """Write the whole state at a checkpoint to a new or empty folder."""
        return copying.copy(self._context, checkpoint, folder)

    @command(lsp_omits="seconds")
    def grep(
        self,
        pattern: str,
        *,
        paths: Sequence[str] = (),
        ignore_case: bool = False,
        fixed: bool = False,
        limit: int | None = None,
        seconds: int | None = None,
    ) -> Found:
        """The lines that match in any version of any file, and in prompts, commands and replies.

        It fails once the pattern has taken `seconds`.
        """
        return self.search(Pattern(pattern, ignore_case, fixed, seconds), paths, limit).run()

    def search(self, pattern: Pattern, paths: Sequence[str], limit: int | None) -> Search:
        """The first half of `grep`, which looks at the present. The second never waits."""
        return Search(self._context, pattern, paths, limit)

    def commit(
        self, turn: int | str, *, message: str | None = None, uncertain: str | None = None
    ) -> Committed:
        """Commit the changes of turn `7`, or of `"5..7"`, alone. It runs the person's git, with its hooks."""
        return commit(self._context, turn, message, uncertain)

    def bisect(
        self,
        command: Sequence[str],
        *,
        good: int | str | None = None,
        bad: int | str | None = None,
        in_place: bool = False,
        folder: str = ".",
        on_trial: Callable[[Trial], None] = lambda trial: None,
    ) -> Bisected:
        """Find the change that made a command fail. It is run in `folder`, and prints to standard error."""
        return bisect(self._context, command, (good, bad), in_place, folder, on_trial)

    # Restores. A conflict is a result, not an exception.

    @command()
    def rewind(self, turn: int | str, **options: Unpack[RestoreOptions]) -> Restored:
        """Back to just before turn `7` or action `"7.2"`."""
        return run.rewind(self._context, turn, self._checked(options))

    @command()
    def undo(self, **options: Unpack[RestoreOptions]) -> Restored:
        """Take back the newest turn."""
        return run.undo(self._context, self._checked(options))

    @command()
    def revert(self, turn: int | str, **options: Unpack[RestoreOptions]) -> Restored:
        """Take back turn `7`, action `"7.2"` or restore `"r3"` alone."""
        return run.revert(self._context, turn, self._checked(options))

    @command()
    def reapply(self, turn: int | str, **options: Unpack[RestoreOptions]) -> Restored:
        """Merge the changes of turn `7` or action `"7.2"` into the present again."""
        return run.reapply(self._context, turn, self._checked(options))

    @command()
    def restore(self, checkpoint: int | str, **options: Unpack[RestoreOptions]) -> Restored:
        """Exactly as at `7`, `"7.2"`, `"7.end"`, `"r3"`, a saved name, or an id from `log`."""
        return run.restore(self._context, checkpoint, self._checked(options))

    @command()
    def redo(self, restore: str | None = None, **options: Unpack[RestoreOptions]) -> Restored:
        """Reverse restore `"r3"`, or else the newest that has not been redone. None is reversed twice."""
        return run.redo(self._context, restore, self._checked(options))

    @command()
    def recover(self) -> Restored:
        """Finish a restore that was interrupted."""
        return bisect_in_place.recover(self._context) or run.recover(self._context)

    # For `hutch mcp`. They are not part of the public API.

    def revert_own(self, turn: int | str, *, paths: Sequence[str], dry_run: bool) -> Restored:
        """`revert`, for an agent at work: its turn goes on, and only what is surely an agent's goes back."""
        options = self._checked({"paths": paths, "dry_run": dry_run, "uncertain": "keep"})
        return run.revert_own(self._context, turn, options)

    def cut_at(self, checkpoint: int | str) -> Cut:
        """That place in its turn's conversation, for whoever can fork it. Never waits."""
        return talk.cut_at_checkpoint(self._context, checkpoint)

    def private_among(self, paths: Sequence[str]) -> set[str]:
        """Those whose contents no agent is to be shown. Never waits."""
        return private.private_among(self._context, paths)

    # Review. `ids`, `paths`, `turn` and `all` choose among the pending hunks.

    @command()
    def review(self, *, paths: Sequence[str] = (), texts: bool = False) -> Review:
        """The agents' changes that still stand and are not kept. `texts` adds both sides of each file."""
        return pending.review(self._context, paths, texts)

    def review_file(self, path: str, text: str, *, texts: bool = True) -> Review:
        """One file's hunks and comments, as they stand in `text`. Never waits.

        This and `waiting` are not part of the public API. The result is shared, and must not be changed.
        """
        return pending.review_file(self._context, path, text, texts)

    def waiting(self) -> dict[str, int] | None:
        """How many hunks each file had pending at the last checkpoint; None after a flood. Never waits."""
        return pending.waiting(self._context)

    @command()
    def keep(
        self,
        *,
        ids: Sequence[str] = (),
        paths: Sequence[str] = (),
        turn: int | str | None = None,
        all: bool = False,
        undo: bool = False,
    ) -> Kept:
        """Mark hunks as seen and wanted, or with `undo` take the last keep back. It writes no file."""
        if not undo:
            return keeping.keep(
                self._context, Choice.parse("keep", ids, self._context.relative_paths(paths), turn, all)
            )
        if ids or paths or turn is not None or all:
            raise HutchError(
                "usage", "--undo takes back the last keep, whole.", "Leave out the other choices."
            )
        return keeping.unkeep(self._context)

    @command()
    def reject(
        self,
        *,
        ids: Sequence[str] = (),
        turn: int | str | None = None,
        all: bool = False,
        **options: Unpack[RestoreOptions],
    ) -> Restored:
        """Take hunks back. It is a restore that stops no turn."""
        checked = self._checked(options)
        return run.reject(self._context, Choice.parse("reject", ids, checked.paths, turn, all), checked)

    @command()
    def comment_add(self, path: str, line: int, text: str, *, lines: int = 1) -> Comment:
        """Leave a remark on some lines, which reaches the agent with the next prompt."""
        return comments.add(self._context, path, line, lines, text)

    @command()
    def comment_list(self) -> Comments:
        """The comments that have not reached an agent yet."""
        return comments.listed(self._context)

    @command()
    def comment_remove(self, *, ids: Sequence[int] = (), all: bool = False) -> Comments:
        """Remove comments, and return them."""
        return comments.remove(self._context, ids, all)

    # Handoff. `session` defaults to the newest.

    @command()
    def handoff(self, session: str | None = None) -> Handoff | None:
        """What a session has left for the next one."""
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

    @command()
    def prune(self, *, dry_run: bool = False) -> Pruned:
        """Drop the history that the retention settings no longer keep."""
        return retention.prune(self._context, dry_run)

    @command()
    def workspaces(self, *, attach: str | None = None, remove: str | None = None) -> Workspaces:
        """Every history of this user's, whichever workspace is asked.

        The options name one whose folder is gone, by its root or its id. `attach` first gives it to this
        workspace, and `remove` first deletes it for good.
        """
        return histories.workspaces(self._context, attach, remove)

    def tidy(self) -> None:
        """Upkeep for an idle moment: prune if it is due, and let a watcher's next checkpoint be exact."""
        retention.tidy(self._context)

    @command()
    def check(self, *, full: bool = False) -> Checked:
        """Look for damage in the store."""
        return integrity.check(self._context, full)

    def set_aside(self) -> str:
        """Move the store out of the way, whole, so that a new history can begin. Returns where it went."""
        return integrity.set_aside(self._context)

    def _checked(self, options: RestoreOptions) -> Options:
        return Options.parse(self._context, options)
