"""Diffs for an editor with no plugin: a patch in a private file, which goes when the server does."""

import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress

from lsprotocol import types

from hutch_ls import places
from hutch_ls.model.diffs import FileDiff
from hutch_ls.server.editor.client import Client
from hutch_ls.server.rpc.uris import uri_of
from hutch_ls.text.patch import git_patch
from hutch_ls.worktree.system import is_running

_KEPT = 10


def show_patch(client: Client, name: str, files: Sequence[FileDiff]) -> None:
    patch = b"".join(map(git_patch, files))
    if not patch:
        client.show("There is no difference to show.")
        return
    folder = os.path.join(_previews_folder(), str(os.getpid()))
    places.make_private_folder(folder)
    # A new name each time, since not every editor reloads a file that it has open.
    earlier = sorted(
        (int(entry.partition("-")[0]), entry) for entry in os.listdir(folder) if re.match(r"\d+-", entry)
    )
    for _, entry in earlier[:-_KEPT]:
        with suppress(OSError):
            os.unlink(os.path.join(folder, entry))
    number = earlier[-1][0] + 1 if earlier else 1
    file = os.path.join(folder, f"{number}-{re.sub('[^A-Za-z0-9.]+', '-', name)[:40]}.diff")
    with open(file, "wb") as stream:
        stream.write(patch)
    client.connection.window_show_document(types.ShowDocumentParams(uri=uri_of(file), take_focus=True))
    if not client.can("window.show_document.support"):
        client.show(f"The diff is in {file}")


def remove_previews() -> None:
    """This server's, and any that a killed one has left."""
    with suppress(OSError):
        for name in os.listdir(_previews_folder()):
            if name.isdecimal() and (int(name) == os.getpid() or not is_running(int(name))):
                shutil.rmtree(os.path.join(_previews_folder(), name), ignore_errors=True)


def _previews_folder() -> str:
    return os.path.join(places.data_folder(), "previews")
