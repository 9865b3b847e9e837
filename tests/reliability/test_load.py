"""Eight processes at once on one workspace: hooks, command lines and two servers.

Each of the eight drivers has a session and a file of its own, and knows what both should be at any time.
An operation is one run of a program or one request to a server.
"""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from hutch_ls import Workspace, places
from tests.agents.hooks import Claude, hutch, turns
from tests.reliability.rig.processes import resident_of
from tests.server.editor import Editor
from tests.support import stopped, write


class CommandLine:
    def __init__(self, root, name):
        self.root, self.name = root, name
        self.active, self.redoable = [], []
        self.begun = self.operations = self.rewinds = 0

    def work(self, operations):
        chance = random.Random(self.name)
        # However short the run, each driver does each kind of thing.
        plan = ["turn", "rewind", "prune", "redo"]
        while self.operations < operations:
            kind = plan.pop(0) if plan else chance.choice(["turn", "turn", "rewind", "redo", "prune"])
            if kind == "turn":
                self.begun += 1
                self.active.append(f"{self.name} {self.begun}")
                self.redoable.clear()
                self.turn(self.active[-1])
            elif kind == "rewind" and self.active:
                self.rewind(chance.randint(1, min(3, len(self.active))))
            elif kind == "redo" and self.redoable:
                assert self.command("redo", session=self.name)["outcome"] == "applied"
                self.active += self.redoable.pop()
            elif kind == "prune":
                self.command("prune")
            self.operations += 4 if kind == "turn" else 0
            file = self.root / self.name
            assert (file.read_text() if file.exists() else "") == self.text()

    def text(self):
        return "".join(prompt + "\n" for prompt in self.active)

    def rewind(self, depth):
        with Workspace(self.root) as workspace:
            listed = workspace.list(session=self.name).turns
        assert [turn.prompt for turn in listed] == self.active
        result = self.command("rewind", turn=listed[-depth].turn)
        assert (result["outcome"], result["skipped"]) == ("applied", [])
        self.redoable.append(self.active[-depth:])
        del self.active[-depth:]
        self.rewinds += 1

    def turn(self, prompt):
        session = ("--session", self.name)
        hutch(self.root, "turn", "begin", *session, "--prompt", prompt, "--reports-actions")
        hutch(self.root, "action", "begin", *session, "--tool", "edit", "--path", self.name)
        write(self.root, {self.name: self.text()})
        hutch(self.root, "action", "end", *session)
        hutch(self.root, "turn", "end", *session)

    def command(self, name, turn=None, session=None):
        self.operations += 1
        return hutch(self.root, name, *[turn] * bool(turn), *["--session", session] * bool(session))


class Hooks(CommandLine):
    def turn(self, prompt):
        claude = Claude(self.root, self.name)
        claude.prompts = self.begun
        claude.turn(prompt, self.name, self.text())


class Server(CommandLine):
    def __init__(self, root, name, editor):
        super().__init__(root, name)
        self.editor = editor

    def turn(self, prompt):
        session = {"session": self.name}
        self.editor.request("hutch/turnBegin", session | {"prompt": prompt, "reportsActions": True})
        self.editor.request("hutch/actionBegin", session | {"tool": "edit", "paths": [self.name]})
        write(self.root, {self.name: self.text()})
        self.editor.request("hutch/actionEnd", session)
        self.editor.request("hutch/turnEnd", session)

    def command(self, name, **options):
        self.operations += 1
        return self.editor.command(name, **options)


def test_eight_processes_lose_and_double_nothing(root, env, long, counts):
    write(root, {".hutch.toml": "max_turns = 4\n"})  # So that undone turns really get pruned.
    with ExitStack() as stack:
        editors = [Editor(env), Editor(env)]
        for editor in editors:
            stack.callback(editor.quit)
        drivers = [Server(root, f"server{n}", editor.initialize(root)) for n, editor in enumerate(editors)]
        drivers += [kind(root, f"{kind.__name__}{n}") for kind in (Hooks, CommandLine) for n in range(3)]
        with ThreadPoolExecutor(len(drivers)) as pool:
            jobs = [
                pool.submit(each.work, 250 if long else 30 if each in drivers[:2] else 6) for each in drivers
            ]
            for job in jobs:
                job.result()
    assert [editor.log for editor in editors] == [b"", b""]
    assert not (Path(places.data_folder()) / "logs" / "hook.log").exists()
    begun = sum(driver.begun for driver in drivers)
    with Workspace(root) as workspace:
        assert workspace.check(full=True).problems == []
        assert workspace.status().failures == []
        listed = workspace.list(all=True).turns
        assert len({turn.prompt for turn in listed}) == len(listed) < begun
        assert {turn.state for turn in listed} == {"done"}
        assert workspace.begin_turn("last").turn == begun + 1
        for driver in drivers:
            active = workspace.list(session=driver.name).turns
            assert [turn.prompt for turn in active] == driver.active
            assert all([file.path for file in turn.files] == [driver.name] for turn in active)
            if active:
                workspace.rewind(active[0].turn)
    assert [file.name for file in root.iterdir()] == [".hutch.toml"]
    counts["operations under load"] += sum(driver.operations for driver in drivers)
    counts["operations under load: turns"] += begun
    counts["operations under load: rewinds"] += sum(driver.rewinds for driver in drivers)


def test_a_hook_gets_past_a_stopped_editor_and_a_stopped_resident(root, env, monkeypatch):
    claude = Claude(root)
    with resident_of(root, monkeypatch) as resident, ExitStack() as stack:
        editor = Editor(env)
        stack.callback(editor.quit)
        editor.initialize(root).sync()
        with stopped(resident), stopped(editor.process.pid):
            claude.prompt("Work")
        write(root, {"a": "the person's\n"})
        claude.send("Stop")
        assert turns(root) == [("first", "done", "", ""), ("Work", "done", "", "")]
