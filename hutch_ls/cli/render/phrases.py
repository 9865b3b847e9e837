"""Times and sizes as people say them, and the lists that several commands print."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime

from hutch_ls.cli.render.output import Cell, paint, table
from hutch_ls.model.checkpoints import Skipped
from hutch_ls.model.turns import FileChange
from hutch_ls.present.paths import shown
from hutch_ls.present.words import brief, spans

CHANGE_LOOKS = {"added": "good", "modified": "warning", "deleted": "bad"}


def size(number: int) -> str:
    for unit, scale in (("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10)):
        if number >= scale:
            return f"{number / scale:.1f} {unit}"
    return f"{number} B"


def ago(moment: datetime) -> str:
    seconds = (datetime.now(UTC) - moment).total_seconds()
    for unit, scale in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= scale:
            return f"{int(seconds // scale)} {unit} ago"
    return "just now"


def clock(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M:%S}"


def gist(prompt: str) -> str:
    """The start of a prompt, on one line."""
    return brief(prompt, 200)


def numbered(noun: str, numbers: Collection[int]) -> str:
    """Such as `turn 3` or `turns 3-5, 8`."""
    runs: list[list[int]] = []
    for number in sorted(numbers):
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return f"{noun}{'' if len(numbers) == 1 else 's'} {', '.join(spans(runs))}"


def section(title: str, lines: Sequence[str], look: str = "strong") -> list[str]:
    """A titled block after a blank line, or nothing if it would be empty."""
    return ["", paint(title, look), *lines] if lines else []


def change_lines(files: Sequence[FileChange], kept: Collection[str] = ()) -> list[str]:
    def note(file: FileChange) -> Cell:
        if file.uncertain:
            return ("uncertain", "warning")
        return ("other edits in it stay" if file.path in kept else "", "good")

    def row(file: FileChange) -> list[Cell]:
        if file.renamed_from:
            names = f"{shown(file.renamed_from)} → {shown(file.path)}"
            return [("renamed", CHANGE_LOOKS["modified"]), names, note(file)]
        return [(file.change, CHANGE_LOOKS[file.change]), shown(file.path), note(file)]

    return table((), map(row, without_old_names(files)), "  ")


def without_old_names(files: Sequence[FileChange]) -> list[FileChange]:
    """A renamed file is one file."""
    old_names = {file.renamed_from for file in files}
    return [file for file in files if file.path not in old_names]


def skipped_lines(skipped: Sequence[Skipped]) -> list[str]:
    """What concerns no one path is a sentence."""
    general = [
        f"  {paint(item.reason[:1].upper() + item.reason[1:])}" for item in skipped if item.path == "."
    ]
    rows: list[list[Cell]] = [
        [shown(item.path), (item.reason, "faint")] for item in skipped if item.path != "."
    ]
    return general + table((), rows, "  ")
