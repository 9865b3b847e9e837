"""Reads what a scan found changed into the store: within the limits, and on all cores when there is much."""

import os
import stat
from collections import Counter, deque
from collections.abc import Iterator

from hutch_ls.entries import ABSENT, Entry, Kind, Seen, parent_of
from hutch_ls.errors import HutchError
from hutch_ls.history.work import Work
from hutch_ls.store.contents import compress_all, digest_of
from hutch_ls.worktree import system
from hutch_ls.worktree.read import PIECE_BYTES, Reading, UnsteadyError
from hutch_ls.worktree.scan import TOO_MANY, Findings, Pending, uncaptured, unreadable

_ATTEMPTS = 3
_BATCH_FILES = 256
_TOO_BIG = "the workspace is larger than max_store_size"

_Batch = list[tuple[str, Pending]]


def refuse_if_too_large(work: Work, findings: Findings) -> None:
    files, size = Counter[str](), Counter[str]()
    for path, pending in findings.pending.items():
        folder = path.partition("/")[0] + "/" if "/" in path else "./"
        files[folder] += 1
        size[folder] += pending.status.st_size
    if 0 < work.settings.max_files < files.total():
        excess = f"more than {work.settings.max_files:,} files (max_files)"
        largest = [f"{folder} ({count:,} files)" for folder, count in files.most_common(5)]
    elif 0 < work.settings.max_store_size < size.total():
        excess = f"{size.total() / 2**20:,.1f} MiB, more than max_store_size"
        largest = [f"{folder} ({count / 2**20:,.1f} MiB)" for folder, count in size.most_common(5)]
    else:
        return
    message = f"{work.context.root} holds {excess}. The largest folders: {', '.join(largest)}."
    raise HutchError("too-large", message, "Name some in .hutchignore, or raise the limit in .hutch.toml.")


def ration(work: Work, findings: Findings) -> None:
    """New files past the limits are recorded as not captured, so that a flood cannot disable undo."""
    new = [
        path
        for path, pending in findings.pending.items()
        if not (pending.last and pending.last.entry.content)
    ]
    if not new:
        return
    files, size = work.store.present.totals()
    for gone in map(work.store.present.get, findings.settled):
        if gone and gone.entry.content:
            files, size = files - 1, size - gone.entry.size
    for path in sorted(new, key=lambda path: (path.count("/"), findings.pending[path].status.st_size)):
        status, pinned, _ = findings.pending[path]
        too_many = 0 < work.settings.max_files <= files
        if too_many or 0 < work.settings.max_store_size < size + status.st_size:
            del findings.pending[path]
            findings.settled[path] = uncaptured(TOO_MANY if too_many else _TOO_BIG, status, pinned)
        else:
            files, size = files + 1, size + status.st_size


def read_pending(work: Work, pending: dict[str, Pending]) -> Iterator[dict[str, Seen]]:
    """Empties `pending`, in batches."""
    total, done = len(pending), 0
    for seen in _read_batches(work, pending):
        yield seen
        done += len(seen)
        work.context.progress("Snapshot", done, total)


def unsteady_folders(seen: dict[str, Seen]) -> set[str]:
    """Those whose stamps must not vouch for these files."""
    return {parent_of(path) for path, found in seen.items() if found.entry.kind is Kind.UNCAPTURED}


def _read_batches(work: Work, pending: dict[str, Pending]) -> Iterator[dict[str, Seen]]:
    if len(pending) < _BATCH_FILES:
        yield from ({path: _read(work, path, item) for path, item in batch} for batch in _batches(pending))
        return
    from concurrent.futures import Future, ThreadPoolExecutor  # Only a large snapshot needs the import.

    # Other threads only compress. If they read as well, handing the interpreter's lock back and forth
    # at every system call would cost more than they save.
    workers = min(4, system.usable_cores())
    running: deque[tuple[list[bytes], Future[list[bytes]]]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        blocks = system.blocks_read()
        for batch in _batches(pending):
            # Files that are not in memory come far sooner when asked for together.
            if blocks != (blocks := system.blocks_read()):
                system.read_ahead(f"{work.context.root}/{path}" for path, _ in batch)
            whole: dict[bytes, bytes] = {}
            yield {path: _read(work, path, item, whole) for path, item in batch}
            running.append((list(whole), pool.submit(compress_all, list(whole.values()))))
            while len(running) > (workers if pending else 0):
                digests, frames = running.popleft()
                work.store.contents.put_compressed(zip(digests, frames.result(), strict=True))


def _batches(pending: dict[str, Pending]) -> Iterator[_Batch]:
    while pending:
        batch: _Batch = []
        size = 0
        while pending and len(batch) < _BATCH_FILES and size < PIECE_BYTES:
            batch.append(pending.popitem())
            size += batch[-1][1].status.st_size
        yield batch


def _read(work: Work, path: str, pending: Pending, whole: dict[bytes, bytes] | None = None) -> Seen:
    """A content with no earlier version is left in `whole`, if that is given, for the caller to store."""
    status, pinned, last = pending
    file = f"{work.context.root}/{path}"
    similar = last.entry.content if last else None
    for attempt in range(_ATTEMPTS):
        try:
            status = os.lstat(file) if attempt else status
            is_plain = stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)
            if not is_plain or 0 < work.settings.max_file_size < status.st_size:
                break
            reading = Reading(file, status)
            if status.st_size > PIECE_BYTES:
                digest = work.store.contents.put_pieces(reading, similar)
            elif whole is not None and similar is None and status.st_size:
                data = b"".join(reading)
                whole[digest := digest_of(data)] = data
            else:
                digest = work.store.contents.put(b"".join(reading), similar)
            return Seen(_entry(status, digest), reading.stamp, None, pinned)
        except UnsteadyError:
            continue
        except (FileNotFoundError, NotADirectoryError):
            if last is None:
                return Seen(ABSENT, pinned=pinned)
            return uncaptured("it vanished while it was being read", status, pinned)
        except OSError as error:
            return uncaptured(unreadable(error), status, pinned)
    return uncaptured("it kept changing while it was being read", status, pinned)


def _entry(status: os.stat_result, digest: bytes) -> Entry:
    if stat.S_ISLNK(status.st_mode):
        return Entry(Kind.LINK, 0, digest, status.st_size)
    return Entry(Kind.FILE, stat.S_IMODE(status.st_mode), digest, status.st_size)
