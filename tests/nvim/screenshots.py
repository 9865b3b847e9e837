"""Photograph the plugin at work on a scratch project. Needs nvim and chromium on PATH.

python -m tests.nvim.screenshots           makes docs/images/nvim.png
python -m tests.nvim.screenshots FOLDER    puts every view there, in a light and a dark theme
"""

import html
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.conftest import PATH
from tests.nvim.editor import PLUGIN, Editor, turn
from tests.support import git, write

SIZE = (104, 30)
CELL = (9, 19)
FIRST = '''"""Fetch pages for the crawler."""

import urllib.request

TIMEOUT = 10


def fetch(url):
    with urllib.request.urlopen(url, timeout=TIMEOUT) as response:
        return response.read()


def fetch_all(urls):
    return [fetch(url) for url in urls]
'''
SECOND = FIRST.replace("read()", 'read().decode("utf-8")')
THIRD = SECOND.replace("TIMEOUT = 10", "TIMEOUT = 30\nATTEMPTS = 3").replace(
    "    return [fetch(url) for", "    return [retry(fetch, url, ATTEMPTS) for"
)


def views(root, background):
    """Yields the name of each view, and an editor that is showing it."""
    git(root, "init")
    write(root, {"fetch.py": FIRST, "README.md": "# Crawler\n"})
    turn(root, "Describe the crawler in the README", {"README.md": "# Crawler\n\nFetches pages.\n"})
    turn(root, "Return text instead of bytes", {"fetch.py": SECOND})
    turn(
        root,
        "Retry failed requests",
        {"fetch.py": THIRD, "retry.py": "def retry(call, url, attempts): ...\n"},
    )
    config = f"vim.o.background = '{background}' vim.o.number = true vim.o.termguicolors = true"
    editor = Editor("nvim", root, "fetch.py", config=config, size=SIZE)
    steps = [
        ("lens", "3GOimport logging<Esc>", "Keep · Reject"),
        ("inline", ":Hutch inline<CR>", "TIMEOUT = 10"),
        ("picker", ":Hutch<CR>", "your edits stay"),
        ("blame", "q:Hutch inline<CR>:Hutch lens off<CR>:Hutch blame<CR>", "just now"),
        ("split", ":Hutch blame<CR>:Hutch split<CR>", "without turn 3"),
        ("diff", "q:Hutch diff<CR>", "2 files"),
        ("conflict", "q:%s/= 30/= 60<CR>:noh<CR>:Hutch undo<CR>", "nothing is written"),
        ("settled", "c1<CR>", "→ Skip"),
        ("result", "<CR>", "Left out"),
        ("health", "q:silent checkhealth hutch<CR>", "is running"),
        ("help", ":bwipeout<CR>:tab help hutch.txt<CR>", "COMMANDS"),
    ]
    try:
        for name, keys, sign in steps:
            editor.type(keys)
            editor.sees(sign)
            yield name, editor
    finally:
        editor.close()


def as_html(screen):
    cells = []
    for row in screen.rows:
        for text, style in row:
            look = screen.styles[style]
            ink, paper = look.get("foreground", screen.foreground), look.get("background", screen.background)
            if look.get("reverse"):
                ink, paper = paper, ink
            css = f"color:#{ink:06x};background:#{paper:06x};font-weight:{700 if look.get('bold') else 400}"
            cells.append(f'<span style="{css}">{html.escape(text)}</span>')
    grid = f"display:grid;grid:auto-flow {CELL[1]}px/repeat({SIZE[0]},{CELL[0]}px);white-space:pre;margin:0"
    font = f"font:15px/{CELL[1]}px 'DejaVu Sans Mono',monospace"
    return f'<meta charset="utf-8"><body style="{grid};{font}">{"".join(cells)}'


def photograph(screen, image):
    page = Path.home() / "screen.html"
    page.write_text(as_html(screen))
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --hide-scrollbars --disable-lcd-text"
    flags += f" --window-size={SIZE[0] * CELL[0]},{SIZE[1] * CELL[1]}" + " --no-sandbox" * (os.geteuid() == 0)
    command = ["chromium", *flags.split(), f"--screenshot={image}", page.as_uri()]
    subprocess.run(command, check=True, capture_output=True)


def main(folder):
    for background in ["dark", "light"] if folder else ["dark"]:
        with tempfile.TemporaryDirectory() as scratch:
            home = Path(scratch).resolve()
            os.environ.clear()
            os.environ.update(HOME=str(home), HUTCH_HOME=str(home / "hutch"), PATH=PATH, LANG="C.UTF-8")
            (home / "crawler").mkdir()
            for name, editor in views(home / "crawler", background):
                if folder:
                    photograph(editor.screen, Path(folder).resolve() / f"{name}-{background}.png")
                elif name == "picker":
                    photograph(editor.screen, PLUGIN.parents[1] / "docs" / "images" / "nvim.png")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else None)
