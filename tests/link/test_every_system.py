"""The link as its users meet it, over a Unix socket or a named pipe."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from hutch_ls.link import registry, transport, wire
from hutch_ls.link.client import residents
from hutch_ls.link.listener import make_run_folder
from hutch_ls.worktree.system import is_running
from tests.server.conftest import launch  # noqa: F401
from tests.support import eventually, write

HOOK = """
import sys
from hutch_ls.link.client import send
print(send(sys.argv[1], [("begin_turn", {})], timeout=120)[0]["turn"], "hutch_ls.recorder" in sys.modules)
"""


def soon():
    return time.monotonic() + 60


@pytest.fixture
def file():
    make_run_folder()
    return registry.socket_file(os.urandom(6).hex())


@pytest.fixture
def entrance(file):
    with closing(transport.Entrance(file)) as entrance:
        yield entrance


def test_large_messages_go_both_ways_and_a_wait_ends_at_its_deadline(file, entrance):
    message = {"text": "日本" * 500_000}
    with transport.connect(file) as caller, entrance.accept() as listener, ThreadPoolExecutor() as threads:
        for sender, receiver in ((caller, listener), (listener, caller)):
            with pytest.raises(TimeoutError):
                wire.receive(receiver, time.monotonic() + 0.01)
            sending = threads.submit(wire.send, sender, wire.pack(message), soon())
            assert wire.receive(receiver, soon()) == message
            sending.result()
        with pytest.raises(TimeoutError):
            wire.send(caller, wire.pack(message), time.monotonic() + 0.01)


def test_news_is_read_after_its_bringer_has_gone(file, entrance):
    with transport.connect(file) as caller:
        wire.send(caller, wire.pack({"news": 1}), soon())
    with entrance.accept() as listener:
        assert wire.receive(listener, soon()) == {"news": 1}
        with pytest.raises(ConnectionError):
            wire.receive(listener, soon())


def test_a_listener_sees_that_its_caller_has_given_up(file, entrance):
    with transport.connect(file) as caller, entrance.accept() as listener:
        assert transport.is_open(listener)
        caller.close()
        assert not transport.is_open(listener)


def test_closing_ends_the_wait_for_callers(file, entrance):
    with ThreadPoolExecutor() as threads:
        accepting = threads.submit(entrance.accept)
        eventually(accepting.running)
        entrance.close()
        assert isinstance(accepting.exception(60), OSError)
    with pytest.raises((FileNotFoundError, ConnectionRefusedError)):
        transport.connect(file)


@pytest.mark.skipif(sys.platform != "win32", reason="A socket is private by its folder.")
def test_a_pipe_admits_only_its_user_and_a_caller_talks_only_to_its_users(file, entrance, monkeypatch):
    import ctypes  # noqa: PLC0415

    from hutch_ls.link import pipes  # noqa: PLC0415

    security, descriptor, text = ctypes.windll.advapi32, ctypes.c_void_p(), ctypes.c_wchar_p()
    with transport.connect(file) as caller, entrance.accept():
        handle, rights = ctypes.c_void_p(caller.handle), 4
        assert security.GetSecurityInfo(handle, 6, rights, *[None] * 4, ctypes.byref(descriptor)) == 0
    spell = security.ConvertSecurityDescriptorToStringSecurityDescriptorW
    assert spell(descriptor, 1, rights, ctypes.byref(text), None)
    (entry,) = text.value.split("(")[1:]
    assert entry.startswith("A;") and entry.endswith(f";{pipes.own_user()})")

    monkeypatch.setattr(pipes, "own_user", lambda: "S-1-5-21-1-2-3-4")
    with pytest.raises(ConnectionRefusedError, match="another user's"):
        transport.connect(file)


def test_a_hook_starts_a_resident_for_the_next_and_a_dead_one_is_replaced(root, env):
    del env["HUTCH_RESIDENT"]

    def hook():
        """Its turn, and whether it did the work itself. The resident holds none of its pipes."""
        command = [sys.executable, "-P", "-c", HOOK, root]
        done = subprocess.run(command, env=env, input="", capture_output=True, text=True, timeout=180)
        return done.stdout.split() or done.stderr

    def answering():
        return [each["pid"] for each in residents(root) if each["answering"]]

    try:
        assert hook() == ["1", "True"]
        (first,) = eventually(answering, 120)
        assert eventually(lambda: hook()[1] == "False", 120)
        os.kill(first, getattr(signal, "SIGKILL", signal.SIGTERM))
        eventually(lambda: not is_running(first))
        assert hook()[1] == "True"
        (second,) = eventually(answering, 120)
        write(root, {".hutch.toml": "resident_idle_minutes = 0.01"})
        eventually(lambda: not is_running(second), 120)
        assert registry.cards() == []
    finally:
        for card in registry.cards():
            with suppress(OSError):
                os.kill(card["pid"], signal.SIGTERM)


def test_a_terminal_keeps_what_is_typed_and_unsaved_in_an_editor(launch, root, env):  # noqa: F811
    write(root, {"f": "a\nb\nc\n"})
    editor = launch().initialize(root)
    editor.request("hutch/turnBegin", {"session": "s"})
    write(root, {"f": "A\nb\nc\n"})
    editor.request("hutch/turnEnd", {"session": "s"})
    editor.open(root / "f")
    editor.type(root / "f", "A\nb\nunsaved\n")
    editor.sync()
    command = [sys.executable, "-c", "from hutch_ls.cli import main; main()", "undo", "--yes", "--json"]
    done = subprocess.run(command, cwd=root, env=env, input="", capture_output=True, text=True, timeout=180)
    assert json.loads(done.stdout)["outcome"] == "applied"
    editor.wait_for("hutch/didRestore")
    assert (editor.text(root / "f"), (root / "f").read_bytes()) == ("a\nb\nunsaved\n", b"a\nb\nc\n")
