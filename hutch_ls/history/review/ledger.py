"""All that review knows of one file: a weave each for its name, its form and its text.

The form is its mode, or that it is a link, and has no line while there is no file. A version that has no
lines to compare, such as a binary one, is one line that names its content.
"""

import codecs
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from os import fsencode
from typing import Any, NamedTuple

from hutch_ls.history.review import carrying
from hutch_ls.history.review.weave import Cell, Verdicts, present_lines
from hutch_ls.history.review.weaving import Edit
from hutch_ls.history.versions.draft import MAX_TEXT_BYTES, Draft
from hutch_ls.history.versions.rejected import FORM_LINES, NAME_LINES
from hutch_ls.model.entries import ABSENT, DISK, Entry, Kind
from hutch_ls.store.tables.restores import Mark, Undone
from hutch_ls.text.diff import Run, changed_runs, split_lines
from hutch_ls.text.encoding import lossless_codec

LINK = b"link"
_WHOLE = b"\0\0whole "
"""No line of text begins so, even in UTF-16."""


class Deed(NamedTuple):
    """One edit."""

    change: int
    """0 for one that is not in the log, such as unsaved typing."""
    before: str
    """The start of the digest of the text that it found."""


@dataclass
class Ledger:
    version: Entry
    """What the weaves give now."""
    name: list[Cell]
    form: list[Cell]
    text: list[Cell]
    holder: str = DISK
    """An editor, while an agent's work is only in its buffer."""
    deeds: dict[int, Deed] = field(default_factory=dict)
    verdicts: Verdicts = field(default_factory=Verdicts)

    @staticmethod
    def begin(draft: Draft, path: str, version: Entry) -> "Ledger":
        weaves = ([fsencode(path)], _form_of(version), lines_of(draft, version))
        name, form, text = ([Cell(line, is_original=True) for line in lines] for lines in weaves)
        return Ledger(version, name, form, text)

    @property
    def cells(self) -> list[Cell]:
        return [*self.name, *self.form, *self.text]

    def copy(self) -> "Ledger":
        return replace(self, deeds=dict(self.deeds), verdicts=self.verdicts.copy())

    def seen_as(self, draft: Draft, path: str, version: Entry) -> "Ledger":
        """As if the person had made the file so."""
        if version == self.version:
            return self
        seen = self.copy()
        seen.edit(draft, path, version)
        return seen

    def edit(self, draft: Draft, path: str, version: Entry, change: int = 0, turn: int | None = None) -> None:
        """With a `turn` it is an agent's edit."""
        number, verdicts = max(self.deeds, default=0) + 1, self.verdicts
        if turn is not None:
            verdicts.turns[number] = turn
        returns = (edit for edit in reversed(self.deeds) if self.deeds[edit].before == _short(version))
        earlier = next(returns, 0)
        self.deeds[number] = Deed(change, _short(self.version))
        self.name = _rewoven(Edit(verdicts, number, NAME_LINES), self.name, [fsencode(path)])
        self.form = _rewoven(Edit(verdicts, number, FORM_LINES), self.form, _form_of(version))
        old, lines = present_lines(self.text, verdicts), lines_of(draft, version)
        edit = Edit(verdicts, number)
        if old == lines:
            pass
        elif earlier and (cells := edit.back_to(self.text, lines, earlier)) is not None:
            self.text = cells
        elif turn is not None:
            self._edit_by_agent(edit, path, old, lines)
        else:
            wholes = (line for line in chain(lines, (cell.text for cell in self.text)) if is_whole(line))
            edit.takes_over = version == ABSENT or any(wholes)
            self._edit_by_hand(edit, path, old, lines)
        self.version = version

    def judge(self, marks: Mapping[Mark, bool]) -> None:
        """Take in what a restore counted as undone, or no longer does."""
        edits = {deed.change: edit for edit, deed in self.deeds.items()}
        verdicts = self.verdicts
        for mark, is_set in marks.items():
            edit = edits.get(mark.subject)
            if edit and mark.kind is Undone.CHANGE:
                _put(verdicts.undone, [edit], is_set)
            elif edit and mark.kind is Undone.HUNK and mark.first == mark.subject:
                _put(verdicts.reverted_runs, [(edit, mark.part)], is_set)
            elif edit and mark.kind is Undone.LINES:
                _put(verdicts.rejected, [(edit, line) for line in range(mark.first, mark.part + 1)], is_set)

    def forget(self, edits: Collection[int]) -> None:
        """As if they had never been made."""
        self.name, self.form, self.text = (
            [cell._replace(events=tuple(e for e in cell.events if e.edit not in edits)) for cell in cells]
            for cells in (self.name, self.form, self.text)
        )
        self.deeds |= {edit: Deed(0, "") for edit in edits}

    def _edit_by_agent(self, edit: Edit, path: str, old: list[bytes], lines: list[bytes]) -> None:
        verdicts, runs = self.verdicts, changed_runs(old, lines)
        layout = carrying.reformatting(self.text, verdicts, lines, runs, path) if verdicts.kept else {}
        self.text = edit.apply(self.text, lines, runs)
        # What was kept stays kept if the agent only ran a formatter over it.
        for run, source in layout.items():
            if keep := verdicts.kept.get(source.key):
                numbers = (*range(-run.end, -run.start), *range(run.new_start + 1, run.new_end + 1))
                verdicts.kept |= {(edit.number, line): keep for line in numbers}

    def _edit_by_hand(self, edit: Edit, path: str, old: list[bytes], lines: list[bytes]) -> None:
        verdicts = self.verdicts
        cells = carrying.converted(self.text, b"".join(old), b"".join(lines))
        old = present_lines(cells, verdicts)
        if layout := carrying.reformatting(cells, verdicts, lines, carrying.bare_runs(old, lines), path):
            cells = replace(edit, offset=2 * NAME_LINES, credits=layout).apply(cells, lines, list(layout))
            old = present_lines(cells, verdicts)
        runs = carrying.bare_runs(old, lines)
        moved = carrying.moving(cells, verdicts, lines, runs)
        cells, at = edit.apply(cells, lines, runs), 0
        for place, cell in enumerate(cells):
            if verdicts.is_there(cell):
                if at in moved and [event.edit for event in cell.events] == [edit.number]:
                    event = cell.events[0]._replace(run=moved[at].run, credit=moved[at].credit)
                    cell = cell._replace(events=(event,))
                # A line that only gained or lost its end, or the BOM, is the same line.
                cells[place], at = cell if cell.text == lines[at] else cell._replace(text=lines[at]), at + 1
        self.text = cells


