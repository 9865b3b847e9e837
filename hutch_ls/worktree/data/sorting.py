"""What a scan is to do with each entry: the ignore rules, and what guarding data adds to them."""

import os
import stat
from typing import NamedTuple

from hutch_ls.model.entries import BUILT_IN, DERIVED, IGNORED, VERSION_CONTROLLED, Entry, parent_of
from hutch_ls.worktree.data.derived import has_derived_name, is_compiled
from hutch_ls.worktree.rules.ignore import VERSION_CONTROL, Rules, Verdict
from hutch_ls.worktree.sqlite import files


class Sort(NamedTuple):
    verdict: Verdict
    data: bool = False
    """Ignored, and to be guarded."""
    stand_in: Entry = IGNORED
    """What is recorded if it is not captured."""

    @property
    def is_captured(self) -> bool:
        return self.data or self.verdict is Verdict.VISIBLE


_VISIBLE = Sort(Verdict.VISIBLE)


class Sorter:
    def __init__(self, prefix: str, guards: bool) -> None:
        self._prefix = prefix
        self._guards = guards
        self.data_folders: set[str] = set()
        """Those that the scan has entered. As in git, all that lies in one is ignored."""

    def note_folder(self, folder: str, is_data: bool) -> None:
        if is_data:
            self.data_folders.add(folder)

    def sort(self, rules: Rules, path: str, status: os.stat_result | None, is_folder: bool) -> Sort:
        verdict = self._verdict(rules, path, is_folder)
        if path.endswith(files.SUFFIXES) and status and verdict is not Verdict.FORBIDDEN:
            if files.is_shared_memory(self._prefix + path, status):
                return Sort(Verdict.BUILT_IN, stand_in=BUILT_IN)
            if files.is_journal(self._prefix + path, status):
                path = files.database_of(path)
                verdict = self._verdict(rules, path, False)
        if verdict is Verdict.VISIBLE:
            return _VISIBLE
        if verdict is Verdict.BUILT_IN:
            return Sort(verdict, stand_in=BUILT_IN)
        if path.rpartition("/")[2] in VERSION_CONTROL:
            return Sort(verdict, stand_in=VERSION_CONTROLLED)
        if has_derived_name(path, is_folder):
            return Sort(verdict, stand_in=DERIVED)
        if verdict is Verdict.FORBIDDEN or not self._guards:
            return Sort(verdict)
        if status and stat.S_ISREG(status.st_mode) and is_compiled(self._prefix + path, status):
            return Sort(verdict, stand_in=DERIVED)
        return Sort(verdict, data=True)

    def _verdict(self, rules: Rules, path: str, is_folder: bool) -> Verdict:
        verdict = rules.verdict(path, path.rpartition("/")[2], is_folder)
        if verdict is Verdict.VISIBLE and self.data_folders and parent_of(path) in self.data_folders:
            return Verdict.IGNORED
        return verdict
