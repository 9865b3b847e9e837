"""One file's bytes at a checkpoint."""

import base64

from hutch_ls.history import refs
from hutch_ls.history.context import Context
from hutch_ls.history.following.trail import Trail
from hutch_ls.history.query.points import entry_at, reading_at
from hutch_ls.history.versions.draft import Draft
from hutch_ls.model.entries import ABSENT, Entry, Kind
from hutch_ls.model.errors import HutchError
from hutch_ls.model.past import FileAt
from hutch_ls.present.paths import shown
from hutch_ls.present.reasons import why
from hutch_ls.store.store import Store
from hutch_ls.text.encoding import decode, text_bytes

_LOG_HINT = "`hutch log FILE` lists a file's versions, and `hutch grep TEXT` finds one by its text."


def cat(context: Context, ref: int | str, file: str) -> FileAt:
    path = context.relative(file)
    with context.reading() as store:
        if version := refs.find_version(store, ref):
            change, entry = version
            names = {stay.path for stay in Trail(store, Draft(store.contents)).stays(path)}
            if change.path not in names:
                message = f"{ref} is a version of {shown(change.path)}, not of {shown(path)}."
                raise HutchError("no-such-file", message, _LOG_HINT)
            return _read(store, ref, path, entry)
    with reading_at(context, ref) as (store, snapshot):
        return _read(store, ref, path, entry_at(store, path, snapshot))


def _read(store: Store, ref: int | str, path: str, entry: Entry) -> FileAt:
    if entry == ABSENT:
        raise HutchError("no-such-file", f"There is no {shown(path)} at checkpoint {ref}.", _LOG_HINT)
    if entry.kind is Kind.FOLDER:
        hint = "Name a file. `hutch copy CHECKPOINT DIR` gives whole folders."
        raise HutchError("no-such-file", f"{shown(path)} is a folder at checkpoint {ref}.", hint)
    if entry.content is None:
        message = f"{shown(path)} was not captured at checkpoint {ref}: {why(entry.note)}."
        raise HutchError("not-captured", message, "`hutch status` lists what is not protected.")
    data = store.contents.get(entry.content)
    text = decode(data)
    exact = None if text is not None and text_bytes(text) == data else base64.b64encode(data).decode()
    return FileAt(path, str(ref), entry.kind is Kind.LINK, len(data), text, data, exact)
