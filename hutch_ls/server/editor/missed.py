"""Finds the turn that changed a file under unsaved text, whose work a save would erase."""

from hutch_ls.server.editor.documents import Document, read_disk
from hutch_ls.text.encoding import as_buffer, shows
from hutch_ls.workspace import Workspace


def missed_turn(workspace: Workspace, path: str, document: Document | None) -> int | None:
    """The newest with a hunk that is on disk, and neither in what the buffer loaded nor in its text."""
    if document is None or document.loaded is None or not document.is_unsaved:
        return None
    data = read_disk(document.file)
    if data is None or shows(data, document.loaded) or (disk := as_buffer(data, document.text)) is None:
        return None
    on_disk, loaded, typed = (
        {(hunk.turn, hunk.hunk) for hunk in workspace.annotate(path, text).hunks}
        for text in (disk, document.loaded, document.text)
    )
    return max((turn for turn, _ in on_disk - loaded - typed), default=None)
