"""Finds the lines that an edit only reformatted, converted or moved. They stay whose they were."""

import codecs
from collections.abc import Callable, Sequence
from contextlib import suppress

from hutch_ls.history.review.weave import Cell, Event, Verdicts
from hutch_ls.text.code.matching import reformatted
from hutch_ls.text.diff import Run, changed_runs
from hutch_ls.text.encoding import conversion, line_end
from hutch_ls.text.moves import Arrivals, Edit


def bare(line: bytes) -> bytes:
    return line.removeprefix(codecs.BOM_UTF8).rstrip(b"\r\n")


def converted(cells: list[Cell], old: bytes, new: bytes) -> list[Cell]:
    """In the new version's line ends and encoding, so that rejected lines come back in those."""
    if b"\n" not in old or b"\n" not in new or b"\0" in old or b"\0" in new:
        return cells
    was, end = (line_end(data.decode("latin-1")).encode() for data in (old, new))
    if was != end:
        cells = [
            cell._replace(text=cell.text.removesuffix(b"\n").removesuffix(b"\r") + end)
            if cell.text.endswith(b"\n")
            else cell
            for cell in cells
        ]
    if convert := conversion(old, new):
        cells = [cell._replace(text=_in_encoding(cell.text, convert)) for cell in cells]
    return cells


def reformatting(
    cells: Sequence[Cell], verdicts: Verdicts, lines: Sequence[bytes], runs: Sequence[Run], path: str
) -> dict[Run, Event]:
    """The stretches of an agent's work that differ only in layout, each with the event behind it."""
    there = [at for at, cell in enumerate(cells) if verdicts.is_there(cell)]

    def source(run: Run) -> Event | None:
        within = cells[there[run.start] : there[run.end - 1] + 1] if run.start < run.end else []
        lasts = (next(verdicts.standing(cell), None) for cell in within if cell.events)
        agents = [event for event in lasts if event and event.credit in verdicts.turns]
        return max(agents, key=lambda event: (verdicts.is_pending(event), event), default=None)

    touched = [run for run in runs if source(run)]
    if not touched:
        return {}
    found: dict[Run, Event] = {}
    last = Run(0, 0, 0, 0)
    for run in reformatted(_texts([cells[at].text for at in there]), _texts(lines), touched, path):
        # A formatter's new blank lines are nobody's.
        is_code = any(line.strip() for line in lines[run.new_start : run.new_end])
        if is_code and run.start >= last.end and (event := source(run)):
            found[last := run] = event
    return found


def moving(
    cells: Sequence[Cell], verdicts: Verdicts, lines: Sequence[bytes], runs: Sequence[Run]
) -> dict[int, Event]:
    """For each of `lines` that is an agent's pending line from elsewhere in the file, its event."""
    there = [cell for cell in cells if verdicts.is_there(cell)]
    if not any(verdicts.pending(cell) for run in runs for cell in there[run.start : run.end]):
        return {}
    edit = Edit(_texts([cell.text for cell in there]), _texts(lines), list(runs))
    return {
        line + shift: events[0]
        for start, end, _, shift in Arrivals([edit]).blocks_from(edit)
        for line in range(start, end)
        if not verdicts.is_in_kept_text(there[line]) and (events := verdicts.pending(there[line]))
    }


def bare_runs(old: Sequence[bytes], new: Sequence[bytes]) -> list[Run]:
    return changed_runs(list(map(bare, old)), list(map(bare, new)))


def _texts(lines: Sequence[bytes]) -> list[str]:
    return [bare(line).decode("utf-8", "surrogateescape") for line in lines]


def _in_encoding(line: bytes, convert: Callable[[bytes], bytes]) -> bytes:
    with suppress(UnicodeError):
        return convert(line).removeprefix(codecs.BOM_UTF8)
    return line
