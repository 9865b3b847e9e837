"""What `install` writes for the chat's commands and for the MCP server."""

import json
import tomllib
from pathlib import Path

import pytest

from hutch_ls import HutchError
from hutch_ls.agents.setup.install import carry_out, plan_install, plan_uninstall
from hutch_ls.agents.setup.targets import TARGETS
from tests.support import tree, write

CODEX, GEMINI = ".codex/config.toml", ".gemini/settings.json"


def files(folder):
    return {path: content.decode() for path, (_, content) in tree(folder).items() if content is not False}


def install(agent, project):
    carry_out(plan_install(agent, project, with_mcp=True))


@pytest.mark.parametrize("agent", TARGETS)
@pytest.mark.parametrize("for_project", [False, True])
def test_all_comes_and_goes(root, agent, for_project):
    project, folder = (root, root) if for_project else (None, Path.home())
    carry_out(plan_install(agent, project))
    assert all(any(name in path for path in files(folder)) for name in ("hutch-undo", "hutch-redo"))
    assert not any('"mcp"' in text for text in files(folder).values())
    install(agent, project)
    assert sum('"mcp"' in text for text in files(folder).values()) == 1
    assert not plan_install(agent, project).changed
    assert not plan_install(agent, project, with_mcp=True).changed
    carry_out(plan_uninstall(agent, project))
    assert (files(folder), [path for path in tree(folder) if "hutch-" in path]) == ({}, [])


@pytest.mark.parametrize(
    ("agent", "before"),
    [
        ("codex", {CODEX: '# Mine.\r\nmodel = "x"\r\n\r\n[mcp_servers.other]\r\ncommand = "o" # why\r\n'}),
        ("gemini", {GEMINI: '\ufeff// Mine.\n{\n\t"mcpServers": {"other": {"command": "o"}}\n}\n'}),
        ("claude", {".mcp.json": '{"a": 1}', ".claude/commands/hutch-undo.md": "My own."}),
    ],
)
def test_every_other_byte_stays(root, agent, before):
    write(root, before)
    install(agent, root)
    assert any('"mcp"' in files(root)[path] for path in before)
    carry_out(plan_uninstall(agent, root))
    assert files(root) == before


def test_a_moved_program_is_mended_and_the_persons_options_stay(root):
    table = '[mcp_servers.hutch]\ncommand = "/old/hutch"\nargs = [\n  "mcp",\n]\n\nenabled = false\n'
    entry = {"command": "/old/hutch", "args": ["mcp"], "trust": True}
    write(root, {CODEX: f"{table}\n# Next.\n[x]\n", GEMINI: json.dumps({"mcpServers": {"hutch": entry}})})
    for agent in ("codex", "gemini"):
        install(agent, root)
    assert files(root)[CODEX] == table.replace("/old/", "") + "\n# Next.\n[x]\n"
    assert json.loads(files(root)[GEMINI])["mcpServers"]["hutch"] == entry | {"command": "hutch"}
    carry_out(plan_uninstall("codex", root))
    assert (tomllib.loads(files(root)[CODEX]), "# Next." in files(root)[CODEX]) == ({"x": {}}, True)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("model = ", "cannot be parsed"),
        ('[mcp_servers.hutch]\ncommand = "rabbits"\n', "another server"),
        ('mcp_servers = {other = {command = "o"}}\n', "in the form that it has"),
    ],
)
def test_a_file_that_cannot_be_edited_stops_everything(root, text, reason):
    write(root, {CODEX: text})
    with pytest.raises(HutchError, match=reason):
        install("codex", root)
    assert not plan_uninstall("codex", root).changed
    assert files(root) == {CODEX: text}
