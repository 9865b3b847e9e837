"""The whole state at a checkpoint, written to another folder."""

import errno
import os

from hutch_ls.history.context import Context, os_error
from hutch_ls.history.query.points import reading_at, tree_at
from hutch_ls.model.checkpoints import Skipped
from hutch_ls.model.entries import Kind
from hutch_ls.model.errors import HutchError
from hutch_ls.model.past import Copied
from hutch_ls.present.reasons import why
from hutch_ls.worktree.rules.ignore import is_version_control
from hutch_ls.worktree.writing.replica import Replica, is_real_folder

# Any other error concerns one path, such as a name that this file system cannot hold.
_FATAL = (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.EACCES, errno.EROFS)
_HINT = "Name a new or empty folder."


def copy(context: Context, ref: int | str, given: str) -> Copied:
    if not given or "\0" in given:
        raise HutchError("usage", f"{given[:80]!r} cannot be a folder.", _HINT)
    result = Copied(str(ref), os.path.abspath(os.path.join(context.root, given)), 0, [])
    with reading_at(context, ref) as (store, snapshot):
        tree = tree_at(store, snapshot)
        _make_empty_folder(result.folder)
        replica = Replica(result.folder, store.contents.pieces)
        for done, (path, entry) in enumerate(sorted(tree.items())):
            context.progress("Copy", done, len(tree))
            try:
                if entry.known:
                    replica.create(path, entry)
                    result.files += entry.content is not None
                elif entry.kind is Kind.UNCAPTURED:
                    result.skipped.append(Skipped(path, f"it was not captured then: {why(entry.note)}"))
            except OSError as error:
                if error.errno in _FATAL:
                    raise os_error(error, f"The copy in {result.folder} is incomplete.") from error
                result.skipped.append(Skipped(path, f"it could not be written: {error.strerror}"))
    return result


def _make_empty_folder(folder: str) -> None:
    if is_version_control(os.path.realpath(folder).replace(os.sep, "/")):
        message = f"{folder} belongs to version control, which Hutch leaves alone."
        raise HutchError("bad-folder", message, _HINT)
    if not os.path.lexists(folder):
        os.makedirs(folder)
    elif not is_real_folder(os.lstat(folder)):
        what = "a link" if os.path.islink(folder) else "not a folder"
        raise HutchError("bad-folder", f"{folder} is {what}, so nothing was copied.", _HINT)
    elif os.listdir(folder):
        raise HutchError("not-empty", f"{folder} is not empty, so nothing was copied.", _HINT)
