"""How much ignored data is guarded, and how much is so much as listed.

What fits is taken whole. What does not may fill only half of the budget, so that a huge data set leaves
room for the small database beside it.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from hutch_ls.model.entries import DataTotals, ancestors, child_of
from hutch_ls.settings import Settings

_NAMED_BEYOND = 1000
"""This many entries past the budget are still listed, so that each can be named when it goes."""


class Budget(NamedTuple):
    files: int
    size: int

    @staticmethod
    def of(settings: Settings) -> "Budget":
        size = min(settings.max_data_size, settings.max_store_size // 2 or settings.max_data_size)
        return Budget(settings.max_data_files, size)

    @property
    def is_on(self) -> bool:
        return bool(self.files and self.size)

    @property
    def entries(self) -> int:
        return self.files + _NAMED_BEYOND


class Admission:
    """Which new ignored folders one scan enters. It counts names, and stops once they are too many."""

    def __init__(
        self,
        prefix: str,
        budget: Budget,
        totals: Callable[[], DataTotals],
        leads_on: Callable[[str], bool],
    ) -> None:
        """`leads_on` says whether a scan would go into a folder."""
        self._prefix = prefix
        self._budget = budget
        self._totals = totals
        self._leads_on = leads_on
        self._taken = 0
        self._fits: dict[str, bool] = {}

    def admits(self, folder: str) -> bool:
        above = next((self._fits[up] for up in ancestors(folder) if up in self._fits), None)
        if above:
            return True
        room = self._room - self._taken
        if above is None:
            count = self._count(folder, room, deep=True)
            self._fits[folder] = count <= room
        if not self._fits.get(folder):
            room -= self._budget.entries // 2
            count = self._count(folder, room, deep=False)
        self._taken += count if count <= room else 0
        return count <= room

    @cached_property
    def _room(self) -> int:
        return self._budget.entries - self._totals().entries

    def _count(self, top: str, most: int, deep: bool) -> int:
        count, folders = 0, [top]
        while folders and count <= most:
            folder = folders.pop()
            with suppress(OSError), os.scandir(self._prefix + folder) as entries:
                for entry in entries:
                    if (count := count + 1) > most:
                        break
                    path = child_of(folder, entry.name)
                    if deep and entry.is_dir(follow_symlinks=False) and self._leads_on(path):
                        folders.append(path)
        return count
