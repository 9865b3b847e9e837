"""Hutch's entry among the MCP servers in an agent's settings."""

import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from hutch_ls.agents.setup import jsonc
from hutch_ls.agents.setup.command import PROGRAM
from hutch_ls.agents.setup.files import Edit, read
from hutch_ls.agents.setup.targets import Target
from hutch_ls.model.errors import HutchError

_NAME = "hutch"
_BOM = "\ufeff"
_OUR_PROGRAM = re.compile(r"(?i)(^|[/\\])hutch(\.exe)?$")
# From its heading to its last line. Comments after that belong to the next table.
_OUR_TABLES = re.compile(
    r"(?m)(?:^\r?\n)?^[ \t]*\[mcp_servers\.hutch[.\]].*\n?(?:(?:[ \t]*(?:#.*|\r)?\n)*[ \t]*[^\s\[#].*\n?)*"
)
# Codex gives a server only the variables that it asks for, and these say where history is kept.
_VARIABLES = ["HUTCH_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"]


class _Place(NamedTuple):
    user_file: str
    """In the agent's folder."""
    project_file: str
    key: str = "mcpServers"


_PLACES = {
    "claude": _Place(".claude.json", ".mcp.json"),
    "codex": _Place("config.toml", ".codex/config.toml", "mcp_servers"),
    "gemini": _Place("settings.json", ".gemini/settings.json"),
    "opencode": _Place("opencode.json", "opencode.json", "mcp"),
    "cursor": _Place("mcp.json", ".cursor/mcp.json"),
    "copilot": _Place("mcp-config.json", ".github/mcp.json"),
    "qwen": _Place("settings.json", ".qwen/settings.json"),
    "pi": _Place("mcp.json", ".pi/mcp.json"),
}


def with_server(edits: list[Edit], target: Target, project: Path | None, hook_program: str) -> list[Edit]:
    """Amends the edits, since some agents list their hooks and their servers in one file."""
    file, planned = _file(target, project), {edit.file: edit for edit in edits}
    edit = planned.get(file) or Edit(file, read(file), read(file))
    program = "hutch".join(hook_program.rsplit(PROGRAM, 1))
    return list((planned | {file: _add(target.name, edit, program)}).values())


def without_server(edits: list[Edit], target: Target, project: Path | None) -> list[Edit]:
    file, planned = _file(target, project), {edit.file: edit for edit in edits}
    # A file that does not mention Hutch need not be one that Hutch could edit.
    if not (file.is_file() and _NAME.encode() in file.read_bytes()):
        return edits
    edit = planned.get(file) or Edit(file, read(file), read(file))
    return list((planned | {file: _remove(target.name, edit)}).values())


def _file(target: Target, project: Path | None) -> Path:
    place = _PLACES[target.name]
    if project:
        return project / place.project_file
    is_beside_its_folder = target.name == "claude" and not os.environ.get("CLAUDE_CONFIG_DIR")
    return (Path.home() if is_beside_its_folder else target.folder()) / place.user_file


def _add(agent: str, edit: Edit, program: str) -> Edit:
    """What the person has added to the entry stays."""
    key, wanted = _PLACES[agent].key, _entry(agent, program)
    settings = _parse(edit.file, edit.new)
    servers = settings.get(key, {})
    if not isinstance(servers, dict):
        raise _refusal(edit.file, f"`{key}` is not a table of servers")
    present = servers.get(_NAME)
    if present is not None and not _is_ours(present):
        raise _refusal(edit.file, f"another server is called `{_NAME}`")
    if present and present["command"] == wanted["command"]:
        return edit
    entry = present | {"command": wanted["command"]} if present else wanted
    bom, text = _split(edit.new)
    if edit.file.suffix == ".toml":
        text = _with_table(text, entry, is_there=bool(present))
    elif present:
        text = jsonc.replace(text, (key, _NAME, "command"), entry["command"])
    elif key in settings:
        text = jsonc.append(text, (key,), entry, _NAME)
    else:
        text = jsonc.append(text if text.strip() else "{}\n", (), {_NAME: entry}, key)
    return _checked(edit, bom + text, key, settings, servers | {_NAME: entry})


def _remove(agent: str, edit: Edit) -> Edit:
    key = _PLACES[agent].key
    settings = _parse(edit.file, edit.new)
    servers = settings.get(key)
    if not isinstance(servers, dict) or not _is_ours(servers.get(_NAME)):
        return edit
    others = {name: server for name, server in servers.items() if name != _NAME}
    bom, text = _split(edit.new)
    if edit.file.suffix == ".toml":
        text = _OUR_TABLES.sub("", text)
    else:
        text = jsonc.remove(text, (key, _NAME) if others else (key,))
    if "".join(text.split()) in ("", "{}") and len(settings) == 1 and not (others or edit.file.is_symlink()):
        return Edit(edit.file, edit.old, None)
    return _checked(edit, bom + text, key, settings, others)


def _entry(agent: str, program: str) -> dict[str, Any]:
    usual = {"command": program, "args": ["mcp"]}
    match agent:
        case "codex":
            return usual | {"env_vars": _VARIABLES}
        case "opencode":
            return {"type": "local", "command": [program, "mcp"]}
        case "cursor":  # It does not start a server in the project.
            return usual | {"args": ["-C", "${workspaceFolder}", "mcp"]}
        case "copilot":
            return {"type": "local", **usual, "tools": ["*"]}
    return usual


def _is_ours(entry: object) -> bool:
    match entry:
        case {"command": str(program), "args": [*_, "mcp"]} | {"command": [str(program), "mcp"]}:
            return bool(_OUR_PROGRAM.search(program))
    return False


def _with_table(text: str, entry: dict[str, Any], *, is_there: bool) -> str:
    lines = {key: f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in entry.items()}
    if is_there:
        command = re.compile(r"(?m)(?<!\S)command\s*=[^\r\n]*")
        return _OUR_TABLES.sub(lambda table: command.sub(lambda _: lines["command"], table[0], 1), text)
    newline = "\r\n" if "\r\n" in text else "\n"
    gap = newline * (1 if text.endswith("\n") else 2) if text else ""
    return text + gap + "".join(line + newline for line in (f"[mcp_servers.{_NAME}]", *lines.values()))


def _checked(edit: Edit, text: str, key: str, before: dict[str, Any], servers: dict[str, Any]) -> Edit:
    """TOML can say one thing in many ways, so the new text is read back."""
    try:
        is_right = {key: {}} | _parse(edit.file, text) == before | {key: servers}
    except HutchError:
        is_right = False
    if not is_right:
        raise _refusal(edit.file, f"Hutch cannot edit `{key}` in the form that it has there")
    return Edit(edit.file, edit.old, text)


def _parse(file: Path, content: str | None) -> dict[str, Any]:
    text = _split(content)[1].rstrip()
    try:
        settings = tomllib.loads(text) if file.suffix == ".toml" else jsonc.parse(text or "{}")
    except (ValueError, RecursionError) as error:
        raise _refusal(file, f"it cannot be parsed ({error})") from None
    if not isinstance(settings, dict):
        raise _refusal(file, "it is not a JSON object")
    return settings


def _split(content: str | None) -> tuple[str, str]:
    text = (content or "").removeprefix(_BOM)
    return _BOM * (text != (content or "")), text


def _refusal(file: Path, reason: str) -> HutchError:
    return HutchError(
        "bad-config", f"Cannot use {file}: {reason}.", "Mend the file; Hutch has not changed it."
    )
