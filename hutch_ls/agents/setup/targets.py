"""Where each agent keeps its hooks, and which of them Hutch needs. Like the command line, these stay."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from hutch_ls.agents.programs import find_program
from hutch_ls.agents.setup.command import NOT_UNDER_CURSOR, posix_line, powershell_line

_SECONDS = 30
_MAY_DENY = ("PreToolUse", "PermissionRequest", "SubagentStart")


@dataclass(frozen=True)
class Target:
    name: str
    user_folder: str
    """Under the home folder."""
    moved_by: tuple[str, str]
    """A variable that moves that folder, and what follows its value."""
    file: str
    project_file: str
    events: str
    next_step: str
    is_flat: bool = False
    """Hooks are listed without groups, in a file with a `version`."""

    def folder(self) -> Path:
        variable, rest = self.moved_by
        moved = os.environ.get(variable)
        return Path(moved, rest).expanduser().absolute() if moved else Path.home() / self.user_folder

    def settings_file(self, project: Path | None) -> Path:
        return project / self.project_file if project else self.folder() / self.file

    def is_present(self) -> bool:
        return self.folder().is_dir() or find_program(self.name) is not None

    def hook(self, event: str, program: str) -> dict[str, object]:
        posix, powershell = posix_line(program, self.name), powershell_line(program, self.name)
        line = powershell if sys.platform == "win32" else posix
        match self.name:
            case "claude":  # It runs hooks in bash on Windows too.
                guard = NOT_UNDER_CURSOR if event in _MAY_DENY else ""
                return {"type": "command", "command": guard + posix, "timeout": _SECONDS}
            case "codex":
                seconds = 3 if event in ("Interrupt", "SessionEnd") else _SECONDS
                return {"type": "command", "command": line, "timeout": seconds}
            case "gemini":
                return {"name": "hutch", "type": "command", "command": line, "timeout": _SECONDS * 1000}
            case "cursor":
                return {"command": line, "timeout": _SECONDS}
            case _:
                return {"type": "command", "bash": posix, "powershell": powershell, "timeoutSec": _SECONDS}


_TARGETS = [
    Target(
        "claude",
        ".claude",
        ("CLAUDE_CONFIG_DIR", ""),
        "settings.json",
        ".claude/settings.json",
        "UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure Stop StopFailure SessionEnd "
        "PermissionRequest PermissionDenied SubagentStart SubagentStop",
        "Restart Claude Code. It runs hooks only in folders that you trust.",
    ),
    Target(
        "codex",
        ".codex",
        ("CODEX_HOME", ""),
        "hooks.json",
        ".codex/hooks.json",
        "UserPromptSubmit PreToolUse PostToolUse Stop Interrupt SessionEnd PermissionRequest SubagentStop",
        "Start Codex, run /hooks and approve Hutch's hooks. Until then it skips them without a word.",
    ),
    Target(
        "gemini",
        ".gemini",
        ("GEMINI_CLI_HOME", ".gemini"),
        "settings.json",
        ".gemini/settings.json",
        "SessionStart BeforeAgent BeforeTool AfterTool AfterAgent SessionEnd Notification",
        "Restart Gemini CLI. It runs hooks only in folders that you trust.",
    ),
    Target(
        "opencode",
        ".config/opencode",
        ("XDG_CONFIG_HOME", "opencode"),
        "plugins/hutch.js",
        ".opencode/plugins/hutch.js",
        "",
        "Restart opencode.",
    ),
    Target(
        "cursor",
        ".cursor",
        ("", ""),
        "hooks.json",
        ".cursor/hooks.json",
        "beforeSubmitPrompt postToolUse stop sessionEnd postToolUseFailure afterAgentResponse",
        "Restart Cursor. It runs a project's hooks only in a workspace that you trust.",
        is_flat=True,
    ),
    Target(
        "copilot",
        ".copilot",
        ("COPILOT_HOME", ""),
        "hooks/hutch.json",
        ".github/hooks/hutch.json",
        "UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure Stop SessionEnd Notification",
        "Restart Copilot CLI or VS Code. They run a project's hooks only in folders that you trust.",
        is_flat=True,
    ),
]
TARGETS = {target.name: target for target in _TARGETS}
