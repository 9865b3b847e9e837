"""Compares the disk with the last capture, by stat alone, and says what has to be read.

A folder's stamp is a digest of its listing and its rules. While that holds, none of its files is looked
up or matched against a pattern, so a scan costs little more than its `lstat` calls.
"""

import os
import stat
import time
from collections.abc import Iterable
from contextlib import suppress
from enum import Enum
from typing import NamedTuple, Protocol

from hutch_ls import places
from hutch_ls.model.entries import (
    ABSENT,
    BUILT_IN,
    UNSEEN,
    WORKTREE,
    DataTotals,
    Entry,
    Kind,
    Note,
    Seen,
    ancestors,
    child_of,
    parent_of,
)
from hutch_ls.settings import Settings
from hutch_ls.spelling import Spellings, with_listed
from hutch_ls.worktree import system
from hutch_ls.worktree.data.budget import Admission, Budget
from hutch_ls.worktree.data.derived import has_derived_name
from hutch_ls.worktree.data.sorting import Sorter
from hutch_ls.worktree.findings import Findings, Pending, uncaptured, unreadable
from hutch_ls.worktree.listing import WATCHMAN_COOKIE, Listing, listing_of
from hutch_ls.worktree.read import is_settled, stamp_of
from hutch_ls.worktree.root import within
from hutch_ls.worktree.rules.ignore import (
    BUILT_IN_FOLDERS,
    VERSION_CONTROL,
    Rules,
    Verdict,
    is_apart,
    rule_files_in,
)
from hutch_ls.worktree.sqlite.files import SHARED_MEMORY, may_be_database
from hutch_ls.worktree.sqlite.users import own_descriptor
from hutch_ls.worktree.survey import survey
from hutch_ls.worktree.watch import Watcher

_MAX_DEPTH = 200
_CAPTURED = (Kind.FILE, Kind.LINK, Kind.UNCAPTURED)


class LastCapture(Protocol):
    def get(self, path: str) -> Seen | None: ...
    def children(self, folder: str) -> dict[str, Seen]: ...
    def descendants(self, folder: str) -> dict[str, Seen]: ...
    def folder_stamps(self) -> dict[str, bytes | None]: ...
    def data_folders(self) -> set[str]: ...
    def data_totals(self) -> DataTotals: ...


class _Access(Enum):
    SCANNED = "all that is visible in it has been compared"
    OPEN = "it is captured, but was not listed now"
    HIDDEN = "only pinned paths in it are captured"
    FORBIDDEN = "nothing in it is captured"
    GONE = "it is not a folder"


class _Place(NamedTuple):
    access: _Access
    rules: Rules


