"""Whatever is wrong, the hook exits 0, in time and in silence (`call` checks that), yet loud to people."""

import json
import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from hutch_ls import Workspace, places
from hutch_ls.model.editors import NoEditors
from tests.agents.hooks import AGENTS_WAIT, Claude, call, hutch, turns
from tests.support import write
from tests.systems import WINDOWS

if not WINDOWS:
    import resource

SECRET = "the contents of a file"


def log():
    return Path(places.data_folder(), "logs", "hook.log").read_text()


def memory_cap():
    resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "not a JSON object"),
        (b"\xff\x00garbage", "not a JSON object"),
        (b"[1]", "not a JSON object"),
        (b'{"prompt": "' + SECRET.encode(), "not valid JSON"),
        (b'{"hook_event_name": "Stop"}', "names no session"),
        (b'{"hook_event_name": "Stop", "session_id": "a\\u001b"}', "unprintable"),
        (b'{"hook_event_name": "Stop", "session_id": "s", "cwd": "\\u0000"}', "not a path"),
        (b'{"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": "/no/such"}', "not a folder"),
    ],
)
def test_garbage(data, reason):
    assert call("claude", data) == {}
    assert reason in log()
    assert SECRET not in log()


@pytest.mark.parametrize("arguments", [[], ["--help"], ["no-such-agent"]])
def test_bad_arguments(arguments):
    done = subprocess.run(["hutch-hook", *arguments], input=b"{}", capture_output=True)
    assert (done.returncode, done.stdout, done.stderr[:6]) == (0, b"", b"usage:")


def test_closed_streams():
    assert subprocess.run("hutch-hook cursor <&- >&- 2>&-", shell=True).returncode == 0


@pytest.mark.parametrize(
    "content",
    [
        lambda: b'"' + b"x" * 50_000_000 + b'"',
        lambda: b"[" + b"[]," * 17_000_000 + b"[]]",
        lambda: b"[" + b"[]," * 2_700_000 + b"[]]",
        lambda: b"[" * 1_000_000 + b"]" * 1_000_000,
        lambda: b"[" * 101 + b"]" * 101,
        lambda: b"9" * 100_000,
    ],
    ids=["50 MB", "50 MB of lists", "8 MB of lists", "very deep", "deep", "long number"],
)
def test_a_huge_or_deep_payload_is_still_recorded_under_a_memory_cap(root, content):
    claude = Claude(root)
    claude.prompt("Work")
    tool = {"tool_name": "Write", "tool_input": {"file_path": "a.txt", "content": "HERE"}, "tool_use_id": "t"}
    for event in ("PreToolUse", "PostToolUse"):
        data = json.dumps(claude.payload(event, **tool)).encode().replace(b'"HERE"', content())
        call("claude", data, preexec_fn=memory_cap)
        write(root, {"a.txt" if event == "PreToolUse" else "mine.txt": "new"})
    claude.send("Stop")
    assert turns(root) == [("Work", "done", "Write", "a.txt")]


def test_an_endless_payload_is_refused():
    command = ["sh", "-c", "(echo {; cat /dev/zero) 2>/dev/null | hutch-hook claude"]
    call("claude", b"", command=command, preexec_fn=memory_cap)
    assert "larger than 256 MiB" in log()


def test_a_long_or_undecodable_prompt_is_kept(root):
    Claude(root).prompt("\ud800\x00" + "x" * 5_000_000)
    assert turns(root)[0][0].endswith("x" * 99_998)


def test_a_damaged_store(root):
    claude = Claude(root)
    claude.turn("First", "a.txt", "a")
    database = Path(places.store_folder(str(root)), places.DATABASE)
    database.write_bytes(b"damaged" * 1000)
    assert claude.turn("Second", "a.txt", SECRET) is None
    assert database.read_bytes() == b"damaged" * 1000
    assert "begin_turn" in log()
    assert SECRET not in log()
    assert not hutch(root, "doctor")["ok"]


def test_a_disk_that_takes_no_more(root):
    claude = Claude(root)
    claude.turn("First", "a.txt", "a")
    write(root, {"large.bin": os.urandom(1 << 20)})

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 19, 1 << 19))

    claude.prompts += 1
    assert call("claude", claude.payload("UserPromptSubmit", prompt="Second"), preexec_fn=limit) == {}
    claude.write("a.txt", "b")
    claude.send("Stop")
    assert "begin_turn" in log()
    assert hutch(root, "status")["failures"] == hutch(root, "doctor")["failures"] != []
    failed = [turn for turn in hutch(root, "list")["turns"] if turn["prompt"] == "Second"]
    assert failed[0]["failure"]
    hutch(root, "rewind", failed[0]["turn"], status=1)
    assert (root / "a.txt").read_text() == "b"


def test_nowhere_to_write_at_all(root, monkeypatch):
    monkeypatch.setenv("HUTCH_HOME", "/dev/null/hutch")
    assert Claude(root).turn("Work", "a.txt", "a") is None
    assert "cannot write" in hutch(root, "doctor")["problems"][0]["problem"]


def test_a_stopped_resident(root, resident):
    claude = Claude(root)
    claude.prompt("Work")
    os.kill(resident(), signal.SIGSTOP)
    assert "does not answer" in hutch(root, "doctor")["problems"][0]["problem"]
    claude.write("a.txt", "a")
    assert turns(root) == [("Work", "open", "Write", "a.txt")]


@contextmanager
def lock_held(root):
    holding, release = threading.Event(), threading.Event()

    class SlowEditor(NoEditors):
        def collect(self):
            holding.set()
            release.wait()
            return []

    with Workspace(root, editors=SlowEditor()) as workspace, ThreadPoolExecutor() as pool:
        try:
            pool.submit(workspace.save, "slow")
            assert holding.wait(AGENTS_WAIT)
            yield
        finally:
            release.set()


def test_a_held_lock_and_input_that_never_ends(root):
    """Together, since each takes the hook's whole patience."""
    claude = Claude(root)
    claude.prompt("Work")
    with lock_held(root), subprocess.Popen(["hutch-hook", "gemini"], stdin=subprocess.PIPE) as starved:
        assert claude.send("PreToolUse", tool_name="Bash", tool_use_id="t") == {}
        assert starved.wait(AGENTS_WAIT) == 0
    assert "gemini: Gave up after 10 s" in log()
    assert {failure["event"] for failure in hutch(root, "status")["failures"]} == {"begin_action"}


def test_a_turn_stays_rewindable_when_codex_will_not_wait_for_its_interrupt(root):
    common = {"session_id": "s1", "turn_id": "t1", "cwd": str(root)}
    call("codex", {**common, "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_use_id": "c1"})
    write(root, {"a.txt": "a"})
    with lock_held(root):
        call("codex", {**common, "hook_event_name": "Interrupt"})
    assert "codex: " in log()
    hutch(root, "undo", "--uncertain", "undo", "--scope", "code")
    assert not (root / "a.txt").exists()
