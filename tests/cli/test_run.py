import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.support import eventually, write
from tests.systems import not_on_windows, not_under_wine

REPORTS_SIGNALS = """
import os, signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, awaited := {signal.SIGINT, signal.SIGUSR1, signal.SIGTERM})
print("ready", flush=True)
while (number := signal.sigwait(awaited)) != signal.SIGTERM:
    print("got", number.name, flush=True)
sys.exit(7)
"""


def run(root, *words, **options):
    return subprocess.run(["hutch", "run", *words], cwd=root, capture_output=True, timeout=60, **options)


@contextmanager
def sleeping(root):
    """A `hutch run` whose command has written a file and now waits for its input to end."""
    command = ["hutch", "run", "--", "sh", "-c", "echo 1 > a; exec cat"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=root, **pipes) as process:
        process.stdin.write(b"up\n")
        process.stdin.flush()
        assert process.stdout.readline() == b"up\n"
        yield process


@pytest.fixture
def sleeper(root):
    with sleeping(root) as process:
        yield process


def test_passes_on_input_output_and_status(hutch, root):
    done = run(root, "--", "sh", "-c", "tee copy; echo warning >&2; exit 3", input=b"\xff\x00data")
    assert (done.returncode, done.stdout) == (3, b"\xff\x00data")
    assert done.stderr.startswith(b"warning\nhutch: turn 1 changed 1 file.")
    turn = hutch.json("show", 1)
    assert (turn["state"], turn["session"]) == ("done", "cli")
    assert turn["prompt"] == "sh -c 'tee copy; echo warning >&2; exit 3'"
    assert [file["path"] for file in turn["files"]] == ["copy"]


def test_the_commands_options_folder_and_descriptors_are_its_own(hutch, root, tmp_path):
    with open(tmp_path / "extra", "w") as extra:
        script = f"import os, sys; os.write({extra.fileno()}, b'x'); print(os.getcwd(), *sys.argv[1:])"
        words = ["-C", root, "run", "-q", "--prompt", "p", sys.executable, "-c", script, "--json", "--help"]
        done = subprocess.run(["hutch", *words], cwd=tmp_path, capture_output=True, pass_fds=[extra.fileno()])
    assert (done.stdout.decode(), done.stderr) == (f"{root} --json --help\n", b"")
    assert (tmp_path / "extra").read_text() == "x"
    assert hutch.json("show", 1)["prompt"] == "p"


@not_on_windows("it has no such signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_ends_the_command_the_turn_and_hutch(hutch, root, sleeper, name):
    number = signal.Signals[name]
    sleeper.send_signal(number)
    assert sleeper.wait(30) == -number
    assert hutch.json("show", 1)["state"] == "interrupted"
    assert hutch.json("undo")["outcome"] == "applied"
    assert not (root / "a").exists()


def test_a_killed_command_kills_hutch_alike(hutch, root):
    assert run(root, "sh", "-c", "kill -9 $$").returncode == -signal.SIGKILL
    assert hutch.json("show", 1)["state"] == "interrupted"


def test_ctrl_c_arrives_once_and_so_does_kill(hutch, terminal):
    screen = terminal("run", "--", sys.executable, "-c", REPORTS_SIGNALS)
    screen.expect("ready")
    # Stopped, Hutch could relay only after the command has taken the terminal's own signal.
    screen.process.send_signal(signal.SIGSTOP)
    os.waitpid(screen.process.pid, os.WUNTRACED)
    screen.type("\x03")
    screen.expect("got SIGINT")
    screen.process.send_signal(signal.SIGCONT)
    for _ in range(2):
        screen.process.send_signal(signal.SIGUSR1)
        assert "SIGINT" not in screen.expect("got SIGUSR1")
    if sys.platform == "linux":
        screen.process.send_signal(signal.SIGINT)
        screen.expect("got SIGINT")
    screen.process.terminate()
    assert screen.wait() == 7
    assert hutch.json("show", 1)["state"] == "done"


def test_nohup_reaches_the_command(root):
    command = ["nohup", "hutch", "run", "sh", "-c", "kill -HUP $$; echo alive"]
    done = subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"alive\n")


def test_no_rewind_while_the_command_lives(hutch, root, sleeper):
    assert hutch.json("status")["openTurns"] == [1]
    hutch("rewind", 1, status=1)
    assert (root / "a").exists()
    sleeper.kill()
    sleeper.wait()
    eventually(lambda: hutch.json("show", 1)["state"] == "interrupted")
    hutch("rewind", 1, "--uncertain", "undo")
    assert not (root / "a").exists()


def test_a_run_does_not_end_a_later_runs_turn(hutch, root):
    with sleeping(root) as first, sleeping(root):
        assert b"closed this turn early" in first.communicate(timeout=30)[1]
        assert hutch.json("status")["openTurns"] == [2]


@not_on_windows("no mode makes a file a program")
def test_a_command_that_cannot_start(hutch, root):
    assert "not found: no-such-program" in hutch("run", "no-such-program", status=127).err
    assert hutch.json("list")["turns"] == []
    write(root, {"plain": "text"})
    assert "Permission denied" in hutch("run", "./plain", status=126).err
    assert hutch.json("status")["openTurns"] == []


def test_a_failed_checkpoint_is_loud_and_the_command_still_runs(hutch, root):
    hutch.turn({"a": "1"})
    write(root, {".hutch.toml": "max_turns = 'many'"})
    done = run(root, "--quiet", "sh", "-c", "echo ran; rm .hutch.toml; exit 5")
    assert (done.returncode, done.stdout) == (5, b"ran\n")
    assert b"max_turns" in done.stderr
    assert b"CANNOT BE UNDONE" in done.stderr
    (failure,) = hutch.json("status")["failures"]
    assert (failure["session"], failure["event"]) == ("cli", "begin_turn")
    assert "Failed checkpoints" in hutch("status").out
    turn = hutch.json("show", 2)
    assert turn["state"] != "open"
    assert "max_turns" in turn["failure"]


@not_under_wine("it has neither `echo` nor `true` as a program")
def test_it_runs_even_where_no_workspace_can_be(env):
    done = run(env["HOME"], "echo", "ran")
    assert (done.returncode, done.stdout) == (0, b"ran\n")
    assert b"CANNOT BE UNDONE" in done.stderr


def test_a_failed_closing_checkpoint_keeps_the_status(hutch, root):
    done = run(root, "sh", "-c", "echo nonsense > .hutch.toml; exit 6")
    assert done.returncode == 6
    assert b"end of this turn was not recorded" in done.stderr
    (root / ".hutch.toml").unlink()
    assert [failure["event"] for failure in hutch.json("status")["failures"]] == ["end_turn"]


@pytest.mark.parametrize("words", ["run true", "turn end --json", "session end cli"])
@not_under_wine("it has neither `echo` nor `true` as a program")
def test_upkeep_follows_and_its_failure_fails_nothing(hutch, monkeypatch, words):
    def fail(workspace):
        raise OSError("no room")

    hutch("turn", "begin")
    monkeypatch.setattr("hutch_ls.workspace.Workspace.tidy", fail)
    answer = hutch(*words.split())
    assert "no room" in answer.err
    assert "--json" not in words or json.loads(answer.out)["turn"] == 1
    assert hutch.json("status")["openTurns"] == []
