"""Photograph `hutch review` at work on a scratch project. Needs tmux and chromium on PATH.

python -m tests.cli.review.screenshots           makes docs/images/review.png
python -m tests.cli.review.screenshots FOLDER    puts every view there, dark beside light, at two sizes
"""

import os
import sys
import tempfile
from pathlib import Path

from rich.color import blend_rgb
from rich.color_triplet import ColorTriplet
from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

from hutch_ls import Workspace
from tests.cli.review.tmux import in_tmux
from tests.conftest import PATH
from tests.pictures import IMAGES, Cell, photograph
from tests.support import git, write

FIRST = '''"""Fetch pages for the crawler."""

import urllib.request

TIMEOUT = 10


def fetch(url):
    request = urllib.request.Request(url, headers={"User-Agent": "crawler"})
    with urllib.request.urlopen(request, timeout=TIMEOUT) as response:
        return response.read()


def is_allowed(url, robots):
    return robots.can_fetch("crawler", url)


def fetch_all(urls, robots):
    return [fetch(url) for url in urls if is_allowed(url, robots)]
'''
SECOND = FIRST.replace("read()", 'read().decode("utf-8")')
THIRD = SECOND.replace("TIMEOUT = 10", "TIMEOUT = 30\nATTEMPTS = 3").replace(
    "fetch(url) for url in urls if is_allowed(url, robots)", "retry(fetch, url, ATTEMPTS) for url in urls"
)
RETRY = "def retry(call, url, attempts):\n    for _ in range(attempts):\n        return call(url)\n"
STEPS = [
    ("start", ["J"], "1 of 3"),
    ("comment", ["j", "c", "Take the charset from the response"], "from the response"),
    ("review", ["Enter", "j"], "3 of 3"),
    ("whole", ["w", "n"], "Rejected 1 hunk"),
    ("file", ["K", "d"], "go ahead"),
    ("help", ["q", "?"], "Keep this hunk"),
    ("turns", ["q", "Tab"], "Rewind to before"),
    ("turn", ["s"], "What turn 3 did"),
    ("question", ["Enter"], "Overwrite"),
    ("done", ["q", "1", "A"], "Kept"),
]


def theme(paper, ink, colours):
    def triplet(number):
        return tuple(number.to_bytes(3))

    return TerminalTheme(
        triplet(paper), triplet(ink), [*map(triplet, colours[:8])], [*map(triplet, colours[8:] * 8)]
    )


DARK = theme(
    0x16181D, 0xD7DAE0, [0, 0xF07178, 0x7EC981, 0xE5C07B, 0x6CB6FF, 0xC792EA, 0x56C8D8, 0xD7DAE0, 0x555B66]
)
LIGHT = theme(
    0xFFFFFF, 0x1F2328, [0, 0xCF222E, 0x1A7F37, 0x9A6700, 0x0969DA, 0x8250DF, 0x1B7C83, 0xD0D7DE, 0x8C959F]
)


def crawler(root):
    root.mkdir()
    git(root, "init")
    write(
        root, {"crawler/fetch.py": FIRST, "README.md": "# Crawler\n", "tests/test_fetch.py": "assert True\n"}
    )
    turns = {
        "Describe the crawler in the README": {"README.md": "# Crawler\n\nFetches pages.\n"},
        "Return text instead of bytes": {"crawler/fetch.py": SECOND},
        "Retry failed requests": {
            "crawler/fetch.py": THIRD,
            "crawler/retry.py": RETRY,
            "tests/test_fetch.py": None,
        },
    }
    with Workspace(root) as workspace:
        for prompt, files in turns.items():
            with workspace.turn(prompt, agent="codex"):
                write(root, files)
    return root


def cells(screen, width, colours):
    console, rows = Console(), []
    for line in Text.from_ansi(screen.removesuffix("\n")).split("\n", allow_blank=True):
        line.truncate(width, pad=True)
        rows.append([])
        for index, character in enumerate(line.plain):
            look = line.get_style_at_offset(console, index)
            ink = look.color.get_truecolor(colours) if look.color else colours.foreground_color
            paper = look.bgcolor.get_truecolor(colours, False) if look.bgcolor else colours.background_color
            ink = blend_rgb(ink, paper, 0.4) if look.dim else ink
            ink, paper = (paper, ink) if look.reverse else (ink, paper)
            rows[-1].append(
                Cell(character, *(int(ColorTriplet(*c).hex[1:], 16) for c in (ink, paper)), look.bold)
            )
    return rows


def views(root, size, colours):
    """Yields the name of each view, and its cells."""
    command = "COLORTERM=truecolor hutch review; read line"
    with in_tmux(root, command, size, colours.background_color.hex) as tmux:
        tmux.sees("hunks in")
        for name, keys, sign in STEPS:
            if name == "question":
                file = root / "crawler" / "fetch.py"
                file.write_text(file.read_text().replace("= 30", "= 60"))
            for key in keys:
                tmux.press(key)
            tmux.sees(sign)
            yield name, cells(tmux.screen("-e", "-N"), size[0], colours)


def main(folder):
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        os.environ.clear()
        os.environ.update(HOME=str(home), HUTCH_HOME=str(home / "hutch"), PATH=PATH, LANG="C.UTF-8")
        if folder is None:
            photograph(dict(views(crawler(home / "one"), (112, 32), DARK))["review"], IMAGES / "review.png")
            return
        for size in (80, 24), (110, 36):
            dark = dict(views(crawler(home / f"dark{size[0]}"), size, DARK))
            light = dict(views(crawler(home / f"light{size[0]}"), size, LIGHT))
            rows = [
                left + right for name in dark for left, right in zip(dark[name], light[name], strict=True)
            ]
            for part, half in enumerate([rows[: len(rows) // 2], rows[len(rows) // 2 :]], 1):
                photograph(half, Path(folder).resolve() / f"{size[0]}-{part}.png")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else None)
