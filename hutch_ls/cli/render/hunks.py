"""Diffs for people: numbered hunks with context, and the changed words picked out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from hutch_ls.cli.render.output import Cell, paint, table
from hutch_ls.cli.render.phrases import CHANGE_LOOKS, size
from hutch_ls.model.diffs import Diff, FileDiff, Words
from hutch_ls.present import paths
from hutch_ls.present.words import count
from hutch_ls.text.diff import split_lines

_CONTEXT = 3
LONGEST_LINE = 2000


def diff_lines(files: Sequence[FileDiff]) -> Iterator[str]:
    for index, file in enumerate(file for file in files if not file.is_old_name):
        if index:
            yield ""
        yield file_heading(file)
        yield from _hunk_lines(file)


def stat_lines(found: Diff) -> Iterator[str]:
    files, counts = {file.path: file for file in found.files}, found.stat or []
    rows: list[list[Cell]] = []
    for each in counts:
        file = files[each.path]
        name = " → ".join(map(paths.shown, filter(None, [file.renamed_from, file.path])))
        lines: list[Cell] = [(f"+{each.added_lines}", "good"), (f"-{each.removed_lines}", "bad")]
        note = "binary" if file.binary else "" if file.renamed_from else file.change.replace("modified", "")
        rows.append([name, *(["", ""] if file.binary else lines), (note, "faint")])
    yield from table((), rows)
    added, removed = sum(each.added_lines for each in counts), sum(each.removed_lines for each in counts)
    yield f"{count(len(counts), 'file')}, +{added} -{removed}"


def source(text: str, look: str = "") -> str:
    """Part of a file's line, safe to show."""
    return paint(text.replace("\t", "    "), look)


def file_heading(file: FileDiff) -> str:
    notes = []
    if file.old_mode and file.new_mode and file.old_mode != file.new_mode:
        notes.append(f"mode {file.old_mode} → {file.new_mode}")
    if file.binary:
        sizes = [size(len(data)) for data in (file.old_data, file.new_data) if data is not None]
        notes.append(" ".join(["binary", " → ".join(sizes)]).strip())
    elif file.change == "modified" and not file.hunks and file.old_data != file.new_data:
        notes.append("only the encoding differs")
    if (file.new_mode or file.old_mode or "").startswith("120"):
        notes.append("link")
    if file.unsaved:
        notes.append("unsaved")
    change = paint(file.change, CHANGE_LOOKS[file.change])
    if file.renamed_from:
        change = paint(f"renamed from {paths.shown(file.renamed_from)}", CHANGE_LOOKS["modified"])
    return "  ".join(
        [paint(paths.shown(file.path), "strong"), change, *(paint(note, "faint") for note in notes)]
    )


def _hunk_lines(file: FileDiff) -> Iterator[str]:
    present = split_lines(file.new_text or "")
    width = len(str(max(len(present), (file.old_text or "").count("\n") + 1)))

    def context(first: int, stop: int) -> Iterator[str]:
        for number in range(first, stop):
            text = present[number - 1].rstrip("\r\n")
            yield paint(f"{number:>{width}}   ", "faint") + _marked(text, [], "")

    def side(sign: str, look: str, start: int, lines: list[str], words: list[Words]) -> Iterator[str]:
        by_line = defaultdict(list)
        for run in words:
            by_line[run.line].append(run)
        for number, text in enumerate(lines, start):
            yield paint(f"{number:>{width}} {sign} ", look) + _marked(text, by_line[number], look)

    shown = 1
    limits = [hunk.new_start for hunk in file.hunks[1:]] + [len(present) + 1]
    for hunk, limit in zip(file.hunks, limits, strict=False):
        same = " (only line ends differ)" if hunk.old_lines == hunk.new_lines else ""
        yield paint(f"── hunk {hunk.hunk}{same} ──", "name")
        yield from context(max(shown, hunk.new_start - _CONTEXT), hunk.new_start)
        yield from side("-", "bad", hunk.old_start, hunk.old_lines, hunk.old_words)
        yield from side("+", "good", hunk.new_start, hunk.new_lines, hunk.new_words)
        end = hunk.new_start + len(hunk.new_lines)
        shown = min(end + _CONTEXT, limit)
        yield from context(end, shown)


def _marked(text: str, words: list[Words], look: str) -> str:
    kept = text[:LONGEST_LINE]
    pieces, position = [], 0
    for run in words:
        pieces += [
            source(kept[position : run.start], look),
            source(kept[run.start : run.end], f"{look} word"),
        ]
        position = run.end
    pieces.append(source(kept[position:], look))
    if len(text) > len(kept):
        pieces.append(paint(f" … and {len(text) - len(kept):,} more characters", "faint"))
    return "".join(pieces)
