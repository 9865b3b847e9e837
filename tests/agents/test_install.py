import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hutch_ls.agents.setup import jsonc
from tests.agents.hooks import Claude, call, hutch, turns
from tests.support import git, tree, write
from tests.systems import not_under_wine

USER_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "opencode": ".config/opencode/plugins/hutch.js",
    "cursor": ".cursor/hooks.json",
    "copilot": ".copilot/hooks/hutch.json",
    "qwen": ".qwen/settings.json",
    "pi": ".pi/agent/extensions/hutch.js",
}
SCRIPTS = Path(sys.executable).parent


@pytest.fixture
def home(env, monkeypatch, tmp_path):
    """With no agent or editor on the PATH, whatever the machine has."""
    (tmp_path / "bin").mkdir()
    for program in ("git", "sh"):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    monkeypatch.setenv("PATH", f"{SCRIPTS}{os.pathsep}{tmp_path / 'bin'}")
    return Path(env["HOME"])


def files(folder):
    return {path: content for path, (_, content) in tree(folder).items() if content is not False}


def problems(root, name):
    report = hutch(root, "doctor")
    entry = next(each for each in report["agents"] + report["editors"] if each["name"] == name)
    return " ".join(f"{each['problem']} {each['mend']}" for each in entry["problems"])


def test_installed_hooks_never_change(home, root):
    """Codex drops its approval of a hook whose definition changes, so these are fixed for good."""
    hutch(root, "install", *USER_FILES)

    def hooks(file):
        return json.loads((home / file).read_text())["hooks"]

    def grouped(events, agent, **rest):
        hook = {"type": "command", "command": f"{SCRIPTS}/hutch-hook {agent} 2>/dev/null || true", **rest}
        return {event: [{"hooks": [hook]}] for event in events.split()}

    assert hooks(".codex/hooks.json") == {
        **grouped(
            "UserPromptSubmit PreToolUse PostToolUse Stop PermissionRequest SubagentStop", "codex", timeout=30
        ),
        **grouped("Interrupt SessionEnd", "codex", timeout=3),
    }
    events = "SessionStart BeforeAgent BeforeTool AfterTool AfterAgent SessionEnd Notification"
    assert hooks(".gemini/settings.json") == grouped(events, "gemini", name="hutch", timeout=30000)
    # None of Cursor's permission hooks, whose empty answer may deny.
    events = "beforeSubmitPrompt postToolUse stop sessionEnd postToolUseFailure afterAgentResponse"
    assert list(hooks(".cursor/hooks.json")) == events.split()
    assert "WorktreeCreate" not in hooks(".claude/settings.json")
    assert {"bash", "powershell"} <= hooks(".copilot/hooks/hutch.json")["PreToolUse"][0].keys()
    assert files(root) == {}


@pytest.mark.parametrize(
    ("agent", "newer"),
    [
        ("claude", "PermissionRequest PermissionDenied SubagentStart SubagentStop"),
        ("codex", "PermissionRequest SubagentStop"),
        ("gemini", "Notification"),
        ("cursor", "postToolUseFailure afterAgentResponse"),
        ("copilot", "Notification"),
    ],
)
def test_an_earlier_installation_is_only_added_to(home, root, agent, newer):
    hutch(root, "install", agent)
    file = home / USER_FILES[agent]
    earlier = file.read_text()
    for event in newer.split():
        earlier = jsonc.remove(earlier, ("hooks", event))
    file.write_text(earlier)
    assert f"{', '.join(newer.split())}. Run `hutch install {agent}`" in problems(root, agent)
    hutch(root, "install", agent)
    assert file.read_text().startswith(earlier[: earlier.rindex("]") + 1])
    assert problems(root, agent) == ""


def test_install_twice_then_uninstall(home, root):
    planned = hutch(root, "install", *USER_FILES, "--dry-run")["targets"]
    assert all(plan["changed"] and "hutch-hook" in plan["diff"] for plan in planned)
    assert tree(home) == {}
    done = hutch(root, "install", *USER_FILES)["targets"]
    assert "/hooks" in done[1]["nextSteps"][0]
    installed = files(home)
    assert {path for path in installed if "/hutch-" not in path} == set(USER_FILES.values())
    assert not any(plan["changed"] for plan in hutch(root, "install", *USER_FILES)["targets"])
    hutch(root, "uninstall", *USER_FILES, "--dry-run")
    assert files(home) == installed
    assert all(agent["connected"] for agent in hutch(root, "doctor")["agents"])
    hutch(root, "uninstall", *USER_FILES)
    assert files(home) == tree(root) == {}


THEIRS = '{"hooks": [{"type": "command", "command": "hutch-hook gemini && say done"}]}'


