"""The real agents, set up by `hutch install` alone, against a scripted model."""

import json
import os
import shutil
import signal
import sys
import time
from pathlib import Path

from tests.agents.hooks import turns
from tests.agents.real.agents import Codex, Gemini, Opencode
from tests.agents.real.chats import chatting
from tests.agents.real.rig import LINES, SECONDS, contents, run_by, until_turns
from tests.support import eventually, write


@run_by(Codex, Gemini, Opencode)
def test_rewind_takes_back_files_and_conversation(agent, root):
    agent.install()
    agent.turn("FIRST", agent.edit("a.txt", "one", "ONE"), agent.shell("echo 1 > first.txt"))
    original = agent.resume.format(agent.hutch("list")["turns"][0]["session"])
    agent.turn(
        "SECOND", agent.edit("a.txt", "two", "TWO"), agent.shell("echo 2 > second.txt"), resume=original
    )
    write(root, {"a.txt": "ONE\nmiddle\nTWO\nmiddle\nby hand\n", "mine.txt": "mine\n"})
    assert [(state, files) for _, state, _, files in turns(root)] == [
        ("done", "a.txt first.txt"),
        ("done", "a.txt second.txt"),
    ]
    transcripts = agent.transcripts()

    rewound = agent.hutch("rewind", "2")
    after_first = {"a.txt": "ONE\nmiddle\ntwo\nmiddle\nby hand\n", "first.txt": "1\n", "mine.txt": "mine\n"}
    assert (contents(root), rewound["warnings"]) == (after_first, [])
    assert transcripts.items() <= agent.transcripts().items()
    assert agent.hutch("status")["redo"]
    assert not list(agent.home.glob(".local/state/*/locks/*")), "the fork left a lock that stalls the agent"
    seen = agent.turn("THIRD", agent.shell("echo 3 > third.txt"), resume=rewound["resume"])
    assert "FIRST" in seen
    assert "echo 1" in seen
    assert "SECOND" not in seen
    assert "second.txt" not in agent.conversation(seen)

    # The fork continues its parent's history.
    rewound = agent.hutch("rewind", "1")
    assert contents(root) == {"a.txt": "one\nmiddle\ntwo\nmiddle\nby hand\n", "mine.txt": "mine\n"}
    assert (rewound["resume"], rewound["warnings"]) == (agent.name, [])
    assert rewound["resumeLabel"] == "That was the first prompt, so start a new conversation with"

    # The person ignores the fork: the original is whole, and is told.
    seen = agent.turn("FOURTH", resume=original)
    assert "SECOND" in seen
    assert "THIRD" not in seen
    assert "took back" in agent.conversation(seen)
    assert turns(root)[-1][0] == "FOURTH"

    # Back to the end of a turn, and not to its start.
    restored = agent.hutch("restore", "1.end")
    seen = agent.turn("FIFTH", resume=restored["resume"])
    assert ("FIRST" in seen, "SECOND" in seen) == (True, False)
    report = agent.diagnosis()
    assert report["connected"]
    assert report["lastHeardAt"]


@run_by(Codex, Gemini, Opencode)
def test_an_interrupted_turn_rewinds(agent, root):
    agent.install()
    partial = root / "partial.txt"
    # Some agents leave their shell running, so this one ends by itself once the file is taken back.
    slow = agent.shell("echo partial > partial.txt; while [ -e partial.txt ]; do sleep 0.1; done")
    agent.script(agent.edit("a.txt", "one", "ONE"), slow)
    try:
        with agent.started(agent.command("SLOW", [])) as process:
            eventually(lambda: partial.exists() and partial.read_text(), SECONDS)
            os.killpg(process.pid, signal.SIGINT)
            process.communicate(timeout=SECONDS)
        rewound = agent.hutch("undo", "--uncertain", "undo")
        assert contents(root) == {"a.txt": LINES}
    finally:
        partial.unlink(missing_ok=True)
    assert rewound["warnings"] == []
    assert turns(root)[0][:2] == ("SLOW", "interrupted")


