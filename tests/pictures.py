"""A grid of coloured characters, as a picture. Needs chromium on PATH."""

import html
import os
import subprocess
from pathlib import Path
from typing import NamedTuple

IMAGES = Path(__file__).parents[1] / "docs" / "images"
CELL = (9, 18)


class Cell(NamedTuple):
    text: str
    ink: int
    paper: int
    bold: bool = False


def photograph(rows, image):
    cells = "".join(
        f'<span style="color:#{cell.ink:06x};background:#{cell.paper:06x};'
        f'font-weight:{700 if cell.bold else 400}">{html.escape(cell.text)}</span>'
        for row in rows
        for cell in row
    )
    grid = f"display:grid;grid:auto-flow {CELL[1]}px/repeat({len(rows[0])},{CELL[0]}px);white-space:pre"
    font = f"font:15px/{CELL[1]}px 'DejaVu Sans Mono',monospace"
    page = Path.home() / "screen.html"
    page.write_text(f'<meta charset="utf-8"><body style="margin:0;{grid};{font}">{cells}')
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --hide-scrollbars --disable-lcd-text"
    flags += f" --window-size={len(rows[0]) * CELL[0]},{len(rows) * CELL[1]}"
    flags += " --no-sandbox" * (os.geteuid() == 0)
    command = ["chromium", *flags.split(), f"--screenshot={image}", page.as_uri()]
    subprocess.run(command, check=True, capture_output=True)