@pytest.mark.parametrize(
    "before",
    [
        '// Mine.\n{\n  "theme": "café // not a comment" // why\n  /* last */\n}\n',
        '\ufeff{\r\n\t"a": [1.0, 1e3],\r\n\t"hooks": {\r\n\t\t"enabled": true\r\n\t}\r\n}',
        f'{{\n   "hooks": {{\n      "BeforeTool": [\n         {THEIRS} // theirs\n      ]\n   }}\n}}\n',
        f'{{"hooks":{{"AfterTool":[{THEIRS}]}},"z":null}}',
        "{\n  // Nothing yet.\n}\n",
    ],
)
def test_every_other_byte_stays(home, root, before):
    write(home, {"dotfiles/gemini.json": before})
    real, link = home / "dotfiles/gemini.json", home / ".gemini/settings.json"
    real.chmod(0o600)
    link.parent.mkdir()
    link.symlink_to(real)
    hutch(root, "install", "gemini")
    text = real.read_bytes().decode()
    assert (
        "hutch-hook" in jsonc.parse(text.lstrip("\ufeff"))["hooks"]["BeforeTool"][-1]["hooks"][0]["command"]
    )
    remaining = iter(text)
    assert all(character in remaining for character in before)
    assert "\r" not in before or text.count("\n") == text.count("\r\n")
    hutch(root, "uninstall", "gemini")
    assert (real.read_bytes().decode(), real.stat().st_mode & 0o777, link.is_symlink()) == (
        before,
        0o600,
        True,
    )


def test_uninstall_leaves_a_hook_that_joined_hutchs_group(home, root):
    hutch(root, "install", "codex")
    file = home / ".codex/hooks.json"
    settings = json.loads(file.read_text())
    settings["hooks"]["Stop"][0]["hooks"].append({"command": "say done"})
    file.write_text(json.dumps(settings))
    assert "position" in hutch(root, "uninstall", "codex")["targets"][0]["nextSteps"][0]
    assert json.loads(file.read_text()) == {"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}}


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ('{\n"a": 1,,\n}', "line 2"),
        ("{} /* open", "not valid JSON"),
        ("[]", "not a JSON object"),
        ('{"hooks": []}', "`hooks` is not an object"),
        ('{"hooks": {"Stop": {}}}', "`hooks.Stop` is not a list"),
        (b'{"a": "\xe9"}', "not UTF-8"),
        pytest.param("[" * 100_000, "not valid JSON", id="deep"),
    ],
)
def test_a_file_that_cannot_be_parsed_stops_everything(home, root, content, reason):
    write(home, {".claude/settings.json": content})
    before = tree(home)
    message = hutch(root, "install", "codex", "claude", status=1)["error"]["message"]
    assert reason in message
    assert ".claude/settings.json" in message
    assert tree(home) == before


def test_a_failed_write_leaves_the_old_file(home, root):
    write(home, {".claude/settings.json": '{"a": 1}'})
    done = subprocess.run(["sh", "-c", "ulimit -f 1; hutch install claude"], cwd=root, capture_output=True)
    assert (done.returncode, b"Cannot write" in done.stderr) == (1, True)
    assert files(home) == {".claude/settings.json": b'{"a": 1}'}


@pytest.mark.parametrize("agent", ["opencode", "pi"])
def test_someone_elses_plugin_is_not_touched(home, root, agent):
    write(home, {USER_FILES[agent]: "export const Mine = 1;\n"})
    hutch(root, "install", agent, status=1)
    hutch(root, "uninstall", agent)
    assert files(home) == {USER_FILES[agent]: b"export const Mine = 1;\n"}


def test_a_program_with_an_odd_path_runs_then_goes_missing_then_moves(home, root, tmp_path):
    folder = tmp_path / "my tools" / "it's $HOME"
    folder.mkdir(parents=True)
    for name in ("hutch", "hutch-hook"):
        shutil.copy(SCRIPTS / name, folder)
    subprocess.run([folder / "hutch", "install", "claude"], cwd=root, check=True, capture_output=True)

    def run(event, **options):
        groups = json.loads((home / USER_FILES["claude"]).read_text())["hooks"][event]
        command = ["sh", "-c", groups[0]["hooks"][0]["command"]]
        assert len(groups) == 1
        return call("claude", Claude(root).payload(event, prompt="Hello"), command=command, **options)

    run("UserPromptSubmit")
    (folder / "hutch-hook").unlink()
    assert run("PreToolUse") == run("Stop") == {}
    assert turns(root) == [("Hello", "open", "", "")]
    assert "which is not there. Run `hutch install claude`" in problems(root, "claude")
    hutch(root, "install", "claude")
    run("Stop")
    assert turns(root) == [("Hello", "done", "", "")]


