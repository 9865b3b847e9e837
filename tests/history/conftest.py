import time

import pytest

from hutch_ls import Workspace
from hutch_ls.model.editors import Buffer, EditorState, Save
from tests.support import write


class Editor:
    """The engine's side of an editor: buffers that load, take typing and save."""

    def __init__(self, root):
        self.root = root
        self.name = "editor"
        self.buffers = {}
        self.saves = []
        self.running = self.reachable = True

    def load(self, path):
        file = self.root / path
        text = file.read_bytes().decode("utf-8-sig") if file.exists() else ""
        self.buffers[path] = Buffer(path, text, text)

    def type(self, path, text):
        if path not in self.buffers:
            self.load(path)
        self.buffers[path] = Buffer(path, text, self.buffers[path].loaded)

    def save(self, path):
        buffer = self.buffers[path]
        write(self.root, {path: buffer.text})
        self.saves.append(Save(path, buffer.text.encode(), buffer.loaded))
        self.load(path)

    @property
    def unsaved(self):
        return {path: buffer.text for path, buffer in self.buffers.items() if buffer.text != buffer.loaded}

    def collect(self):
        if not self.running:
            return []
        saves, self.saves = self.saves, []
        return [EditorState(self.name, [self.buffers[path] for path in self.unsaved], saves, self.reachable)]

    def update(self, editor, updates):
        for update in updates:
            assert (editor, update.expected) == (self.name, self.unsaved.get(update.path))
            if update.text is not None or update.path in self.buffers:
                self.load(update.path)
            if update.text is not None:
                self.type(update.path, update.text)
        return {}

    def history_changed(self):
        pass

    def restored(self, result):
        pass


class Project:
    """A folder with a workspace and an editor on it."""

    def __init__(self, root, watch):
        self.root = root
        self.editor = Editor(root)
        self.hutch = Workspace(root, editors=self.editor, watch=watch)

    def write(self, files):
        write(self.root, files)

    def turn(self, work, session="s", **options):
        """One turn that lays files over the project, or calls a function."""
        after = options.pop("after", None)
        self.hutch.begin_turn(session, **options)
        work() if callable(work) else self.write(work)
        return self.hutch.end_turn(session, conversation=after)

    def action(self, files, session="s", named=True, **options):
        self.hutch.begin_action(session, tool="edit", paths=list(files) if named else [], **options)
        self.write(files)
        self.hutch.end_action(session)

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def files(self):
        paths = (path for path in self.root.rglob("*") if path.is_file() and ".git" not in path.parts)
        return {path.relative_to(self.root).as_posix(): path.read_bytes().decode() for path in paths}

    def active(self):
        return [turn.turn for turn in self.hutch.list().turns]


@pytest.fixture(params=["scanning", "watching"])
def project(root, request):
    project = Project(root, watch=request.param == "watching")
    yield project
    project.hutch.close()


@pytest.fixture
def hutch(project):
    return project.hutch


@pytest.fixture
def later(monkeypatch):
    """Moves the clock that history is stamped with."""

    def move(**span):
        now = time.time
        seconds = 60 * span.get("minutes", 0) + 3600 * span.get("hours", 0) + 86400 * span.get("days", 0)
        monkeypatch.setattr(time, "time", lambda: now() + seconds)

    return move
