"""A SQLite database and its journals are captured and restored as one, and never under a running program."""

import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from hutch_ls.worktree.sqlite import reading
from tests.support import paths, settle
from tests.systems import WINDOWS, not_on_windows

SERVER = """
import sqlite3, sys
database = sqlite3.connect("dev.db", isolation_level=None, timeout=0)
for line in sys.stdin:
    try:
        for statement in line.split(";"):
            database.execute(statement).fetchall()
    except sqlite3.Error as error:
        print(error, end="")
    print(flush=True)
"""


def sql(project, script):
    with closing(sqlite3.connect(project.root / "dev.db", isolation_level=None)) as database:
        return [
            database.execute(line).fetchall() for line in ("pragma synchronous = off", *script.split(";"))
        ][-1]


def rows(project):
    assert sql(project, "pragma integrity_check") == [("ok",)]
    return [value for (value,) in sql(project, "select x from t")]


@contextmanager
def server(project):
    """Another process, which keeps the database open. It answers each script with its error, if any."""
    command = [sys.executable, "-ISc", SERVER]
    with subprocess.Popen(
        command, cwd=project.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:

        def run(script):
            print(script, file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        run.process = process
        yield run


def crash_after(project, script):
    with server(project) as run:
        assert run(script) == ""
        run.process.kill()


@pytest.fixture(
    params=["", "dev.db*", "*.db", "*-wal\n*-shm"], ids=["code", "data", "data alone", "code alone"]
)
def database(project, request):
    project.write({".gitignore": request.param})
    sql(project, "pragma journal_mode = wal; create table t(x); insert into t values(1)")


@pytest.fixture
def ignored_database(project):
    project.write({".gitignore": "dev.db*"})
    sql(project, "pragma journal_mode = wal; create table t(x); insert into t values(1)")


def test_a_deleted_database_comes_back_with_its_log(project, hutch, database):
    crash_after(project, "insert into t values(2)")
    project.turn(dict.fromkeys(["dev.db", "dev.db-wal", "dev.db-shm"]))
    assert (hutch.undo().skipped, rows(project)) == ([], [1, 2])


def test_a_database_is_never_left_beside_a_newer_log(project, hutch, database):
    project.turn(lambda: sql(project, "create table u(y); insert into u values(randomblob(9000))"))
    crash_after(project, "insert into u values(randomblob(9000)); insert into t values(2)")
    assert paths(hutch.undo(data="restore").conflicts) == ["dev.db"]
    hutch.undo(data="restore", on_conflict="overwrite")
    assert not (project.root / "dev.db-wal").exists()
    assert rows(project) == [1]
    hutch.redo()
    assert rows(project) == [1, 2]


def test_an_open_database_is_named_and_goes_back_once_its_server_has_stopped(project, hutch, database):
    with server(project) as run:
        run("insert into t values(2)")
        project.turn(lambda: (run("drop table t"), project.write({"a": "1"})))
        [left] = hutch.undo(data="restore").skipped
        who = "another program" if WINDOWS else f"(process {run.process.pid})"
        assert left.path == "dev.db" and f"{who}; stop" in left.reason
        assert not (project.root / "a").exists()
    # Stopping copied the log into the database, which is no later write.
    assert (hutch.undo(data="restore").outcome, rows(project)) == ("applied", [1, 2])


@not_on_windows("an open file cannot be deleted")
def test_a_database_that_was_deleted_under_its_server_waits_for_it(project, hutch, ignored_database):
    with server(project) as run:
        run("insert into t values(2)")
        project.turn(dict.fromkeys(["dev.db", "dev.db-wal", "dev.db-shm"]))
        assert paths(hutch.undo().skipped) == ["dev.db"]
    assert (hutch.undo().skipped, rows(project)) == ([], [1, 2])


@pytest.mark.parametrize("operation", ["revert", "restore"])
def test_choosing_a_database_chooses_its_log(project, hutch, ignored_database, operation):
    project.turn(lambda: crash_after(project, "insert into t values(2)"))
    assert [(file.path, file.change) for file in hutch.show(1).data] == [("dev.db", "modified")]
    assert paths(getattr(hutch, operation)(1).skipped) == ["dev.db"]
    getattr(hutch, operation)(1, paths=["dev.db"], data="restore")
    assert rows(project) == [1]


def test_reading_a_database_is_no_work(project, hutch, ignored_database):
    project.turn({"a": "1"})
    project.turn(lambda: crash_after(project, "select * from t"))
    assert (hutch.show(2).data, hutch.undo().skipped, (project.root / "a").exists()) == ([], [], False)


def test_an_unfinished_transaction_comes_back_with_its_journal(project, hutch):
    sql(project, "create table t(x); insert into t values(1)")
    crash_after(
        project, "pragma cache_size = 1; begin; delete from t; insert into t values(randomblob(200000))"
    )
    assert (project.root / "dev.db-journal").exists()
    project.turn({"dev.db": None, "dev.db-journal": None})
    assert (hutch.undo().skipped, rows(project)) == ([], [1])


@pytest.mark.parametrize("mode", ["wal", "delete"])
@pytest.mark.parametrize("budget", [0, 10])
def test_a_capture_keeps_the_locks_of_its_own_process(project, hutch, mode, budget):
    project.write({".gitignore": "dev.db*", ".hutch.toml": f"max_data_files = {budget}"})
    with closing(sqlite3.connect(project.root / "dev.db", isolation_level=None)) as own:
        own.executescript(f"pragma journal_mode = {mode}; create table t(x); begin immediate")
        project.turn({"a": "1"})
        with server(project) as run:
            assert run("insert into t values(1)") == "database is locked"


@pytest.mark.parametrize("mode", ["wal", "delete"])
def test_a_commit_in_the_middle_of_a_capture_is_not_torn(project, hutch, monkeypatch, mode):
    sql(project, f"pragma journal_mode = {mode}; create table t(x); insert into t values(1)")
    settle(project.root)
    copy = reading._copy
    with server(project) as run:
        run("insert into t values(2)")
        scripts = [
            "insert into t values(3); pragma wal_checkpoint(restart);"
            "create table u(y); insert into u values(1)"
        ]

        def interrupted(read_at, status, most=None):
            copied = copy(read_at, status, most)
            if most is None and scripts:
                run(scripts.pop())
            return copied

        monkeypatch.setattr(reading, "_copy", interrupted)
        hutch.save("then")
        run("drop table t")
    hutch.restore("then")
    assert (rows(project), sql(project, "select * from u")) == ([1, 2, 3], [(1,)])


def test_a_file_that_is_only_named_like_a_journal_is_merged_as_text(project, hutch):
    project.write({"travel": "1", "travel-journal": "1\n2\n3\n"})
    project.turn({"travel-journal": "agent\n2\n3\n"})
    project.write({"travel-journal": "agent\n2\nmine\n"})
    hutch.undo()
    assert project.read("travel-journal") == "1\n2\nmine\n"
