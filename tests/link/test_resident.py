"""Hooks and the headless resident, as real processes."""

import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from hutch_ls import HutchError, Workspace, __version__
from hutch_ls.link import registry, wire
from hutch_ls.link.client import residents, send
from hutch_ls.model.editors import NoEditors
from hutch_ls.worktree.system import is_running
from tests.link.fuzz import mangle, odd_value
from tests.support import eventually, git, stopped, write
from tests.systems import not_on_windows

pytestmark = not_on_windows("it has neither these sockets nor these signals; see test_every_system.py")

HOOK = """
import sys
from hutch_ls.link.client import send
print(send(sys.argv[1], [("begin_turn", {"session": sys.argv[2]})], timeout=60)[0]["turn"], *sys.modules)
"""


@pytest.fixture(autouse=True)
def end_residents(env):
    yield
    for card in registry.cards():
        with suppress(ProcessLookupError):
            os.kill(card["pid"], signal.SIGKILL)


@pytest.fixture
def start(root, monkeypatch):
    """Has a first hook start the resident, and gives its process id."""

    def start():
        with monkeypatch.context() as patch:
            patch.delenv("HUTCH_RESIDENT")
            send(str(root), [("begin_turn", {"prompt": "first"}), ("end_turn", {})], timeout=30)
        (resident,) = eventually(lambda: residents(root))
        return resident["pid"]

    return start


def begin(root, prompt, timeout=30):
    return send(str(root), [("begin_turn", {"prompt": prompt})], timeout=timeout)[0]["turn"]


def prompts(root):
    with Workspace(root) as workspace:
        return [turn.prompt for turn in workspace.list(all=True).turns]


@contextmanager
def lock_held(root):
    """Keeps a checkpoint from finishing, as a slow editor would."""
    inside, release = threading.Event(), threading.Event()

    class Slow(NoEditors):
        def collect(self):
            inside.set()
            release.wait(60)
            return []

    with Workspace(root, editors=Slow()) as workspace:
        saving = threading.Thread(target=workspace.save, args=("slow",))
        saving.start()
        assert inside.wait(30)
        try:
            yield
        finally:
            release.set()
            saving.join()


def call(packed):
    """The resident's reply to raw bytes, or None if it hangs up."""
    (card,) = registry.cards()
    deadline = time.monotonic() + 30
    with registry.dial(card) as connection:
        wire.receive(connection, deadline)
        wire.send(connection, packed, deadline)
        if int.from_bytes(packed[:4]) != len(packed) - 4:
            connection.shutdown(socket.SHUT_WR)
        with suppress(ConnectionError):
            return wire.receive(connection, deadline)
    return None


def test_racing_hooks_start_one_resident_that_holds_none_of_their_pipes(root, env):
    del env["HUTCH_RESIDENT"]
    write(root, {"hutch_ls/__init__.py": "raise SystemExit('imported from the workspace')"})
    reading, writing = os.pipe()
    options = {
        "env": env,
        "cwd": root,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.STDOUT,
        "pass_fds": [writing],
    }
    hooks = [subprocess.Popen([sys.executable, "-P", "-c", HOOK, root, str(n)], **options) for n in range(5)]
    os.close(writing)
    assert sorted(hook.communicate(timeout=60)[0].split()[0] for hook in hooks) == [
        b"1",
        b"2",
        b"3",
        b"4",
        b"5",
    ]
    (resident,) = eventually(lambda: residents(root))
    assert resident == {"pid": resident["pid"], "version": __version__, "editor": None, "answering": True}
    os.set_blocking(reading, False)
    assert os.read(reading, 1) == b""
    os.close(reading)
    assert os.getsid(resident["pid"]) != os.getsid(0)


def test_a_hook_that_finds_a_resident_imports_nothing_heavy(root, start):
    start()
    write(root, {"deep/a": ""})
    printed = subprocess.run([sys.executable, "-c", HOOK, root / "deep", "s"], capture_output=True, text=True)
    turn, *modules = printed.stdout.split()
    heavy = {
        "click",
        "rich",
        "platformdirs",
        "typing",
        "dataclasses",
        "pathlib",
        "sqlite3",
        "hutch_ls.workspace",
        "hutch_ls.recorder",
    }
    assert (turn, heavy & set(modules)) == ("2", set())


def test_a_folder_that_is_a_workspace_of_its_own_is_not_the_residents(root, start):
    git(root, "init")
    write(root, {".gitignore": "vendor/\n", "vendor/a": ""})
    start()
    assert begin(root / "vendor", "inner") == 1
    assert (prompts(root), prompts(root / "vendor")) == (["first"], ["inner"])


def test_no_resident_starts_when_that_is_turned_off(root):
    assert begin(root, "alone") == 1
    assert not os.path.exists(registry.run_folder())


