"""Installed hook lines, in each shell and wrapper that an agent runs them in."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hutch_ls.agents.setup.install import carry_out, plan_install
from hutch_ls.agents.setup.targets import TARGETS
from tests.agents.hooks import AGENTS_WAIT, hutch, turns
from tests.support import tree, write

PWSH = [Path(__file__).parents[2] / ".tools/powershell/bin/pwsh", "-NoProfile", "-NonInteractive", "-Command"]
SCRIPTS = Path(sys.executable).parent
PROMPT = "Café $(touch ran) `touch ran` 'a' \"b\""
WITH_LINES = [name for name, target in TARGETS.items() if target.events]


def sh(line, payload):
    return ["/bin/sh", "-c", line], payload


def bash(line, payload):
    return [shutil.which("bash"), "-c", line], payload


def powershell(line, payload):
    return [*PWSH, line], payload


def cursor_on_windows(line, payload):
    (file := Path.home() / "payload.json").write_text(payload)
    encoding = "$OutputEncoding = [System.Text.Encoding]::UTF8"
    return [*PWSH, f"{encoding}; Get-Content -LiteralPath '{file}' -Raw | & {{ $input | {line} }}"], ""


def cursors_cli(line, payload):
    return sh(f"{line} <<'CURSOR_HOOK_EOF'\n{payload}\nCURSOR_HOOK_EOF", "")


def run(shell, line, root, payload, **variables):
    """The status and the output. Nothing may be said on standard error, or left in the project."""
    command, data = shell(line, json.dumps(payload, ensure_ascii=False))
    env = {**os.environ, "POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off", **variables}
    before = tree(root)
    done = subprocess.run(
        command, input=data, cwd=root, env=env, capture_output=True, text=True, timeout=AGENTS_WAIT
    )
    assert (done.stderr, tree(root)) == ("", before)
    return done.returncode, done.stdout.strip()


def installed(agent, project, event=""):
    """The lines for that event, or else for the prompt."""
    carry_out(plan_install(agent, project))
    hooks = json.loads(TARGETS[agent].settings_file(project).read_text())["hooks"]
    [entry] = hooks[event or next(name for name in hooks if re.search("Prompt|BeforeAgent", name))]
    [hook] = entry.get("hooks", [entry])
    return {hook[key] for key in ("command", "bash", "powershell") if key in hook}


def prompt(agent, root):
    if agent == "cursor":
        common = {"conversation_id": "s1", "workspace_roots": [str(root)]}
        return {**common, "hook_event_name": "beforeSubmitPrompt", "prompt": PROMPT}
    event = "BeforeAgent" if agent == "gemini" else "UserPromptSubmit"
    return {"session_id": "s1", "cwd": str(root), "hook_event_name": event, "prompt": PROMPT}


def without_hutch():
    return os.pathsep.join(folder for folder in os.get_exec_path() if not Path(folder, "hutch-hook").exists())


IN_A_PROJECT = [(agent, shell) for agent in WITH_LINES for shell in (sh, powershell)]
IN_A_PROJECT += [("claude", bash), ("cursor", bash), ("cursor", cursor_on_windows), ("cursor", cursors_cli)]


@pytest.mark.parametrize(("agent", "shell"), IN_A_PROJECT)
def test_a_projects_line_records_and_is_harmless_without_hutch(root, agent, shell):
    [line] = installed(agent, root)
    assert run(shell, line, root, prompt(agent, root), PATH=without_hutch()) == (0, "")
    assert run(shell, line, root, prompt(agent, root)) == (0, "{}" if agent == "cursor" else "")
    assert turns(root) == [(PROMPT, "open", "", "")]


@pytest.mark.parametrize("shell", [sh, powershell, cursor_on_windows, cursors_cli])
def test_claudes_line_before_a_tool_fails_only_under_cursor(root, shell):
    """Cursor may deny a tool for an empty answer, but not for status 1. Copilot denies it for status 1."""
    [line] = installed("claude", root, "PreToolUse")
    payload = prompt("claude", root)
    assert run(shell, line, root, payload, PATH=without_hutch()) == (0, "")
    assert run(shell, line, root, payload, PATH=without_hutch(), CURSOR_VERSION="3.0") == (1, "")
    assert run(shell, line, root, payload) == (0, "")
    assert len(turns(root)) == (shell is not cursors_cli)


@pytest.mark.parametrize(
    ("agent", "shell"),
    [
        *[("claude", shell) for shell in (bash, powershell)],
        *[("cursor", shell) for shell in (sh, cursors_cli, cursor_on_windows)],
        ("qwen", powershell),
    ],
)
def test_a_users_line_on_windows_with_an_odd_path(root, tmp_path, monkeypatch, agent, shell):
    folder = tmp_path / "my tools (x86)" / "it's $HOME `a` & 100% é"
    folder.mkdir(parents=True)
    program = shutil.copy(SCRIPTS / "hutch-hook", folder)
    with monkeypatch.context() as patched:
        patched.setattr("hutch_ls.agents.setup.install.own_program", lambda: program)
        patched.setattr(sys, "platform", "win32")
        [line] = installed(agent, None)
        assert not plan_install(agent, None).changed
    assert run(shell, line, root, prompt(agent, root))[0] == 0
    assert turns(root) == [(PROMPT, "open", "", "")]
    os.remove(program)
    assert run(shell, line, root, prompt(agent, root)) == (0, "")


POSIX = "{program} {agent} 2>/dev/null || true"
POWERSHELL = "try {{ & '{program}' {agent} 2>$null }} catch {{}}; exit 0"


@pytest.mark.parametrize(
    ("agent", "is_shared", "form", "is_outdated"),
    [
        *[(agent, True, POSIX, True) for agent in ("claude", "codex", "gemini", "cursor", "copilot")],
        ("gemini", True, POWERSHELL, True),
        *[(agent, False, POSIX, agent == "cursor") for agent in ("codex", "gemini", "cursor")],
    ],
)
def test_the_lines_of_the_first_release(root, monkeypatch, agent, is_shared, form, is_outdated):
    """They go on recording, and are renewed in place only if some shell fails them."""
    monkeypatch.setattr("hutch_ls.agents.setup.install.own_program", lambda: str(SCRIPTS / "hutch-hook"))
    monkeypatch.setenv("PATH", f"{SCRIPTS}{os.pathsep}{os.defpath}")
    project = root if is_shared else None
    [line], file = installed(agent, project), TARGETS[agent].settings_file(project)
    renewed = file.read_text()
    old = form.format(program="hutch-hook" if is_shared else SCRIPTS / "hutch-hook", agent=agent)
    write(root, {file: renewed.replace(json.dumps(line), json.dumps(old))})
    assert run(sh if form is POSIX else powershell, old, root, prompt(agent, root))[0] == 0
    assert len(turns(root)) == 1

    report = next(each for each in hutch(root, "doctor")["agents"] if each["name"] == agent)
    mend = f"Run `hutch install {agent}{' --project' * is_shared}`."
    assert (report["connected"], [each["mend"] for each in report["problems"]]) == (
        True,
        [mend] * is_outdated,
    )
    assert hutch(root, "install", agent, *["--project"] * is_shared)["targets"][0]["changed"] == is_outdated
    assert file.read_text() == renewed