class Scan:
    """One comparison. A `watcher` must have been asked for its dirty paths just before."""

    def __init__(
        self, root: str, settings: Settings, last: LastCapture, watcher: Watcher | None = None
    ) -> None:
        self.findings = Findings()
        self._root, self._prefix = root, os.path.join(root, "")
        self._settings = settings
        self._last = last
        self._watcher = watcher
        self._entered = watcher.entered if watcher else {}
        self._new_files = 0
        self._folder_stamps: dict[str, bytes | None] = {}
        self._surveyed: dict[str, Listing] = {}
        self._places: dict[str, _Place] = {}
        self._own_folder = within(root, places.data_folder()) or within(root, places.stores_folder())
        self._budget = Budget.of(settings)
        self._sorter = Sorter(self._prefix, self._budget.is_on)
        self._admission = Admission(self._prefix, self._budget, last.data_totals, self._leads_on)
        self._were_data: set[str] = set()
        self._reconsiders = False
        self._spellings = Spellings()

    def everything(self, *, new_budget: bool = False) -> None:
        """Data that is past the budget is weighed again only when it changes, or with a `new_budget`."""
        self._reconsiders, self._were_data = new_budget, self._last.data_folders()
        self._entered.clear()
        self._folder_stamps = self._last.folder_stamps()
        # A watched folder has to be listed after its watch is set.
        if not (self._watcher and self._watcher.active):
            stamped = [folder for folder, stamp in self._folder_stamps.items() if folder and stamp]
            self._surveyed = survey(self._prefix, stamped)
        self._enter("", 0, False, self._last.get(""), *self._list("", Rules.above(self._settings.include)))

    def look(self, paths: Iterable[str]) -> None:
        """Compare these paths, the folders that lead to them, and all that is in them.

        A path that ends in a slash is passed over if it is a folder, as it was, with the same permissions.
        """
        for path in sorted(paths):
            if not (path.endswith("/") and self._is_folder_as_before(path[:-1])):
                self._look(path.removesuffix("/"), pin=False)

    def pin(self, paths: Iterable[str]) -> None:
        """As `look`, and capture them even if ignored. Call it last."""
        settled, pending = self.findings.settled, self.findings.pending
        for path in with_listed(self._root, paths):
            listed = settled.get(path), pending.get(path)
            self._look(path, pin=True)
            above = settled.get(parent_of(path))
            # The stamp that its folder has just got says nothing of what a second look found.
            if above and above.entry.kind is Kind.FOLDER and listed != (settled.get(path), pending.get(path)):
                settled[parent_of(path)] = above._replace(stamp=None)

    def _look(self, path: str, pin: bool) -> None:
        access, rules = self._reach(parent_of(path))
        if path == self._own_folder or (access is _Access.SCANNED and not pin):
            return
        last = self._last.get(path)
        pin = pin or bool(last and last.pinned)
        if access is _Access.HIDDEN and not pin:
            return
        if access is _Access.FORBIDDEN:
            self._settle(path, Seen(UNSEEN), last)
            return
        try:
            status = None if access is _Access.GONE else self._status(path)
        except OSError as error:
            self._hide(path, uncaptured(unreadable(error), pinned=pin), last)
            return
        is_folder = status is not None and stat.S_ISDIR(status.st_mode)
        verdict = self._sorter.sort(rules, path, status, is_folder).verdict
        if access is _Access.HIDDEN and (is_folder or verdict is Verdict.FORBIDDEN):
            self._settle(path, Seen(UNSEEN), last)
        elif status is None:
            hidden = verdict is Verdict.IGNORED or bool(last and last.pinned)
            self._remove(path, last, pin and (hidden or self._is_hidden(path)))
        elif access is _Access.HIDDEN:
            self._file(path, status, last, pinned=True)
        elif path not in self._places or self._places[path].access is _Access.OPEN:
            self._compare(path, status, rules, last, pin)

    def _is_folder_as_before(self, path: str) -> bool:
        with suppress(OSError):
            mode, last = os.lstat(self._prefix + path).st_mode, self._last.get(path)
            return bool(stat.S_ISDIR(mode) and last and last.entry == Entry(Kind.FOLDER, stat.S_IMODE(mode)))
        return False

    def _is_hidden(self, path: str) -> bool:
        """Its own folder may be missing, inside one that is not entered."""
        return any(self._reach(folder).access is _Access.HIDDEN for folder in ancestors(path))

    def _reach(self, folder: str) -> _Place:
        """How a folder stands, comparing it and those above it on the way."""
        if folder not in self._places:
            self._places[folder] = self._find_place(folder)
        return self._places[folder]

    def _find_place(self, folder: str) -> _Place:
        if folder in self._entered and (last := self._last.get(folder)) and last.entry.kind is Kind.FOLDER:
            self._sorter.note_folder(folder, last.data)
            return _Place(_Access.OPEN, self._entered[folder])
        absolute = self._prefix + folder
        if not folder:
            return _Place(_Access.OPEN, Rules.above(self._settings.include).entering(absolute, ""))
        parent, _, name = folder.rpartition("/")
        access, rules = above = self._reach(parent)
        if access in (_Access.GONE, _Access.FORBIDDEN):
            return above
        if name in VERSION_CONTROL or folder == self._own_folder:
            return _Place(_Access.FORBIDDEN, rules)
        try:
            status = self._status(folder)
        except OSError:
            return _Place(_Access.HIDDEN, rules)
        is_folder = status is not None and stat.S_ISDIR(status.st_mode)
        sort = self._sorter.sort(rules, folder, None, True)
        if access is _Access.OPEN:
            last = self._last.get(folder)
            known = last is not None and last.entry.kind is Kind.FOLDER and last.data == sort.data
            names = rule_files_in(absolute)
            if status and is_folder and known and sort.is_captured and not is_apart(absolute, names):
                if last and last.entry.mode != stat.S_IMODE(status.st_mode):
                    self._settle(folder, _folder_seen(stat.S_IMODE(status.st_mode), None, sort.data), last)
                self._sorter.note_folder(folder, sort.data)
                return _Place(_Access.OPEN, rules.entering(absolute, folder, names))
            self._look(folder, pin=False)
            if folder in self._places:
                return self._places[folder]
        if not is_folder:
            return _Place(_Access.GONE, rules)
        if sort.verdict is Verdict.FORBIDDEN or (status and system.is_junction(status)):
            return _Place(_Access.FORBIDDEN, rules)
        return _Place(_Access.HIDDEN, rules.entering(absolute, folder))

    def _compare(
        self, path: str, status: os.stat_result, rules: Rules, last: Seen | None, pin: bool = False
    ) -> bool:
        """Returns whether the same stat would always give the same result."""
        is_folder = stat.S_ISDIR(status.st_mode)
        if system.has_reserved_name(path):
            is_shown = rules.verdict(path, path.rpartition("/")[2], is_folder) is Verdict.VISIBLE
            self._hide(path, uncaptured(Note.RESERVED_NAME, status) if is_shown else Seen(BUILT_IN), last)
            return True
        sort = self._sorter.sort(rules, path, status, is_folder)
        if is_folder and sort.is_captured:
            if system.is_junction(status):
                return self._set_apart(path, status, last, BUILT_IN)
            if sort.data and not self._is_admitted(path, status, last):
                return self._leave_past_budget(path, last)
            return self._folder(path, stat.S_IMODE(status.st_mode), sort.data, rules, last)
        if not is_folder:
            pinned = sort.verdict is Verdict.IGNORED and (pin or _stays_followed(last))
            if pinned or sort.is_captured or _is_special(status):
                return self._file(path, status, last, pinned, sort.data and not pinned)
        in_data = parent_of(path) in self._sorter.data_folders
        ignored = Seen(sort.stand_in, identity=self._identity(path, status), data=in_data)
        if is_folder:
            self._hide(path, ignored, last, keep=sort.verdict is not Verdict.FORBIDDEN)
        else:
            self._remove(path, last)
            self._settle(path, ignored, last)
        return True

    def _file(
        self, path: str, status: os.stat_result, last: Seen | None, pinned: bool, data: bool = False
    ) -> bool:
        if last and last.stamp == stamp_of(status):
            stays_out = data and last.entry.note == Note.PAST_BUDGET and not self._reconsiders
            if stays_out or last.entry.kind in (Kind.FILE, Kind.LINK):
                self._settle(path, last._replace(pinned=pinned, data=data), last)
                return True
        is_special = _is_special(status)
        if is_special or (last and last.entry.kind is Kind.FOLDER):
            self._remove(path, last)
        if is_special:
            self._settle(path, Seen(BUILT_IN), last)
            return True
        if 0 < self._settings.max_file_size < status.st_size:
            self._settle(path, uncaptured(Note.TOO_LARGE, status, pinned, data), last)
            return False
        self.findings.settled.pop(path, None)
        self.findings.pending[path] = Pending(status, pinned, last, data)
        self._new_files += last is None and not data
        return is_settled(status, time.time_ns())

    def _folder(self, path: str, mode: int, data: bool, outer: Rules, last: Seen | None) -> bool:
        absolute = self._prefix + path
        is_new = last is None or last.entry.kind is not Kind.FOLDER
        if is_new and 0 < self._settings.max_files < self._new_files:
            self._hide(path, uncaptured(Note.TOO_MANY, data=data), last)
            return False
        if path.count("/") >= _MAX_DEPTH:
            self._hide(path, uncaptured(Note.TOO_DEEP.about(_MAX_DEPTH), data=data), last)
            return False
        self._sorter.note_folder(path, data)
        try:
            listing, rules = self._list(path, outer)
            apart = os.lstat(absolute) if is_apart(absolute, listing.rule_files) else None
        except OSError as error:
            self._hide(path, uncaptured(unreadable(error), data=data), last)
            return False
        if apart:
            return self._set_apart(path, apart, last, WORKTREE if ".git" in listing.rule_files else BUILT_IN)
        if data and len(listing.statuses or ()) > self._budget.entries:
            return self._leave_past_budget(path, last)
        self._enter(path, mode, data, last, listing, rules)
        return True

    def _is_admitted(self, folder: str, status: os.stat_result, last: Seen | None) -> bool:
        if last and last.entry.kind is Kind.FOLDER:
            return True
        if last and last.entry.note == Note.PAST_BUDGET:
            if last.stamp != stamp_of(status):
                self.findings.disturbed.add(folder)
            elif not self._reconsiders:
                return False
        absolute = self._prefix + folder
        return is_apart(absolute, rule_files_in(absolute)) or self._admission.admits(folder)

    def _leave_past_budget(self, folder: str, last: Seen | None) -> bool:
        """Its own stat still shows when something directly in it comes or goes."""
        if self._watcher:
            self._watcher.watch(folder)
        self.findings.disturbed.discard(folder)
        status = self._status(folder)
        seen = Seen(Entry(Kind.UNCAPTURED, note=Note.PAST_BUDGET), status and stamp_of(status), data=True)
        self._hide(folder, seen, last, keep=True)
        return False

    def _set_apart(self, path: str, status: os.stat_result, last: Seen | None, entry: Entry) -> bool:
        self._hide(path, Seen(entry, identity=self._identity(path, status)), last, keep=True)
        return False

    def _enter(
        self, folder: str, mode: int, data: bool, last: Seen | None, listing: Listing, rules: Rules
    ) -> None:
        self._places[folder] = _Place(_Access.SCANNED, rules)
        self._entered[folder] = rules
        if ".git" in listing.rule_files and not data:
            self.findings.repositories.add(folder)
        stamp = self._stamp(folder, listing, rules)
        steady = True
        if listing.statuses is None or self._folder_stamps.get(folder) == stamp:
            for name, inner_mode in listing.subfolders.items():
                if (path := child_of(folder, name)) in self._folder_stamps:
                    known = _folder_seen(inner_mode, self._folder_stamps[path], path in self._were_data)
                    steady &= self._folder(path, inner_mode, known.data, rules, known)
        else:
            children = self._last.children(folder) if last else {}
            for name, status in listing.statuses.items():
                steady &= self._compare(child_of(folder, name), status, rules, children.pop(name, None))
            for name, gone in children.items():
                self._remove(child_of(folder, name), gone, gone.pinned)
        self._settle(folder, _folder_seen(mode, stamp if steady else None, data), last)

    def _list(self, folder: str, outer: Rules) -> tuple[Listing, Rules]:
        """With the rules inside the folder. The listing lacks statuses only if the folder's stamp holds."""
        absolute = self._prefix + folder if folder else self._root
        if listing := self._surveyed.pop(folder, None):
            rules = outer.entering(absolute, folder, listing.rule_files)
            if self._folder_stamps[folder] == self._stamp(folder, listing, rules):
                return listing, rules
        if self._watcher:
            self._watcher.watch(folder)
        # A root that was removed holds nothing.
        statuses = system.list_folder(absolute) if folder or os.path.lexists(absolute) else {}
        if self._own_folder and self._own_folder.rpartition("/")[0] == folder:
            statuses.pop(self._own_folder.rpartition("/")[2], None)
        if not folder:
            statuses = {name: each for name, each in statuses.items() if not name.startswith(WATCHMAN_COOKIE)}
        listing = listing_of(statuses)
        return listing, outer.entering(absolute, folder, listing.rule_files)

    def _stamp(self, folder: str, listing: Listing, rules: Rules) -> bytes:
        guarding = b"%x %x %x" % (*self._budget, folder in self._sorter.data_folders)
        return rules.fingerprint[:16] + listing.digest + guarding

    def _leads_on(self, folder: str) -> bool:
        name = folder.rpartition("/")[2]
        is_left_out = name in VERSION_CONTROL or name in BUILT_IN_FOLDERS or folder == self._own_folder
        return not (is_left_out or has_derived_name(folder, True))

    def _identity(self, path: str, status: os.stat_result) -> str | None:
        """Finding it opens the file, and closing that would drop this process's locks on a database."""
        if path.endswith(SHARED_MEMORY) or (may_be_database(status) and own_descriptor(status) is not None):
            return None
        return system.identity(self._prefix + path, status)

    def _status(self, path: str) -> os.stat_result | None:
        """What is there only by another spelling is not there."""
        try:
            status = system.status_at(self._prefix + path)
            return status if self._spellings.path(self._root, path) == path else None
        except (FileNotFoundError, NotADirectoryError):
            return None

    def _remove(self, path: str, last: Seen | None, pinned: bool = False) -> None:
        if last and last.entry.kind in (Kind.FOLDER, Kind.IGNORED, Kind.UNCAPTURED):
            for inner, seen in self._last.descendants(path).items():
                self._settle(inner, Seen(ABSENT, pinned=seen.pinned), seen)
        self._settle(path, Seen(ABSENT, pinned=pinned), last)

    def _hide(self, path: str, seen: Seen, last: Seen | None, keep: bool = False) -> None:
        """Note a folder that is not entered. With `keep`, the files that were captured in it get pinned."""
        self._settle(path, seen, last)
        if last and last.entry.kind is Kind.FOLDER:
            inside = self._last.descendants(path)
            kept = [inner for inner, known in inside.items() if _stays_followed(known)]
            for inner, known in inside.items():
                self._settle(inner, Seen(UNSEEN), known)
            if keep:
                rules = self._reach(path.rpartition("/")[0]).rules
                self._places[path] = _Place(_Access.HIDDEN, rules.entering(self._prefix + path, path))
                self.pin(kept)

    def _settle(self, path: str, seen: Seen, last: Seen | None) -> None:
        self.findings.pending.pop(path, None)
        if seen == last or (last is None and seen.entry in (ABSENT, UNSEEN) and not seen.pinned):
            self.findings.settled.pop(path, None)
        else:
            self.findings.settled[path] = seen


def _stays_followed(last: Seen | None) -> bool:
    """A file that is in history does not drop out of it by coming to be ignored."""
    return last is not None and (last.pinned or (last.entry.kind in _CAPTURED and not last.data))


def _is_special(status: os.stat_result) -> bool:
    return not (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode))


def _folder_seen(mode: int, stamp: bytes | None, data: bool) -> Seen:
    return Seen(Entry(Kind.FOLDER, mode), stamp, data=data)
