"""Stores that are damaged, or from a newer Hutch."""

import hashlib
import os
import random
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest

from hutch_ls import HutchError, Workspace, places
from hutch_ls.store.schema import FORMAT
from tests.reliability.rig.images import image_of, lay
from tests.reliability.rig.scenarios import Stage
from tests.reliability.rig.subject import DIE, GO, Call
from tests.support import write

EVERYTHING = [
    Call("begin_turn"),
    Call("save", ("new",)),
    Call("init"),
    Call("list"),
    Call("status"),
    Call("undo"),
    Call("restore", (1,)),
    Call("recover"),
    Call("prune"),
]


def database_of(root):
    return Path(places.store_folder(str(root))) / places.DATABASE


def run_sql(root, sql, *values):
    with closing(sqlite3.connect(database_of(root))) as connection, connection:
        assert connection.execute(sql, values).rowcount


def stored(root):
    """The bytes of the database and of its log."""
    files = database_of(root).parent.glob(places.DATABASE + "*")
    return {
        file.name: file.read_bytes() for file in files if file.stat().st_size and file.name[-4:] != "-shm"
    }


@pytest.fixture
def history(root):
    """`a` is "one" at 1, "two" at 1.end and 2, and "three" at 2.end and `last`."""
    write(root, {"a": "one\n"})
    with Workspace(root) as workspace:
        for text in ("two\n", "three\n"):
            with workspace.turn(conversation=[text]):
                write(root, {"a": text, "b": "b" + text})
        workspace.save("last")


@pytest.mark.parametrize(
    ("sql", "structural"),
    [
        ("DELETE FROM contents", True),
        ("UPDATE contents SET data = x'00'", False),
        ("UPDATE contents SET data = (SELECT data FROM contents ORDER BY id LIMIT 1)", False),
    ],
)
def test_check_names_the_checkpoints_and_a_restore_writes_nothing(history, root, sql, structural):
    run_sql(root, sql + " WHERE digest = ?", hashlib.sha256(b"two\n").digest())
    files = image_of(root)
    with Workspace(root) as workspace:
        assert workspace.check().ok != structural
        checked = workspace.check(full=True)
        assert checked.problems == ["a stored version of a is missing or damaged"]
        assert checked.checkpoints == ["1.end", "2"]
        for attempt in (Call("rewind", (2,)), Call("restore", ("1.end",))):
            with pytest.raises(HutchError, match="damaged"):
                attempt.through(workspace)
        assert image_of(root) == files
        workspace.restore(1)
    assert (root / "a").read_text() == "one\n"


def test_a_file_whose_only_stored_copy_is_damaged_is_not_overwritten(history, root):
    run_sql(root, "UPDATE contents SET data = x'00' WHERE digest = ?", hashlib.sha256(b"three\n").digest())
    with pytest.raises(HutchError, match="damaged"):
        Call("restore", (1,)).on(root)
    assert (root / "a").read_text() == "three\n"


def test_a_damaged_conversation(history, root):
    run_sql(root, "UPDATE messages SET body = x'00' WHERE id = 2")
    assert Call("check", options={"full": True}).on(root).checkpoints == ["2"]


@pytest.mark.parametrize("sql", ["UPDATE restores SET journal = '{'", "DELETE FROM contents WHERE id = ?"])
def test_a_damaged_journal_is_found_and_not_carried_out(subject, base, sql):
    stage = Stage(base, "rewind")
    subject.run(base, stage.root, stage.call, lambda step: DIE if step.path.startswith("project") else GO)
    # The newest content is the merge of `a.txt`, which only the journal refers to.
    run_sql(stage.root, sql.replace("?", "(SELECT max(id) FROM contents)"))
    with Workspace(stage.root) as workspace:
        assert "r1" in workspace.check().problems[0]
        with pytest.raises(HutchError, match="damaged"):
            workspace.recover()
    assert image_of(stage.root) == stage.old


def with_a_log(root, pragma):
    """Runs a pragma, and leaves the store as a crash would: its last commit is only in the log."""
    folder = database_of(root).parent
    with closing(sqlite3.connect(database_of(root))) as connection:
        connection.execute(pragma)
        image = image_of(folder)
    lay(folder, image)


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("harm", ["empty", "garbage", "foreign", "newer"])
def test_a_store_that_cannot_be_used_is_refused_untouched_and_set_aside_whole(history, root, harm, log):
    pragma = {"foreign": "application_id = 1", "newer": f"user_version = {FORMAT + 1}"}.get(
        harm, "user_version = 0"
    )
    with_a_log(root, f"PRAGMA {pragma}") if log else run_sql(root, f"PRAGMA {pragma}")
    if harm in ("empty", "garbage"):
        database_of(root).write_bytes(b"" if harm == "empty" else b"garbage!" * 4096)
    before, files = stored(root), image_of(root)
    with Workspace(root) as workspace:
        for call in EVERYTHING:
            with pytest.raises(HutchError) as refused:
                call.through(workspace)
            assert refused.value.kind == ("store-newer" if harm == "newer" else "store-damaged"), call
        assert harm == "newer" or not workspace.check().ok
        assert (stored(root), image_of(root)) == (before, files)
        aside = Path(workspace.set_aside())
        assert {name: (aside / name).read_bytes() for name in before} == before
        assert workspace.begin_turn().turn == 1
        workspace.prune()
    assert {name: (aside / name).read_bytes() for name in before} == before


def test_a_log_whose_database_is_gone_is_kept(history, root):
    with_a_log(root, f"PRAGMA user_version = {FORMAT}")
    database_of(root).unlink()
    (log,) = stored(root).values()
    assert Call("begin_turn").on(root).turn == 1
    assert log in [content for _, content in image_of(places.stores_folder()).values()]


def test_a_process_that_had_the_old_store_open_does_not_harm_the_new_one(history, root):
    with Workspace(root) as elder, Workspace(root) as workspace:
        elder.save("old")
        workspace.set_aside()
        workspace.save("new")
        elder.save("newer")
    assert [each.name for each in Call("list").on(root).checkpoints] == ["new", "newer"]


@pytest.mark.parametrize("harm", ["zeroed", "scrambled", "cut off"])
def test_any_page_of_the_database(base, harm, some, counts):
    """Either `check` says so or nothing was lost, and no restore ever writes bytes that were never there."""
    stage = Stage(base, "restore")
    whole, chance, found = database_of(stage.root).read_bytes(), random.Random(7), 0
    for at in some(range(0, len(whole), 4096), 14):
        stage.reset()
        page = bytes(4096) if harm == "zeroed" else chance.randbytes(4096)
        database_of(stage.root).write_bytes(whole[:at] + (page + whole[at + 4096 :]) * (harm != "cut off"))
        if Call("check", options={"full": True}).on(stage.root).ok:
            stage.verify(acknowledged=False)
        else:
            found += 1
            with suppress(HutchError):
                stage.call.on(stage.root)
            assert image_of(stage.root) in (stage.old, stage.new)
        counts["damaged pages"] += 1
    assert found


def test_prune_leaves_a_damaged_store_of_another_workspace(history, root, base):
    os.truncate(database_of(root), 5000)
    before = stored(root)
    shutil.rmtree(root)
    (base / "other").mkdir()
    Call("prune", settings={"max_age_days": 1e-9}).on(base / "other")
    assert stored(root) == before