def is_whole(line: bytes) -> bool:
    return line.startswith(_WHOLE)


def whole_entry(line: bytes) -> Entry:
    kind, size, digest = line.removeprefix(_WHOLE).split()
    return Entry(Kind(int(kind)), 0, bytes.fromhex(digest.decode()), int(size))


def as_file(draft: Draft, form: bytes, lines: Sequence[bytes]) -> Entry:
    """The version that has this form and these lines."""
    mode = 0o644 if form == LINK else int(form, 8)
    if lines and is_whole(lines[0]):
        whole = whole_entry(lines[0])
        return whole._replace(mode=mode) if whole.kind is Kind.FILE else whole
    return draft.make(Kind.FILE, mode, _joined(lines))


def _joined(lines: Sequence[bytes]) -> bytes:
    """A line that was once first or last may be so no longer."""
    data = b"".join(lines)
    if b"\0" in data:
        return data
    end = b"\r\n" if 2 * data.count(b"\r\n") > data.count(b"\n") else b"\n"
    ended = [line if line.endswith(b"\n") else line + end for line in lines[:-1]] + list(lines[-1:])
    return b"".join(ended[:1] + [line.removeprefix(codecs.BOM_UTF8) for line in ended[1:]])


def _rewoven(edit: Edit, cells: list[Cell], lines: list[bytes]) -> list[Cell]:
    old = present_lines(cells, edit.verdicts)
    return cells if old == lines else edit.apply(cells, lines, [Run(0, len(old), 0, len(lines))])


def _form_of(version: Entry) -> list[bytes]:
    return [] if version == ABSENT else [LINK if version.kind is Kind.LINK else b"%o" % version.mode]


def lines_of(draft: Draft, version: Entry) -> list[bytes]:
    if version.content is None:
        return []
    if version.kind is Kind.FILE and version.size <= MAX_TEXT_BYTES:
        data = draft.data(version)
        if codec := lossless_codec(data):
            return [line.encode(codec) for line in split_lines(data.decode(codec))]
    return [b"%b%d %d %b" % (_WHOLE, version.kind, version.size, version.content.hex().encode())]


def _short(version: Entry) -> str:
    return (version.content or b"none").hex()[:16]


def _put(verdicts: set[Any], items: Sequence[Any], is_set: bool) -> None:
    (verdicts.update if is_set else verdicts.difference_update)(items)
