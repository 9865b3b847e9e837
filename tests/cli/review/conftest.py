import asyncio
import time
from contextlib import asynccontextmanager

import pytest
from rich.color_triplet import ColorTriplet

from hutch_ls import Workspace
from hutch_ls.cli.review.app import ReviewApp
from hutch_ls.cli.review.desk import Desk
from hutch_ls.cli.review.looks import Tints
from tests.cli.review.tmux import PATIENCE
from tests.support import write

TINTS = Tints.mixed_into(ColorTriplet(0, 0, 0))


class Project:
    def __init__(self, root, workspace):
        self.root, self.workspace = root, workspace

    def write(self, files):
        write(self.root, files)

    def turn(self, prompt, files):
        with self.workspace.turn(prompt):
            self.write(files)

    def read(self, path):
        return (self.root / path).read_text()

    def pending(self):
        return [line for file in self.workspace.review().files for h in file.hunks for line in h.new_lines]

    @asynccontextmanager
    async def screen(self, size=(80, 24), paths=()):
        with Workspace(self.root, watch=True) as workspace:
            desk = Desk(workspace, paths, TINTS)
            async with ReviewApp(desk).run_test(size=size) as pilot:
                yield Person(pilot, desk)


class Person:
    def __init__(self, pilot, desk):
        self.pilot, self.app, self.desk = pilot, pilot.app, desk

    def _strips(self):
        return self.app.screen._compositor.render_strips()

    def look(self):
        return "\n".join(strip.text.rstrip() for strip in self._strips())

    def chosen(self):
        """The lines beside the bar in the diff."""
        return "\n".join(line.partition("│▌")[2] for line in self.look().splitlines())

    def styles(self):
        return {segment.text.strip(): segment.style for strip in self._strips() for segment in strip}

    async def until(self, probe):
        deadline = time.monotonic() + PATIENCE
        while not probe():
            assert time.monotonic() < deadline, f"still waiting, with this screen:\n{self.look()}"
            await asyncio.sleep(0.02)

    async def sees(self, *texts):
        await self.until(lambda: (screen := self.look()) and all(text in screen for text in texts))

    async def press(self, keys, *texts):
        await self.pilot.press(*keys.split())
        await self.sees(*texts)


@pytest.fixture
def project(root):
    with Workspace(root) as workspace:
        yield Project(root, workspace)


@pytest.fixture
def two_turns(project):
    """Three hunks in a.py, with a hand edit between them, and one in src/b.py."""
    lines = [f"v{number} = {number}\n" for number in range(1, 31)]
    project.write({"a.py": "".join(lines)})
    lines[1], lines[14] = "v2 = 'two'\n", "v15 = 'fifteen'\n"
    project.turn("Spell numbers", {"a.py": "".join(lines)})
    lines[7] = "mine = True\n"
    project.write({"a.py": "".join(lines)})
    lines[14], lines[27] = "v15 = 'FIFTEEN'\n", "v28 = None\n"
    project.turn("Shout", {"a.py": "".join(lines), "src/b.py": "import os\n"})
    return project
