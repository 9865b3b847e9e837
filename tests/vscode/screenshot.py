"""Makes docs/images/vscode*.png: `tests/vscode/offline python -m tests.vscode.screenshot`."""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from tests.support import write
from tests.vscode.code_server import REPOSITORY, CodeServer

FIRST = '''"""A small client for the weather service."""

import json
from urllib.request import urlopen

BASE = "https://weather.example/v1"
UNITS = "metric"


def forecast(city):
    """The next three days."""
    return fetch(f"/forecast/{city}?units={UNITS}")


def fetch(path):
    reply = urlopen(BASE + path, timeout=5)
    return json.load(reply)
'''
CACHED = FIRST.replace("from urllib", "from functools import cache\nfrom urllib").replace(
    "def forecast", "@cache\ndef forecast"
)
PATIENT = CACHED.replace("fetch(path):", "fetch(path, timeout=30):").replace("timeout=5", "timeout=timeout")
TURNS = [
    ("Cache the forecasts", {"client.py": CACHED}),
    ("Write a test for the cache", {"test_client.py": "def test_cache(): ...\n"}),
    ("Make the timeout an option", {"client.py": PATIENT, "NEWS.md": "The timeout is now an option.\n"}),
]
LOOK = {
    "workbench.colorTheme": "Dark Modern",
    "breadcrumbs.enabled": False,
    "comments.openView": "never",
    "editor.fontSize": 13,
}


def play(window):
    """Three turns, and an unsaved edit by hand."""
    write(window.root, {"client.py": FIRST})
    for prompt, files in TURNS:
        window.turn(prompt, files)
    window.show_review()
    window.open("client.py")
    window.type_at(8, "  # mine")


def save(window, name):
    window.page.mouse.move(0, 0)
    expect(window.page.locator(".statusbar")).not_to_contain_text("Activating")
    expect(window.page.locator(".sidebar .monaco-progress-container.active")).to_have_count(0)
    picture = Image.open(io.BytesIO(window.page.screenshot())).quantize(128, Image.Quantize.FASTOCTREE)
    picture.save(REPOSITORY / "docs/images" / name, optimize=True)


def main():
    with tempfile.TemporaryDirectory(prefix="vscode") as scratch:
        code_server = CodeServer(Path(scratch).resolve())
        code_server.configure(LOOK)
        root = code_server.project("weather")
        with code_server.running(), code_server.window(root, 1200, 680) as window:
            play(window)
            window.hutch(
                "comment", "add", f"{root}/client.py:11", "Forecasts go stale. Expire them after an hour."
            )
            expect(window.editor.locator(".comment-body")).to_be_visible()
            expect(window.review).to_contain_text(["unsaved", "Forecasts go stale"])
            expect(window.lenses.filter(has_text="Keep")).to_have_count(3)
            save(window, "vscode.png")

            window.hutch("comment", "remove", "--all")
            window.timeline.filter(has_text="Make the timeout").click()
            window.run("Hutch: Rewind to Turn…")
            window.choose("Write a test")
            expect(window.preview).to_contain_text("test_client.py  (deleted)")
            expect(window.preview).to_contain_text("timeout=5")
            save(window, "vscode-rewind.png")


if __name__ == "__main__":
    main()
