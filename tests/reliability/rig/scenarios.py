"""The operations that get interrupted, each on a small history with every kind of change in it."""

import os
import random
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from hutch_ls import Workspace
from tests.reliability.rig.images import image_of, lay
from tests.reliability.rig.subject import Call
from tests.support import write

LINES = "".join(f"line {number}\n" for number in range(200))
TALK = [{"role": "user", "content": "first"}, {"role": "assistant", "content": "done"}]


def no_store(root):
    """Each of these builds a workspace, and returns the files of the checkpoints to try afterwards."""
    files = {"a.txt": LINES, "run.sh": "true\n", "old/deep/x": "x\n", "swap": "a file\n", "kept/y": "y\n"}
    write(root, files | {"data.bin": random.Random(1).randbytes(20_000)})
    (root / "run.sh").chmod(0o755)
    (root / "old").chmod(0o750)
    (root / "link").symlink_to("a.txt")
    return {}


def open_turn(root):
    no_store(root)
    known = {"start": image_of(root)}
    with Workspace(root) as workspace:
        workspace.save("start")
        workspace.begin_turn("s", prompt="first", conversation=[], reports_actions=True)
        workspace.begin_action("s", tool="edit", paths=["a.txt"])
        write(root, {"a.txt": "agent\n" + LINES})
        workspace.end_action("s")
        workspace.begin_action("s", tool="shell")
    shutil.rmtree(root / "old")
    write(root, {"swap": None, "link": None, "swap/inner": "a folder\n", "new/z": "z\n"})
    (root / "link").symlink_to("run.sh")
    (root / "run.sh").chmod(0o644)
    (root / "kept").chmod(0o711)
    return known


def two_turns(root):
    """It ends with edits of the person's that no checkpoint has seen."""
    known = open_turn(root)
    with Workspace(root) as workspace:
        workspace.end_turn("s", conversation=TALK)
        with workspace.turn("second", session="s", conversation=TALK):
            write(root, {"data.bin": random.Random(2).randbytes(20_000)})
        known["second"] = image_of(root)
        workspace.save("second")
    write(root, {"a.txt": "agent\n" + LINES + "person\n", "mine": "person\n"})
    return known


def conflicting(root):
    known = two_turns(root)
    write(root, {"a.txt": "the person's only copy\n" + LINES})
    return known


def rewound(root):
    known = two_turns(root)
    Call("rewind", (1,)).on(root)
    return known


def hard_links(root):
    """The turn makes one file longer, one shorter, and renames a third. Each has a second name."""
    chance = random.Random(3)
    write(root, {"linked": chance.randbytes(9_000), "shrunk": chance.randbytes(30_000)})
    (root / "linked-too").hardlink_to(root / "linked")
    write(root, {"named": "moved\n"})
    (root.parent / "named-outside").hardlink_to(root / "named")
    (root / "shrunk-too").hardlink_to(root / "shrunk")
    known = {"start": image_of(root)}
    with Workspace(root) as workspace:
        workspace.save("start")
        with workspace.turn():
            write(root, {"linked": chance.randbytes(21_000), "shrunk": chance.randbytes(5_000)})
            (root / "linked").chmod(0o600)
            (root / "named").rename(root / "renamed")
    return known


def with_data(root):
    """A turn deleted ignored data, and changed both a database and its log."""
    write(root, {".gitignore": "uploads/\ndev.db*\n", "uploads/deep/1": "1"})
    write(root, _database_files(1))
    known = {"start": image_of(root)}
    with Workspace(root) as workspace:
        workspace.save("start")
        with workspace.turn("first", session="s"):
            shutil.rmtree(root / "uploads")
            write(root, _database_files(2))
    return known


def _database_files(rows):
    """As a server leaves them when it is killed."""
    with TemporaryDirectory() as folder, closing(sqlite3.connect(Path(folder, "dev.db"))) as database:
        database.executescript(
            "PRAGMA page_size = 512; CREATE TABLE t (x);"
            + "INSERT INTO t VALUES (0);" * rows
            + f"PRAGMA journal_mode = WAL; INSERT INTO t VALUES ({rows})"
        )
        return {name: Path(folder, name).read_bytes() for name in ("dev.db", "dev.db-wal")}


