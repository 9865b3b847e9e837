"""Forks that fail or cannot be exact. The real agents resume those that work in test_real_agents.py."""

import json
import os
import shlex
import sys
from pathlib import Path

import pytest

from hutch_ls import Workspace
from hutch_ls.agents.fork import resume
from tests.agents.hooks import call, hutch
from tests.agents.players import Codex
from tests.agents.test_recorded import replay
from tests.support import git, write


@pytest.mark.parametrize(
    ("agent", "program", "reason"),
    [
        ("codex", None, "`codex` is not on the PATH"),
        ("codex", "exit 1", "stopped without answering"),
        ("codex", """read _; echo '{"id": 1, "error": {"message": "no"}}'""", "Codex said: no"),
        ("opencode", "echo nonsense", "did not start"),
        ("gemini", None, "transcript is gone"),
    ],
)
def test_a_failed_fork_is_said_and_the_files_are_right(root, tmp_path, monkeypatch, agent, program, reason):
    replay(agent, "turn1-edit", root)
    # A program that the workspace supplies is never run.
    write(root, {agent: "#!/bin/sh\n: > ran"})
    (root / agent).chmod(0o755)
    if program:
        write(tmp_path, {f"bin/{agent}": f"#!/bin/sh\n{program}"})
        (tmp_path / "bin" / agent).chmod(0o755)
    monkeypatch.setenv(
        "PATH", os.pathsep.join([".", str(Path(sys.executable).parent), str(tmp_path / "bin")])
    )
    undone = hutch(root, "undo")
    assert (undone["outcome"], undone["resume"], (root / "a.txt").read_text()) == ("applied", None, "one\n")
    assert reason in undone["warnings"][0]
    assert not (root / "ran").exists()


@pytest.fixture
def transcript(root, tmp_path):
    """Of three Gemini turns with two actions each, run in a subfolder. The second was interrupted."""
    git(root, "init")
    folder, file = root / "my app", tmp_path / "chats" / "session-original.jsonl"
    folder.mkdir()
    write(tmp_path, {file: '{"sessionId": "g1"}\n'})

    def send(event, record=None, **fields):
        common = {"session_id": "g1", "cwd": str(folder), "transcript_path": str(file)}
        call("gemini", {**common, "hook_event_name": event, **fields})
        with open(file, "a") as stream:
            stream.write(json.dumps(record) + "\n" if record else "")

    send("SessionStart")
    for turn in "123":
        send("BeforeAgent", {"type": "user", "content": [{"text": f"prompt {turn}"}]}, prompt=turn)
        for action in "ab":
            tool = {"tool_name": "write_file", "tool_input": {"file_path": turn + action}}
            send("BeforeTool", {"type": "gemini", "content": turn + action}, **tool)
            write(folder, {turn + action: "new"})
            send("AfterTool", {"type": "user", "content": [{"functionResponse": {}}]}, **tool)
        if turn != "2":
            send("AfterAgent", {"$set": {"sessionId": "g1"}})
    return file


def test_where_geminis_forks_end(root, transcript):
    def forked(restored):
        *start, session = shlex.split(restored["resume"])
        assert start == ["cd", str(root / "my app"), "&&", "gemini", "--resume"]
        assert restored["resumeLabel"] == "Resume the agent with"
        [file] = transcript.parent.glob(f"*-{session[:8]}.jsonl")
        assert '"g1"' not in file.read_text()
        records = map(json.loads, file.read_text().splitlines())
        return [record["content"] for record in records if record.get("type") == "gemini"]

    original = transcript.read_bytes()
    assert hutch(root, "rewind", 3, "--dry-run")["resume"] is None
    assert list(transcript.parent.iterdir()) == [transcript]
    rewound = hutch(root, "rewind", "3.2")
    assert forked(rewound) == ["1a", "1b", "2a", "2b"]
    assert "keep its actions before 3.2" in rewound["warnings"][0]
    assert hutch(root, "redo")["resume"].endswith("--resume g1")
    assert forked(hutch(root, "restore", "2.end")) == ["1a", "1b", "2a", "2b"]
    assert hutch(root, "rewind", 2, "--scope", "code")["resume"] is None
    assert transcript.read_bytes() == original
    transcript.write_bytes(b"{}\n")
    assert "rewritten" in hutch(root, "rewind", 2, "--scope", "conversation")["warnings"][0]


def test_a_fork_before_a_prompt_that_was_queued_in_codex_says_what_else_it_drops(root, monkeypatch):
    monkeypatch.setattr("hutch_ls.agents.forks.codex.fork", lambda cut, folder: "fork")
    codex = Codex(root)
    for prompt in ("First", "Queued"):
        codex.turn = 0
        codex.prompt(prompt)
        codex.edit(prompt, "1")
    codex.stop()
    with Workspace(root) as workspace:
        for turn, codes in ((2, ["fork-before-queued"]), (1, [])):
            resume(workspace, rewound := workspace.rewind(turn))
            assert [caution.code for caution in rewound.cautions] == codes
