"""The real process, and what it declares."""

import asyncio
import subprocess
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

from hutch_ls import Workspace
from hutch_ls.model.as_json import camel_case
from hutch_ls.operations import table

MANUAL = (Path(__file__).parents[2] / "docs" / "mcp.md").read_text(encoding="utf-8")


def test_the_server_on_standard_input(agent, root, env):
    agent.turn({"src/a": "1"})

    async def talk():
        program = StdioServerParameters(command="hutch", args=["mcp"], cwd=root / "src", env=env)
        async with Client(program) as client:
            return (await client.list_tools()).tools, await client.call_tool("revert", {"turn": "1"})

    tools, reverted = asyncio.run(talk())
    assert (reverted.structured_content["outcome"], (root / "src/a").exists()) == ("applied", False)
    hints = {tool.name: tool.annotations for tool in tools}
    assert list(hints) == ["list", "show", "diff", "blame", "grep", "cat", "save", "revert"]
    assert [name for name in hints if not hints[name].read_only_hint] == ["save", "revert"]
    assert [name for name in hints if hints[name].destructive_hint] == ["revert"]
    commands = {command.name: command for command in table(Workspace)}
    for tool in tools:
        options = tool.input_schema["properties"].keys() - {"page"}
        assert options <= set(map(camel_case, commands[tool.name].options))
        [row] = [line for line in MANUAL.splitlines() if line.startswith(f"| `{tool.name}` |")]
        assert all(f"`{option}`" in row for option in options)


def test_without_the_extra_it_says_how_to_get_it(root):
    program = "import sys; sys.modules['mcp'] = None; from hutch_ls.cli import main; sys.exit(main())"
    for words in (["mcp"], ["install", "codex", "--mcp"]):
        command = [sys.executable, "-c", program, *words]
        done = subprocess.run(command, cwd=root, capture_output=True, text=True)
        assert (done.returncode, done.stdout) == (1, "")
        assert "[mcp]" in done.stderr
