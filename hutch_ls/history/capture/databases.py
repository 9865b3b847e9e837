"""Takes SQLite databases out of a scan's findings, and reads each together with its journals."""

import stat

from hutch_ls.history.work import Work
from hutch_ls.model.entries import ABSENT, Entry, Kind, Note, Seen, parent_of
from hutch_ls.worktree.findings import Findings, Pending, unreadable
from hutch_ls.worktree.read import PIECE_BYTES, UnsteadyError, status_of
from hutch_ls.worktree.sqlite.files import JOURNALS, database_of, may_be_database
from hutch_ls.worktree.sqlite.reading import Copy, is_database, read_database


def read_databases(work: Work, findings: Findings) -> None:
    candidates = {path for path, pending in findings.pending.items() if may_be_database(pending.status)}
    for paths in (findings.pending, findings.settled):
        candidates.update(database_of(path) for path in paths if path.endswith(JOURNALS))
    for path in sorted(candidates):
        if pending := findings.pending.get(path) or _unchanged(work, findings, path):
            _read(work, findings, path, pending)


def _unchanged(work: Work, findings: Findings, path: str) -> Pending | None:
    """A captured database of which only a journal was found changed."""
    seen = findings.settled.get(path) or work.store.present.get(path)
    try:
        status = status_of(work.context.root, path) if seen and seen.entry.kind is Kind.FILE else None
    except OSError:
        return None
    return Pending(status, seen.pinned, seen, seen.data) if seen and status else None


def _read(work: Work, findings: Findings, path: str, database: Pending) -> None:
    file, last = f"{work.context.root}/{path}", database.last
    suffixes = [suffix for suffix in JOURNALS if not _is_left_out(work, findings, path + suffix)]
    known_stamp = last.stamp if last and last.entry.kind is Kind.FILE else None
    try:
        if not (may_be_database(database.status) and is_database(file, database.status)):
            return
        copies = read_database(file, suffixes, known_stamp)
    except FileNotFoundError:
        return
    except OSError as error:
        note = Note.UNSTEADY if isinstance(error, UnsteadyError) else unreadable(error)
        found = {path: database.as_uncaptured(note)}
    else:
        found = {
            path + suffix: _store(work, path + suffix, database, copies.get(suffix))
            for suffix in ("", *suffixes)
        }
    for member, seen in found.items():
        findings.pending.pop(member, None)
        findings.settled[member] = seen
    work.unsteady.add(parent_of(path))


def _is_left_out(work: Work, findings: Findings, journal: str) -> bool:
    seen = findings.settled.get(journal) or work.store.present.get(journal)
    return journal not in findings.pending and seen is not None and not seen.entry.known


def _store(work: Work, path: str, database: Pending, copy: Copy | None) -> Seen:
    """A journal is pinned, or data, if its database is."""
    if copy is None:
        return database.as_seen(ABSENT, None)
    last, contents = work.store.present.state(path), work.store.contents
    if copy.pieces is None:
        return database.as_seen(last, copy.stamp)
    size = sum(map(len, copy.pieces))
    if size > PIECE_BYTES:
        digest = contents.put_pieces(copy.pieces, last.content)
    else:
        digest = contents.put(b"".join(copy.pieces), last.content)
    return database.as_seen(Entry(Kind.FILE, stat.S_IMODE(copy.status.st_mode), digest, size), copy.stamp)
