"""Photograph the plugin at work on a scratch project. Needs nvim and chromium on PATH.

python -m tests.nvim.screenshots           makes docs/images/nvim.png
python -m tests.nvim.screenshots FOLDER    puts every view there, in a light and a dark theme
"""

import os
import sys
import tempfile
from pathlib import Path

from tests.conftest import PATH
from tests.nvim.editor import Editor, turn
from tests.pictures import IMAGES, Cell, photograph
from tests.support import git, write

SIZE = (104, 32)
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
        ("list", ":Hutch review<CR>", "Quickfix"),
        ("review", ":12Hutch comment Take the charset from the response<CR>", "» Take"),
        ("inline", ":Hutch review off<CR>:Hutch inline<CR>", "TIMEOUT = 10"),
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


def cells(screen):
    def cell(text, look):
        ink, paper = look.get("foreground", screen.foreground), look.get("background", screen.background)
        return Cell(text, *((paper, ink) if look.get("reverse") else (ink, paper)), look.get("bold", False))

    return [[cell(text, screen.styles[style]) for text, style in row] for row in screen.rows]


def main(folder):
    for background in ["dark", "light"] if folder else ["dark"]:
        with tempfile.TemporaryDirectory() as scratch:
            home = Path(scratch).resolve()
            os.environ.clear()
            os.environ.update(HOME=str(home), HUTCH_HOME=str(home / "hutch"), PATH=PATH, LANG="C.UTF-8")
            (home / "crawler").mkdir()
            for name, editor in views(home / "crawler", background):
                if folder:
                    photograph(cells(editor.screen), Path(folder).resolve() / f"{name}-{background}.png")
                elif name == "review":
                    photograph(cells(editor.screen), IMAGES / "nvim.png")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else None)
