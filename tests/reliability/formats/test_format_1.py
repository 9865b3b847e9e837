"""A store as the first release wrote it."""

import os
import shutil
import sqlite3
from contextlib import closing

from hutch_ls import Workspace, places
from hutch_ls.store.schema import FORMAT, SCHEMA
from tests.reliability.formats.make_format_1 import EDITED, FIRST, SECOND, START, STORE, TALK
from tests.reliability.rig.images import image_of, lay
from tests.support import write


def test_it_opens_and_restores(root):
    places.make_private_folder(folder := places.store_folder(str(root)))
    shutil.copyfile(STORE, os.path.join(folder, places.DATABASE))
    lay(root, SECOND)
    with Workspace(root) as workspace:
        assert workspace.check(full=True).problems == []
        assert [turn.prompt for turn in workspace.list().turns] == ["Add a header", "Tidy up"]
        assert workspace.show(1).actions[0].paths == ["a.txt"]
        assert workspace.handoff().task == "Headers"
        assert workspace.recover().checkpoint == "r3"
        assert image_of(root) == EDITED
        workspace.rewind(1)
        assert (root / "a.txt").read_bytes() == START["a.txt"][1] + b"the person's\n"
        assert workspace.restore(2).conversation == TALK
        for checkpoint, files in {"start": START, "1.end": FIRST, "2.end": SECOND, "r2": EDITED}.items():
            workspace.restore(checkpoint)
            assert image_of(root) == files
        assert workspace.begin_turn().turn == 3


def test_a_migrated_store_starts_guarding_data_and_invents_no_changes(root):
    places.make_private_folder(folder := places.store_folder(str(root)))
    shutil.copyfile(STORE, file := os.path.join(folder, places.DATABASE))
    lay(root, SECOND)
    write(root, {".gitignore": "uploads/\n", "uploads/deep/1": "1"})
    with closing(sqlite3.connect(file)) as old, old:
        row = "x'', CAST('uploads' AS BLOB), 4, 0, NULL, 0, CAST('it is ignored' AS BLOB), NULL, NULL, 0"
        old.execute(f"INSERT INTO present VALUES ({row})")
    with Workspace(root) as workspace:
        workspace.recover()
        with workspace.turn("clean"):
            shutil.rmtree(root / "uploads")
        assert [version.author for version in workspace.log("uploads/deep/1").versions] == ["first", "agent"]
        workspace.undo()
        workspace.restore("start", data="restore")
        assert (root / "uploads/deep/1").read_text() == "1"


def test_a_migrated_store_has_the_tables_of_a_new_one(root):
    def layout(connection):
        names = connection.execute("SELECT type, name FROM sqlite_master WHERE sql IS NOT NULL").fetchall()
        return {name: connection.execute(f"PRAGMA {kind}_xinfo({name})").fetchall() for kind, name in names}

    places.make_private_folder(folder := places.store_folder(str(root)))
    shutil.copyfile(STORE, file := os.path.join(folder, places.DATABASE))
    with Workspace(root) as workspace:
        workspace.list()
    with closing(sqlite3.connect(file)) as migrated, closing(sqlite3.connect(":memory:")) as fresh:
        fresh.executescript(SCHEMA)
        assert layout(migrated) == layout(fresh)
        assert migrated.execute("PRAGMA user_version").fetchone() == (FORMAT,)
