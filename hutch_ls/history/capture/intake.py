"""Reads what a scan found changed into the store: within the limits, and on all cores when there is much."""

import os
import stat
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from hutch_ls.history.work import Work
from hutch_ls.model.entries import ABSENT, Entry, Kind, Note, Seen, parent_of
from hutch_ls.model.errors import HutchError
from hutch_ls.store.tables.contents import Parcel
from hutch_ls.worktree import system
from hutch_ls.worktree.findings import Findings, Pending, unreadable
from hutch_ls.worktree.read import PIECE_BYTES, Reading, UnsteadyError, stamp_of

_ATTEMPTS = 3
_BATCH_FILES = 256
# For a smaller file, passing the interpreter's lock at each system call costs more than a thread saves.
_THREAD_FILE_BYTES = 32 << 10
_UNDER_WAY_BYTES = 16 << 20  # Bounds the memory that other threads hold.

_Batch = list[tuple[str, Pending]]


def refuse_if_too_large(work: Work, findings: Findings) -> None:
    files, size = Counter[str](), Counter[str]()
    for path, pending in findings.pending.items():
        if pending.data:
            continue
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
    new = [path for path, pending in findings.pending.items() if not (pending.last_content or pending.data)]
    if not new:
        return
    files, size = work.store.present.totals()
    for gone in map(work.store.present.get, findings.settled):
        if gone and gone.entry.content and not gone.data:
            files, size = files - 1, size - gone.entry.size
    for path in sorted(new, key=lambda path: (path.count("/"), findings.pending[path].status.st_size)):
        status = findings.pending[path].status
        too_many = 0 < work.settings.max_files <= files
        if too_many or 0 < work.settings.max_store_size < size + status.st_size:
            note = Note.TOO_MANY if too_many else Note.STORE_FULL
            findings.settled[path] = findings.pending.pop(path).as_uncaptured(note)
            work.unsteady.add(parent_of(path))
        else:
            files, size = files + 1, size + status.st_size


def read_pending(work: Work, pending: dict[str, Pending]) -> Iterator[dict[str, Seen]]:
    """Empties `pending`, in batches."""
    total, done = len(pending), 0
    for seen in _read_batches(work, pending):
        yield seen
        done += len(seen)
        work.context.progress("Snapshot", done, total)


def _read_batches(work: Work, pending: dict[str, Pending]) -> Iterator[dict[str, Seen]]:
    if len(pending) < _BATCH_FILES:
        yield from ({path: _read(work, path, item) for path, item in batch} for batch in _batches(pending))
        return
    workers = min(4, system.usable_cores())
    under_way: deque[tuple[_Load, Future[None]]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        blocks = system.blocks_read()
        for batch in _batches(pending):
            # Files that are not in memory come far sooner when asked for together.
            if blocks != (blocks := system.blocks_read()):
                system.read_ahead(f"{work.context.root}/{path}" for path, _ in batch)
            load = _Load(work, batch)
            load.read_small()
            under_way.append((load, pool.submit(load.read_large_and_seal)))
            while under_way and (
                not pending
                or under_way[0][1].done()
                or sum(load.size for load, _ in under_way) > _UNDER_WAY_BYTES
            ):
                load, sealing = under_way.popleft()
                sealing.result()
                yield load.store()


class _Load:
    """A batch whose new files take a short cut, partly on another thread."""

    def __init__(self, work: Work, batch: _Batch) -> None:
        self._work = work
        self._batch = batch
        self._new = [
            (path, item)
            for path, item in batch
            if 0 < item.status.st_size <= _UNDER_WAY_BYTES and not item.last_content
        ]
        self._parcel = Parcel()
        self._seen: dict[str, Seen] = {}
        self.size = sum(item.status.st_size for _, item in self._new)

    def read_small(self) -> None:
        self._read_once(new for new in self._new if new[1].status.st_size < _THREAD_FILE_BYTES)

    def read_large_and_seal(self) -> None:
        self._read_once(new for new in self._new if new[1].status.st_size >= _THREAD_FILE_BYTES)
        self._parcel.seal()

    def store(self) -> dict[str, Seen]:
        self._work.store.contents.put_parcel(self._parcel)
        rest = {path: _read(self._work, path, item) for path, item in self._batch if path not in self._seen}
        return self._seen | rest

    def _read_once(self, files: Iterable[tuple[str, Pending]]) -> None:
        root, parcel = self._work.context.root, self._parcel
        for path, pending in files:
            status = pending.status
            reading = Reading(f"{root}/{path}", status)
            try:
                is_pieced = status.st_size > PIECE_BYTES
                digest = parcel.put_pieces(reading) if is_pieced else parcel.put(b"".join(reading))
            except OSError:
                continue  # `store` tries again, and says why if it fails.
            self._seen[path] = pending.as_seen(_entry(status, digest), reading.stamp)


def _batches(pending: dict[str, Pending]) -> Iterator[_Batch]:
    while pending:
        batch: _Batch = []
        size = 0
        while pending and len(batch) < _BATCH_FILES and size < PIECE_BYTES:
            batch.append(pending.popitem())
            size += batch[-1][1].status.st_size
        yield batch


def _read(work: Work, path: str, pending: Pending) -> Seen:
    seen = _read_persistently(work, path, pending)
    # A folder that was away meanwhile comes back with the very listing that its stamp was made from.
    if not seen.entry.content or seen.stamp != stamp_of(pending.status):
        work.unsteady.add(parent_of(path))
    return seen


def _read_persistently(work: Work, path: str, pending: Pending) -> Seen:
    file = f"{work.context.root}/{path}"
    similar = pending.last_content
    for attempt in range(_ATTEMPTS):
        try:
            pending = pending._replace(status=os.lstat(file)) if attempt else pending
            status = pending.status
            is_plain = stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)
            if not is_plain or 0 < work.settings.max_file_size < status.st_size:
                break
            reading = Reading(file, status)
            if status.st_size > PIECE_BYTES:
                digest = work.store.contents.put_pieces(reading, similar)
            else:
                digest = work.store.contents.put(b"".join(reading), similar)
            return pending.as_seen(_entry(status, digest), reading.stamp)
        except UnsteadyError:
            continue
        except (FileNotFoundError, NotADirectoryError):
            return pending.as_uncaptured(Note.VANISHED) if pending.last else pending.as_seen(ABSENT, None)
        except OSError as error:
            return pending.as_uncaptured(unreadable(error))
    return pending.as_uncaptured(Note.UNSTEADY)


def _entry(status: os.stat_result, digest: bytes) -> Entry:
    if stat.S_ISLNK(status.st_mode):
        return Entry(Kind.LINK, 0, digest, status.st_size)
    return Entry(Kind.FILE, stat.S_IMODE(status.st_mode), digest, status.st_size)