@pytest.mark.parametrize("event", ["PreToolUse", "PermissionRequest", "SubagentStart"])
def test_claudes_hooks_that_may_deny_give_cursor_no_empty_answer(home, root, env, event):
    hutch(root, "install", "claude")
    hook = json.loads((home / USER_FILES["claude"]).read_text())["hooks"][event][0]["hooks"][0]
    done = subprocess.run(hook["command"], shell=True, input=b"{}", env={**env, "CURSOR_VERSION": "3.0"})
    assert done.returncode == 1  # To Cursor: the hook failed, so go ahead.


def test_where_settings_go(home, root, monkeypatch):
    git(root, "init")
    (root / "src").mkdir()
    assert hutch(root / "src", "install", "cursor", "--project")["targets"][0]["path"] == str(
        root / ".cursor/hooks.json"
    )
    monkeypatch.setenv("CODEX_HOME", str(home / "else where"))
    hutch(root, "install", "codex")
    assert {"else where/hooks.json", "else where/skills/hutch-undo/SKILL.md"} < files(home).keys()
    assert [folder.name for folder in home.iterdir()] == ["else where"]
    hutch(home, "install", "codex", "--project", status=2)
    hutch(root, "install", "nvim", "--project", status=2)


def test_with_no_target_it_offers_those_it_finds(home, root):
    write(home, {".codex/config.toml": "", ".gemini/settings.json": "{}"})
    assert hutch(root, "install")["found"] == ["codex", "gemini"]
    assert len(files(home)) == 2
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"n\ny\n")
    subprocess.run(
        ["hutch", "install"], cwd=root, stdin=terminal, check=True, capture_output=True, timeout=60
    )
    os.close(keyboard), os.close(terminal)
    assert [a["name"] for a in hutch(root, "doctor")["agents"] if a["connected"]] == ["gemini"]


@not_under_wine("it has no Neovim")
def test_neovim_loads_the_installed_plugin(env, root):
    home = Path(env["HOME"])
    folder = Path(hutch(root, "install", "nvim")["targets"][0]["path"])
    script = "+lua vim.cmd.help('hutch'); io.write(vim.fn.exists(':Hutch'), ' ', vim.fn.expand('%:t'))"
    shown = subprocess.run(["nvim", "--headless", script, "+qa!"], cwd=root, capture_output=True, timeout=60)
    assert shown.stdout == b"2 hutch.txt"
    assert problems(root, "nvim") == ""
    write(folder, {"lua/hutch/init.lua": "-- old", "notes.txt": "mine"})
    assert "Run `hutch install nvim`" in problems(root, "nvim")
    hutch(root, "uninstall", "nvim")
    assert list(files(home / ".local/share/nvim/site")) == ["pack/hutch/start/hutch/notes.txt"]
    assert "not written by Hutch" in hutch(root, "install", "nvim", status=1)["error"]["message"]


@pytest.mark.parametrize(
    ("agent", "change", "expected"),
    [
        ("claude", {"disableAllHooks": True}, "Remove `disableAllHooks`"),
        ("gemini", {"hooksConfig": {"enabled": False}}, "Remove `hooksConfig.enabled`"),
        ("gemini", {"hooksConfig": {"disabled": ["hutch"]}}, "from `hooksConfig.disabled`"),
        ("cursor", {"hooks": {}}, "not installed. Run `hutch install cursor`"),
        ("cursor", {"hooks": {"stop": [{"command": "hutch-hook cursor 2>/dev/null || true"}]}}, "lacks"),
        ("qwen", {"disableAllHooks": True}, "Remove `disableAllHooks`"),
        ("copilot", {"hooks": 3}, "Mend the file"),
    ],
)
def test_doctor_names_the_mend(home, root, agent, change, expected):
    hutch(root, "install", agent)
    file = home / USER_FILES[agent]
    file.write_text(json.dumps({**json.loads(file.read_text()), **change}))
    assert expected in problems(root, agent)


def test_doctor_says_who_was_heard_from(home, root):
    hutch(root, "install", "claude", "gemini")
    Claude(root).prompt("Hello")
    report = hutch(root, "doctor")
    assert report["ok"]
    assert [agent["name"] for agent in report["agents"] if agent["lastHeardAt"]] == ["claude"]
    write(home, {".gemini/trustedFolders.json": json.dumps({str(root.parent): "DO_NOT_TRUST"})})
    write(root, {".hutch.toml": "enabled = false"})
    shown = subprocess.run(["hutch", "doctor"], cwd=root, capture_output=True, text=True).stdout
    assert "Claude Code  connected      just now" in shown
    assert "does not trust this folder" in shown
    assert "Checkpoints are turned off" in shown
    assert hutch(home, "doctor")["root"] is None
