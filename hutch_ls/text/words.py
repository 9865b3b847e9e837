"""Hunks as they are shown: with their lines, and the words that changed in them."""

import re
from collections.abc import Sequence

from hutch_ls.model.diffs import Hunk, Words
from hutch_ls.text.diff import bare_lines
from hutch_ls.text.encoding import decode
from hutch_ls.text.hunks import line_runs

_TOKEN = re.compile(r"\w+|[^\S\n]+|.|\n")
_MAX_RUN_CHARACTERS = 10_000
_MAX_FILE_CHARACTERS = 50_000


def hunks_between(old: bytes, new: bytes) -> list[Hunk]:
    old_lines, new_lines = bare_lines(decode(old) or ""), bare_lines(decode(new) or "")
    differ = WordDiffer()
    hunks = []
    for number, run in enumerate(line_runs(old, new), 1):
        removed, added = old_lines[run.start : run.end], new_lines[run.new_start : run.new_end]
        words = differ.changed_words(removed, run.start + 1, added, run.new_start + 1)
        hunks.append(Hunk(number, run.start + 1, removed, run.new_start + 1, added, *words))
    return hunks


class WordDiffer:
    """One per file. Highlights are a courtesy, so past a budget of characters there are none."""

    def __init__(self) -> None:
        from diff_match_patch import diff_match_patch

        self._budget = _MAX_FILE_CHARACTERS
        self._differ = diff_match_patch()
        self._differ.Diff_Timeout = 0.05

    def changed_words(
        self, old: Sequence[str], old_line: int, new: Sequence[str], new_line: int
    ) -> tuple[list[Words], list[Words]]:
        size = sum(map(len, old)) + sum(map(len, new))
        if not old or not new or size > min(self._budget, _MAX_RUN_CHARACTERS):
            return [], []
        self._budget -= size
        letters: dict[str, str] = {}
        sides = [
            "".join(
                letters.setdefault(token, chr(len(letters))) for token in _TOKEN.findall("\n".join(lines))
            )
            for lines in (old, new)
        ]
        tokens = list(letters)
        pieces = [
            (side, "".join(tokens[ord(letter)] for letter in run))
            for side, run in self._differ.diff_main(*sides, False)
        ]
        return _ranges(pieces, -1, old_line), _ranges(pieces, 1, new_line)


def _ranges(pieces: list[tuple[int, str]], wanted: int, line: int) -> list[Words]:
    ranges: list[Words] = []
    column = 0
    for side, piece in pieces:
        if side == -wanted:
            continue
        for index, part in enumerate(piece.split("\n")):
            if index:
                line, column = line + 1, 0
            if side == wanted and part:
                # Two changes with one character between them read better as one.
                joins = ranges and ranges[-1].line == line and column - ranges[-1].end <= 1
                ranges.append(Words(line, ranges.pop().start if joins else column, column + len(part)))
            column += len(part)
    return ranges