class Scenario(NamedTuple):
    build: object
    call: Call
    makes: str | None
    """The checkpoint that the call makes, of the files as they were just before it."""


SCENARIOS = {
    "first-checkpoint": Scenario(no_store, Call("save", ("start",)), "start"),
    "turn-begin": Scenario(two_turns, Call("begin_turn", ("s",), {"conversation": TALK * 2}), "3"),
    "turn-end": Scenario(open_turn, Call("end_turn", ("s",), {"conversation": TALK}), "1.end"),
    "rewind": Scenario(two_turns, Call("rewind", (1,)), "r1"),
    "rewind-action": Scenario(two_turns, Call("rewind", ("1.2",)), "r1"),
    "rewind-forced": Scenario(conflicting, Call("rewind", (1,), {"on_conflict": "overwrite"}), "r1"),
    "undo": Scenario(two_turns, Call("undo"), "r1"),
    "undo-links": Scenario(hard_links, Call("undo"), "r1"),
    "revert": Scenario(two_turns, Call("revert", (1,)), "r1"),
    "restore": Scenario(two_turns, Call("restore", ("start",)), "r1"),
    "redo": Scenario(rewound, Call("redo"), "r2"),
    "undo-data": Scenario(with_data, Call("undo", (), {"data": "restore"}), "r1"),
    "prune": Scenario(rewound, Call("prune", settings={"max_age_days": 1e-9}), None),
}


def is_temporary(path):
    return os.path.basename(path).startswith(".hutch-")


def _is_folder(found):
    return found is not None and stat.S_ISDIR(found[0])


class Stage:
    """A scenario in a folder that holds `project` and `home`. One undisturbed run says what is right."""

    def __init__(self, base, name):
        self.base, self.root = base, base / "project"
        build, self.call, self._makes = SCENARIOS[name]
        os.environ["HUTCH_HOME"] = str(base / "home" / "data" / "hutch")
        for folder in (self.root, base / "home"):
            folder.mkdir(exist_ok=True)
        self._known = build(self.root)
        self.start = image_of(base)
        self.old, self._old_history = self._state()
        self.call.on(self.root)
        self.new, self._new_history = self._state()
        assert self._old_history != self._new_history
        self.reset()

    def reset(self):
        lay(self.base, self.start)

    def verify(self, acknowledged):
        """All that must hold after any interruption."""
        self._verify_whole_files()
        with Workspace(self.root) as workspace:
            assert workspace.check(full=True).problems == []
            assert workspace.recover().skipped == []
            if not acknowledged and self._history(workspace) == self._old_history:
                assert image_of(self.root) == self.old
                self.call.on(self.root)
            assert image_of(self.root) == self.new
            assert self._history(workspace) == self._new_history
            made = {self._makes: self.old} if self._makes else {}
            for checkpoint, files in (made | self._known).items():
                assert workspace.restore(checkpoint, scope="code", data="restore").skipped == []
                assert image_of(self.root) == files, checkpoint

    def _verify_whole_files(self):
        found = image_of(self.root)
        for path in found.keys() | self.old.keys() | self.new.keys():
            sides = [self.old.get(path), self.new.get(path)]
            # No rename swaps a folder with a file, and a folder gets its mode last.
            changes_folder = sides[0] != sides[1] and any(map(_is_folder, sides))
            on_the_way = changes_folder and (path not in found or _is_folder(found[path]))
            # A hard link is written in place, so only `recover` makes it whole.
            on_the_way |= (
                path in found and (self.root / path).lstat().st_nlink > 1 and not _is_folder(found[path])
            )
            if path.endswith("-wal"):
                # A log may be missing for a while, but never lies beside the other version of its database.
                pair = [(image.get(path), image.get(path[:-4])) for image in (found, self.old, self.new)]
                assert path not in found or pair[0] in pair[1:], path
                continue
            assert found.get(path) in sides or on_the_way or is_temporary(path), path

    def _state(self):
        with Workspace(self.root) as workspace:
            return image_of(self.root), self._history(workspace)

    @staticmethod
    def _history(workspace):
        history = workspace.list(all=True)
        return (
            [(turn.turn, turn.state, turn.active, turn.files) for turn in history.turns],
            [checkpoint.name for checkpoint in history.checkpoints],
            [(restore.checkpoint, restore.redoable) for restore in history.restores],
        )
