"""Which part of a change on disk one checkout, pull or rebase brought."""

import hashlib
from contextlib import suppress
from functools import cached_property

from hutch_ls.history.versions.draft import Draft
from hutch_ls.history.versions.merging import take_back
from hutch_ls.model.entries import ABSENT, Entry, Kind, Step, ancestors
from hutch_ls.text.encoding import line_end
from hutch_ls.worktree.git import queries
from hutch_ls.worktree.git.moves import Journey, Move
from hutch_ls.worktree.git.program import NoAnswerError

_LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize {}\n"


class HeadMove:
    """One move of one repository's HEAD. Paths are relative to that repository."""

    def __init__(self, root: str, journey: Journey, draft: Draft) -> None:
        self._root = root
        self._journey = journey
        self._draft = draft

    def version_between(self, step: Step) -> Entry | None:
        if self._moves is None:
            return None
        if Kind.FOLDER in (step.before.kind, step.after.kind) and step.path in self._folders:
            return step.after if ABSENT in (step.before, step.after) else step.before
        version = step.before
        for move in (move for move in self._moves if step.path in move.files):
            old, new = move.files[step.path]
            if self._is(step.after, new) and self._is(version, old):
                version = step.after
                continue
            like = step.after if step.after.kind is Kind.FILE else step.before
            old_entry, new_entry = self._entry(old, like), self._entry(new, like)
            if old_entry is None or new_entry is None:
                return None
            merged = take_back(self._draft, [(new_entry, old_entry)], version)
            if merged.kept != merged.taken:
                # Work that stood in git's way comes back only if the whole change can be undone.
                return step.before if move.overwrites or self._is(step.after, new) else None
            version = merged.taken
        # HEAD can move without the files, as in a soft reset.
        arrived = take_back(self._draft, [(step.before, version)], step.after).taken != step.after
        return version if arrived else step.before

    def swept_away(self, step: Step) -> bool:
        """Whether a step replaced a file's text by a commit's, as a hard reset does."""
        if step.before.content in (None, step.after.content) or self._swept_to is None:
            return False
        return self._is(step.after, self._swept_to.get(step.path, queries.Blob(0, "")))

    @cached_property
    def _moves(self) -> list[Move] | None:
        with suppress(NoAnswerError):
            return self._journey.moves()
        return None

    @cached_property
    def _swept_to(self) -> dict[str, queries.Blob] | None:
        with suppress(NoAnswerError):
            return self._journey.swept_to()
        return None

    @cached_property
    def _folders(self) -> set[str]:
        return {folder for move in self._moves or () for path in move.files for folder in ancestors(path)}

    def _is(self, entry: Entry, blob: queries.Blob) -> bool:
        if entry.content is None or not blob.mode:
            return entry.content is None and not blob.mode
        data = self._draft.data(entry)
        pointer = _LFS_POINTER.format(entry.content.hex(), len(data))
        algorithm = hashlib.sha1 if len(blob.id) == 40 else hashlib.sha256
        forms = (data, data.replace(b"\r\n", b"\n"), pointer.encode())
        return any(algorithm(b"blob %d\0%b" % (len(form), form)).hexdigest() == blob.id for form in forms)

    def _entry(self, blob: queries.Blob, like: Entry) -> Entry | None:
        """The blob as a checkout would write it."""
        if not blob.mode:
            return ABSENT
        data = queries.read_blob(self._root, blob)
        if data is None:
            return None
        if blob.mode == 0o120000:
            return self._draft.make(Kind.LINK, 0, data)
        if b"\r\n" not in data and line_end(self._draft.text(like) or "") == "\r\n":
            data = data.replace(b"\n", b"\r\n")
        mode = like.mode if like.kind is Kind.FILE else 0o644
        if bool(mode & 0o100) != bool(blob.mode & 0o100):
            mode = mode & 0o666 | ((mode & 0o444) >> 2 if blob.mode & 0o100 else 0)
        return self._draft.make(Kind.FILE, mode, data)