def test_without_unix_sockets_a_hook_works_alone(root, monkeypatch):
    monkeypatch.delenv("HUTCH_RESIDENT")
    monkeypatch.delattr("_socket.AF_UNIX")
    assert (begin(root, "alone"), residents(root)) == (1, [])


def test_the_socket_is_private_also_under_a_very_long_home(root, tmp_path, start, monkeypatch):
    monkeypatch.setenv("HUTCH_HOME", str(tmp_path / ("long" * 25) / ("home" * 25)))
    os.makedirs(registry.run_folder(), 0o777)
    start()
    (card,) = registry.cards()
    assert residents(root)[0]["answering"]
    for file in (registry.run_folder(), registry.socket_file(card["name"]), registry.card_file(card["name"])):
        assert os.stat(file).st_mode & 0o077 == 0


def test_it_exits_when_idle_and_leaves_nothing(root, start):
    write(root, {".hutch.toml": "resident_idle_minutes = 0.01"})
    pid = start()
    eventually(lambda: not is_running(pid))
    assert os.listdir(registry.run_folder()) == []


def test_it_exits_when_its_workspace_is_gone(root, start):
    pid = start()
    shutil.rmtree(root)
    eventually(lambda: not is_running(pid))


def test_a_killed_resident_is_replaced(root, start):
    pid = start()
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: not is_running(pid))
    assert start() != pid
    assert (prompts(root), len(registry.cards())) == (["first", "first"], 1)


def test_a_resident_of_another_release_is_not_given_events(root, start):
    start()
    (card,) = registry.cards()
    Path(registry.card_file(card["name"])).write_text(json.dumps({**card, "version": "0.0.0"}))
    Path(registry.card_file("broken")).write_text('{"name": "broken", "roots": 7')
    printed = subprocess.run(
        [sys.executable, "-c", HOOK, root, "s"], capture_output=True, text=True
    ).stdout.split()
    assert (printed[0], "hutch_ls.recorder" in printed) == ("2", True)
    assert [each["version"] for each in residents(root)] == ["0.0.0"]


def test_a_stopped_resident_is_passed_by_and_repeats_nothing_when_it_wakes(root, start):
    with stopped(start()):
        assert begin(root, "second") == 2
        assert not residents(root)[0]["answering"]
    assert begin(root, "third") == 3
    assert prompts(root) == ["first", "second", "third"]


def test_an_event_that_its_hook_gave_up_on_never_lands_after_later_ones(root, start):
    pid = start()
    with lock_held(root):
        with pytest.raises(HutchError, match="did not answer in time"):
            begin(root, "given up", timeout=1)
        os.kill(pid, signal.SIGSTOP)
    with stopped(pid):
        begin(root, "second")
    begin(root, "third")
    assert prompts(root) == ["first", "second", "third"]


def test_working_alone_keeps_to_the_time_out(root):
    with lock_held(root), pytest.raises(HutchError, match="too long"):
        begin(root, "given up", timeout=0.2)
    begin(root, "next")
    assert prompts(root) == ["next"]


def test_errors_come_back_and_a_bad_series_is_not_begun(root, start):
    start()
    with pytest.raises(HutchError, match="does not name an event"):
        send(str(root), [("begin_turn", {}), ("set_aside", {})], timeout=30)
    write(root, {".hutch.toml": "nonsense = 1"})
    with pytest.raises(HutchError) as raised:
        begin(root, "second")
    assert (raised.value.kind, bool(raised.value.hint)) == ("bad-setting", True)
    write(root, {".hutch.toml": None})
    assert prompts(root) == ["first"]


def test_fuzzed_messages_get_an_error_or_a_hang_up(root, start):
    pid = start()
    assert call((wire.MAX_BYTES + 1).to_bytes(4))["error"]["kind"] == "too-large"
    chance = random.Random(11)
    names = [
        "session",
        "prompt",
        "tool",
        "paths",
        "id",
        "pid",
        "anchor",
        "conversation",
        "parent",
        "message_count",
    ]
    methods = [
        "begin_turn",
        "end_turn",
        "begin_action",
        "end_action",
        "continue_session",
        "take_notices",
        "close",
    ]
    kinds = set()
    for _ in range(600):
        arguments = {name: odd_value(chance) for name in chance.sample(names, chance.randrange(3))}
        request = {"method": "events", "folder": str(root), "calls": [[chance.choice(methods), arguments]]}
        if chance.random() < 0.2:
            request[chance.choice(["method", "calls"])] = odd_value(chance)
        packed = wire.pack(request)
        reply = call(mangle(chance, packed) if chance.random() < 0.3 else packed)
        kinds.add(reply and reply.get("error", {}).get("kind", "result"))
    assert {None, "result", "usage", "bad-message"} <= kinds
    assert "internal" not in kinds
    assert [each["pid"] for each in residents(root)] == [pid]