@run_by(Codex, Opencode)
def test_a_prompt_queued_during_a_command(agent, root, tmp_path):
    agent.install()
    gate = tmp_path / "gate"
    slow = agent.shell(f"echo 1 > one.txt; until [ -e {gate} ]; do sleep 0.1; done; echo 2 > two.txt")
    agent.script(slow, agent.edit("a.txt", "one", "ONE"))
    with chatting(agent) as chat:
        chat.prompt("FIRST")
        eventually((root / "one.txt").exists, SECONDS)
        chat.queue("SECOND")
        if agent.name == "opencode":  # Codex reports it only once the command is over.
            until_turns(root, "interrupted", "open")
        gate.touch()
        until_turns(root, "done", "done")
    assert [(prompt, files) for prompt, _, _, files in turns(root)] == [
        ("FIRST", "one.txt two.txt"),
        ("SECOND", "a.txt"),
    ]
    assert agent.hutch("show", "2")["reply"] == "Done."
    agent.hutch("rewind", "1", "--scope", "code")
    assert contents(root) == {"a.txt": LINES}


@run_by(Codex, Opencode)
def test_what_i_write_while_a_dialog_waits_stays_mine(agent, root):
    agent.install()
    with chatting(agent) as chat:
        for number, allow in enumerate([False, True], 1):
            agent.script(agent.shell(f"echo > {number}.txt"), chat.guarded("echo > allowed.txt; exit 3"))
            chat.prompt("WORK")
            dialog = chat.dialog()
            write(root, {f"mine{number}.txt": "mine"})
            # A person takes a moment, which is what Codex's durations can tell apart.
            answered = time.monotonic() + 3
            eventually(lambda: time.monotonic() > answered)  # noqa: B023
            chat.answer(dialog, allow)
            until_turns(root, *["done"] * number)
    # Codex does not report a denial, so the command may have run.
    denied = "1.txt mine1.txt?" if agent.name == "codex" else "1.txt"
    assert [files for *_, files in turns(root)] == [denied, "2.txt allowed.txt"]
    assert [action["failed"] for action in agent.hutch("show", "2")["actions"]] == [False, True]
    agent.hutch("rewind", "1", "--scope", "code", "--uncertain", "keep")
    assert contents(root) == {"a.txt": LINES, "mine1.txt": "mine", "mine2.txt": "mine"}


@run_by(Opencode)
def test_an_aborted_command_is_certain_and_opencodes_own_undo_is_followed(agent, root):
    agent.install()
    agent.script(agent.shell("echo 1 > one.txt; sleep 100"))
    with chatting(agent) as chat:
        chat.prompt("SLOW")
        eventually((root / "one.txt").exists, SECONDS)
        chat.abort()
        eventually(lambda: turns(root) == [("SLOW", "interrupted", "bash", "one.txt")], SECONDS)

        agent.script(agent.shell("echo 2 > two.txt"))
        chat.prompt("MORE")
        until_turns(root, "interrupted", "done")
        chat.undo()
        eventually(lambda: [turn["prompt"] for turn in agent.hutch("list")["turns"]] == ["SLOW"], SECONDS)
    assert contents(root) == {"a.txt": LINES, "one.txt": "1\n"}


@run_by(Codex, Gemini, Opencode)
def test_the_agent_finishes_with_the_hook_program_removed(agent, root, tmp_path):
    folder = tmp_path / "my tools"
    folder.mkdir()
    for name in ("hutch", "hutch-hook"):
        shutil.copy(Path(sys.executable).with_name(name), folder)
    agent.install(program=folder / "hutch")
    agent.turn("CONNECTED")
    (folder / "hutch-hook").unlink()
    agent.turn("ALONE", agent.edit("a.txt", "one", "ONE"), agent.shell("echo 1 > first.txt"))
    assert contents(root) == {"a.txt": LINES.replace("one", "ONE"), "first.txt": "1\n"}
    assert turns(root) == [("CONNECTED", "done", "", "")]
    assert "which is not there" in json.dumps(agent.diagnosis())
