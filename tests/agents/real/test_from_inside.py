"""Hutch from within each real agent: the model reaches it over MCP, and the person in the chat."""

import json
import os
import subprocess

from tests.agents.hooks import Claude, turns
from tests.agents.real.agents import Codex, Copilot, Gemini, Opencode, Pi, Qwen
from tests.agents.real.rig import LINES, PROGRAMS, SECONDS, Network, contents, run_by
from tests.support import write


@run_by(Codex, Gemini, Opencode, Copilot, Qwen, Pi)
def test_the_model_reverts_its_mistake_and_the_person_undoes_the_rest(agent, root):
    agent.install("--mcp")
    if agent.name in ("gemini", "copilot", "qwen", "pi"):  # Each hook then comes twice.
        agent.install("--project")
    wreck = agent.shell("echo wrecked > a.txt")
    calls = [agent.shell("echo 1 > good.txt"), wreck, agent.mcp("diff", turn="1.2")]
    agent.turn("WORK", *calls, agent.mcp("revert", turn="1.2"), agent.shell("echo 2 > later.txt"))
    after_diff, after_revert = map(agent.conversation, agent.requests()[3:5])
    assert "+wrecked" in after_diff, after_diff[-1500:]
    assert "Reverted action 1.2" in after_revert, after_revert[-1500:]
    assert contents(root) == {"a.txt": LINES, "good.txt": "1\n", "later.txt": "2\n"}

    write(root, {"mine.txt": "mine"})
    resume = agent.resume.format(agent.hutch("show", "1")["session"])
    seen = agent.conversation(agent.turn(f"{agent.command_sign}hutch-undo", resume=resume))
    assert contents(root) == {"a.txt": LINES, "mine.txt": "mine"}
    assert (seen.count("Rewound to before turn 1"), "Nothing to undo" in seen) == (1, False)
    assert [(prompt, state) for prompt, state, _, _ in turns(root)] == [("WORK", "done")]


def test_the_mcp_inspector(root, tmp_path, request):
    network = Network(tmp_path)
    request.addfinalizer(network.close)

    def inspect(method, *arguments):
        server = ["hutch", "mcp", "-e", f"HUTCH_HOME={os.environ['HUTCH_HOME']}"]
        command = [
            *network.enter,
            PROGRAMS / "mcp-inspector",
            "--cli",
            *server,
            "--method",
            method,
            *arguments,
        ]
        done = subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=SECONDS)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    Claude(root).turn("WORK", "a.txt", "1")
    hints = {tool["name"]: tool["annotations"] for tool in inspect("tools/list")["tools"]}
    assert [name for name in hints if not hints[name]["readOnlyHint"]] == ["save", "revert"]
    reverted = inspect("tools/call", "--tool-name", "revert", "--tool-arg", 'turn="1.1"')
    assert (reverted["structuredContent"]["outcome"], contents(root)) == ("applied", {})
