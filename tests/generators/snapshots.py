"""Holding a workspace's latest snapshot against the disk."""

import hashlib
import os
import shutil
import stat
from contextlib import contextmanager
from unittest.mock import patch

from hutch_ls import Workspace
from hutch_ls.model.entries import Kind
from hutch_ls.worktree.scan import Scan
from tests.support import tree


def snapshot(workspace):
    """The latest capture, in the form of `on_disk`."""
    with workspace._context.reading() as store:
        names = store.present.children("")
        seen = names | {
            path: seen for name in names for path, seen in store.present.descendants(name).items()
        }
    kinds = {Kind.FILE: stat.S_IFREG, Kind.FOLDER: stat.S_IFDIR, Kind.LINK: stat.S_IFLNK | 0o777}
    entries = {path: found.entry for path, found in seen.items() if found.entry.kind in kinds}
    return {path: (oct(kinds[entry.kind] | entry.mode), entry.content) for path, entry in entries.items()}


def on_disk(root):
    """Ignored paths too."""
    return {
        path: (mode, None if content is False else hashlib.sha256(os.fsencode(content)).digest())
        for path, (mode, content) in tree(root).items()
    }


def from_scratch(root):
    """What a first snapshot sees, with no watcher and no stat cache."""
    home = root.parent / "fresh"
    with patch.dict(os.environ, HUTCH_HOME=str(home)), Workspace(root) as workspace:
        workspace.init()
        found = snapshot(workspace)
    shutil.rmtree(home)
    return found


@contextmanager
def counting_scans():
    with patch.object(Scan, "everything", autospec=True, side_effect=Scan.everything) as scans:
        yield scans
