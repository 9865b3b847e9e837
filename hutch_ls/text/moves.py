"""Blocks of lines that left one place and turned up, unchanged, in just one other."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from hutch_ls.text.diff import Run, changed_runs

_TELLING_CHARACTERS = 20
_TELLING_LINES = 3


class Edit:
    """One file's lines before and after, without their ends."""

    def __init__(self, old: Sequence[str], new: Sequence[str], runs: list[Run] | None = None) -> None:
        self.old, self.new = old, new
        self.runs = changed_runs(old, new) if runs is None else runs

    @cached_property
    def removed(self) -> set[int]:
        return _covered(self.old, ((run.start, run.end, run.new_start == run.new_end) for run in self.runs))

    @cached_property
    def added(self) -> set[int]:
        return _covered(self.new, ((run.new_start, run.new_end, run.start == run.end) for run in self.runs))


class Block(NamedTuple):
    """Old lines `start` up to `end` are now in the edit numbered `target`, `shift` lines further down."""

    start: int
    end: int
    target: int
    shift: int


class Arrivals:
    """The lines that some edits added."""

    def __init__(self, edits: Sequence[Edit]) -> None:
        self.edits = edits
        self._places: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for target, edit in enumerate(edits):
            for run in edit.runs:
                for at in range(run.new_start, run.new_end):
                    self._places[edit.new[at]].append((target, at))

    def blocks_from(self, source: Edit) -> list[Block]:
        removed = [
            at for run in source.runs for at in range(run.start, run.end) if source.old[at] in self._places
        ]
        counts = Counter(source.old[at] for at in removed)
        blocks: list[Block] = []
        seen = 0
        for at in removed:
            line = source.old[at]
            if at >= seen and counts[line] == len(self._places[line]) == 1 and has_words(line):
                [(target, new_at)] = self._places[line]
                edit = self.edits[target]
                block = _grown(source, edit, Block(at, at + 1, target, new_at - at), seen)
                lines = source.old[block.start : block.end]
                # A single line that turns up in another file, such as an import, may well be chance.
                if is_telling(lines) and (edit is source or sum(map(has_words, lines)) > 1):
                    blocks.append(block)
                    seen = block.end
        return blocks


def has_words(line: str) -> bool:
    return any(map(str.isalnum, line))


def is_telling(lines: Sequence[str]) -> bool:
    """Whether these lines are too much to be the same by chance."""
    enough_lines = sum(map(has_words, lines)) >= _TELLING_LINES
    return enough_lines or sum(map(str.isalnum, "".join(lines))) >= _TELLING_CHARACTERS


def _grown(source: Edit, edit: Edit, block: Block, top: int) -> Block:
    start, end, _, shift = block

    def went_along(at: int) -> bool:
        if not (top <= at < len(source.old) and 0 <= at + shift < len(edit.new)):
            return False
        # A diff often takes a blank line or a brace for one that stayed.
        is_moved = (at in source.removed and at + shift in edit.added) or not has_words(source.old[at])
        return is_moved and source.old[at] == edit.new[at + shift]

    while went_along(start - 1):
        start -= 1
    while went_along(end):
        end += 1
    while start + shift not in edit.added:
        start += 1
    while end - 1 + shift not in edit.added:
        end -= 1
    return block._replace(start=start, end=end)


def _covered(lines: Sequence[str], spans: Iterable[tuple[int, int, bool]]) -> set[int]:
    """Among repeated lines, a diff puts an insertion or a deletion lowest. It may as well lie higher."""
    covered: set[int] = set()
    for start, end, may_slide in spans:
        by = 0
        while may_slide and start < end and by < start and lines[start - by - 1] == lines[end - by - 1]:
            by += 1
        covered.update(range(start - by, end))
    return covered
