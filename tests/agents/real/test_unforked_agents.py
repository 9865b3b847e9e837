"""Copilot CLI, Qwen Code and pi, whose conversations Hutch does not fork. They are slow to start."""

import os
import signal
import time

from tests.agents.hooks import turns
from tests.agents.real.agents import Copilot, Pi, Qwen
from tests.agents.real.rig import LINES, SECONDS, contents, run_by, until_turns
from tests.agents.real.terminal import at_the_terminal
from tests.support import eventually, write


def edited(agent, old, new):
    """Qwen Code edits only what it has read."""
    return [*([agent.read("a.txt")] if agent.name == "qwen" else []), agent.edit("a.txt", old, new)]


@run_by(Copilot, Qwen, Pi)
def test_a_turn_is_undone_and_the_model_is_told(agent, root):
    """With both the user's hooks and the project's, so each event comes twice."""
    agent.install()
    agent.install("--project")
    subagent = [agent.subagent("HELP"), agent.shell("echo > child.txt"), None]
    agent.turn("FIRST", *edited(agent, "one", "ONE"), agent.shell("echo > half.txt; exit 3"), *subagent)
    write(root, {"a.txt": "ONE\nmiddle\ntwo\nmiddle\nby hand\n"})
    [(prompt, state, _, files)] = turns(root)
    assert (prompt, state, files) == ("FIRST", "done", "a.txt child.txt half.txt")
    shown = agent.hutch("show", "1")
    actions = [(action["command"], action["failed"]) for action in shown["actions"]]
    assert actions[:2] == [(None, False), ("echo > half.txt; exit 3", True)]
    assert actions[-1] == ("echo > child.txt", False)

    undone = agent.hutch("undo")
    assert contents(root) == {"a.txt": LINES.replace("three", "by hand")}
    assert 'the prompt "FIRST"' in undone["warnings"][0]
    resume = agent.resume.format(shown["session"])
    seen = agent.conversation(agent.turn("SECOND", agent.shell("echo > second.txt"), resume=resume))
    assert ("FIRST" in seen, seen.count("took back")) == (True, 1)
    assert [(prompt, files) for prompt, _, _, files in turns(root)][1:] == [("SECOND", "second.txt")]
    shown, diagnosis = agent.hutch("show", "1"), agent.diagnosis()
    assert (shown["agent"], shown["reply"]) == (agent.name, "Done.")
    assert (diagnosis["connected"], diagnosis["problems"]) == (True, [])


@run_by(Copilot, Qwen, Pi)
def test_an_agent_that_is_killed_leaves_a_turn_that_can_be_undone(agent, root):
    agent.install()
    partial = root / "partial.txt"
    agent.script(agent.shell("echo 1 > partial.txt; while [ -e partial.txt ]; do sleep 0.1; done"))
    try:
        with agent.started(agent.command("SLOW", [])) as process:
            eventually(lambda: partial.exists() and partial.read_text(), SECONDS)
            os.killpg(process.pid, signal.SIGKILL)
        agent.hutch("status")
        until_turns(root, "interrupted")
        agent.hutch("undo", "--uncertain", "undo")
        assert contents(root) == {"a.txt": LINES}
    finally:
        partial.unlink(missing_ok=True)


@run_by(Copilot, Qwen, Pi)
def test_a_teammate_without_hutch_is_not_held_up(agent, root):
    """Copilot CLI also runs Claude Code's hooks, and denies a tool if one fails."""
    agent.hutch("install", agent.name, "claude", "--project")
    folders = agent.env["PATH"].split(os.pathsep)
    agent.env["PATH"] = os.pathsep.join(f for f in folders if not os.path.exists(f"{f}/hutch-hook"))
    agent.turn("ALONE", agent.shell("echo 1 > one.txt"))
    assert (contents(root), turns(root)) == ({"a.txt": LINES, "one.txt": "1\n"}, [])


@run_by(Copilot, Qwen, Pi)
def test_dialogs_a_queued_prompt_and_an_interrupt(agent, root, tmp_path):
    agent.install()
    gate = tmp_path / "gate"

    def ask(prompt, command, *then):
        agent.script(agent.shell(f"uname && {command}"), *then)
        terminal.prompt(prompt)
        terminal.dialog()
        write(root, {f"mine-{prompt}": "mine"})
        # A person takes a moment, which is what pi's durations can tell apart.
        answered = time.monotonic() + 3
        eventually(lambda: time.monotonic() > answered)

    with at_the_terminal(agent) as terminal:
        give_the_chats_command(agent, terminal)

        ask("ALLOWED", f"touch one; until [ -e {gate} ]; do sleep 0.1; done", *edited(agent, "two", "TWO"))
        terminal.answer(allow=True)
        eventually((root / "one").exists, SECONDS)
        terminal.prompt("QUEUED")
        gate.touch()
        eventually(lambda: "TWO" in (root / "a.txt").read_text() and turns(root)[-1][1] == "done", SECONDS)

        if agent.name == "qwen":
            go_on_in_the_background(agent, terminal, root)

        ask("DENIED", "touch denied")
        terminal.answer(allow=False)
        eventually(lambda: terminal.interface.dialog not in terminal.screen(), SECONDS)

        ask("STOPPED", "touch two; tail -f /dev/null")
        terminal.answer(allow=True)
        eventually((root / "two").exists, SECONDS)
        terminal.interrupt()
        if agent.name == "copilot":  # It reports neither a denial nor an interrupt.
            terminal.until_shown("aborted by user")
            terminal.prompt("/exit")
        eventually(lambda: turns(root)[-1][1] == "interrupted", SECONDS)

    last = [("DENIED", ""), ("STOPPED", "two")]
    expected = {
        "copilot": [("ALLOWED", "a.txt one"), ("DENIED", "mine-DENIED?"), ("STOPPED", "mine-STOPPED? two?")],
        "qwen": [("ALLOWED", "one"), ("QUEUED", "a.txt"), ("SERVE", "after late?"), *last],
        "pi": [("ALLOWED", "one"), ("QUEUED", "a.txt"), *last],
    }
    assert [(prompt, files) for prompt, _, _, files in turns(root)] == expected[agent.name]


def give_the_chats_command(agent, terminal):
    """Only here does Copilot CLI expand it. The refusal shows that the words after it arrive too."""
    agent.script()
    terminal.prompt("/hutch-undo --everything")
    terminal.until_shown("Done.")
    assert agent.name != "pi" or "It takes only" in terminal.screen()
    assert "It takes only" in agent.conversation(agent.requests()[0])


def go_on_in_the_background(qwen, terminal, root):
    """The command ends after the turn has, and the agent then goes back to work with no prompt."""
    gate = root.parent / "second gate"
    server = qwen.shell(f"until [ -e '{gate}' ]; do sleep 0.1; done; touch late", is_background=True)
    qwen.script(server, None, {"name": "write_file", "input": {"file_path": f"{root}/after", "content": "1"}})
    terminal.prompt("SERVE")
    terminal.dialog()
    terminal.answer(allow=True)
    eventually(lambda: turns(root)[-1][:2] == ("SERVE", "done"), SECONDS)
    gate.touch()
    eventually(lambda: (root / "after").exists() and turns(root)[-1][1] == "done", SECONDS)
