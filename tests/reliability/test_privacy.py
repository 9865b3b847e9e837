"""What other users can reach, and what the logs give away."""

import os
import socket
import stat
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from hutch_ls import Workspace, places
from tests.agents.hooks import Claude, call
from tests.reliability.rig.processes import resident_of
from tests.reliability.rig.users import STRANGER, acting_as
from tests.server.editor import Editor, Refused
from tests.support import write


@pytest.fixture
def no_umask():
    before = os.umask(0)
    yield
    os.umask(before)


@pytest.mark.parametrize("home", ["new", "open to all"])
def test_another_user_can_read_neither_the_store_nor_the_socket(base, root, monkeypatch, no_umask, home):
    data = Path(places.data_folder())
    if home == "open to all":
        data.mkdir(0o755)
    write(root, {"a": "private\n"})
    with Workspace(root) as workspace:
        workspace.init()
        workspace.set_aside()
        workspace.record_failure("s", "begin_turn", "failed", prompt="private")
    with resident_of(root, monkeypatch):
        call("claude", b"garbage")
        files = [file for file in data.rglob("*") if not file.is_dir()]
        assert {".db", ".db-wal", ".sock", ".log"} <= {file.suffix for file in files}
        for file in files:
            on_the_way = [file, *(folder for folder in file.parents if folder.is_relative_to(data))]
            assert any(stat.S_IMODE(each.stat().st_mode) & 0o077 == 0 for each in on_the_way), file
        if os.geteuid():
            return  # Only root can become another user; the modes above have to do.
        with acting_as(STRANGER):
            assert (root / "a").read_text() == "private\n"
            for file in files:
                with pytest.raises(PermissionError), socket.socket(socket.AF_UNIX) as connection:
                    connection.connect(str(file)) if file.suffix == ".sock" else file.read_bytes()


def test_logs_hold_no_file_contents_or_environment(root, env, monkeypatch):
    env["API_KEY"] = "CANARY-environment"
    monkeypatch.setenv("API_KEY", env["API_KEY"])
    write(root, {"a": "CANARY-file\n", ".env": "KEY=CANARY-dotenv\n"})
    editor, claude = Editor(env).initialize(root), Claude(root)
    edit = {"tool_name": "Write", "tool_input": {"file_path": str(root / "a"), "content": "CANARY-tool"}}
    printed = []

    def work():
        claude.send("PreToolUse", **edit)
        editor.type(root / "a", "CANARY-typed\n")
        with suppress(Refused):
            editor.command("undo")
        for command in ("status", "doctor"):
            done = subprocess.run(["hutch", command], cwd=root, capture_output=True)
            printed.append(done.stdout + done.stderr)

    try:
        editor.open(root / "a")
        work()
        call("claude", b'{"tool_input": {"content": "CANARY-cut')
        call("claude", claude.payload("PreToolUse", **edit | {"tool_input": ["CANARY-shape"]}))
        document = {"textDocument": {"uri": (root / "a").as_uri()}}
        editor.notify(
            "textDocument/didChange", document | {"contentChanges": [{"range": 1, "text": "CANARY"}]}
        )
        editor.write(b'{"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": "CANARY-cut')
        editor.sync()
        write(root, {".hutch.toml": 'token = "CANARY-settings'})
        work()
        write(root, {".hutch.toml": None})
        database = Path(places.store_folder(str(root))) / places.DATABASE
        database.with_name("other").write_bytes(b"CANARY-store" * 500)
        database.with_name(places.DATABASE + "-wal").unlink()
        database.with_name("other").replace(database)
        work()
    finally:
        editor.quit()
    data = Path(places.data_folder())
    files = [file for file in data.rglob("*") if file.is_file() and places.DATABASE not in file.name]
    assert b"damaged" in (data / "logs" / "hook.log").read_bytes()
    heard = [editor.all_of(f"window/{kind}Message") for kind in ("log", "show")]
    for text in [editor.log, str(heard).encode(), *printed, *(file.read_bytes() for file in files)]:
        assert b"CANARY" not in text
