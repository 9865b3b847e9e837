"""Where each agent keeps its hooks, and which of them Hutch needs."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from hutch_ls.agents.setup import command
from hutch_ls.worktree.programs import find_program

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
    """Empty for an agent that takes a plugin instead of hooks."""
    next_step: str
    is_flat: bool = False
    """Hooks are listed without groups, in a file with a `version`."""
    newer_events: str = ""
    """Those that an earlier release did not install. It records without them, but knows less."""

    def folder(self) -> Path:
        variable, rest = self.moved_by
        moved = os.environ.get(variable)
        return Path(moved, rest).expanduser().absolute() if moved else Path.home() / self.user_folder

    def settings_file(self, project: Path | None) -> Path:
        return project / self.project_file if project else self.folder() / self.file

    def is_present(self) -> bool:
        return self.folder().is_dir() or find_program(self.name) is not None

    def hook(self, event: str, program: str, project: Path | None) -> dict[str, object]:
        line = self._line(event, program, project)
        match self.name:
            case "codex":
                seconds = 3 if event in ("Interrupt", "SessionEnd") else _SECONDS
                return {"type": "command", "command": line, "timeout": seconds}
            case "gemini":
                return {"name": "hutch", "type": "command", "command": line, "timeout": _SECONDS * 1000}
            case "qwen":
                # On Windows it would use cmd, and mangle the quotes round a path with spaces.
                shell = {"shell": "powershell"} if sys.platform == "win32" and not project else {}
                return {"name": "hutch", "type": "command", "command": line, "timeout": _SECONDS, **shell}
            case "cursor":
                return {"command": line, "timeout": _SECONDS}
            case "copilot":
                posix = line if project else command.posix_line(program, self.name)
                powershell = line if project else command.powershell_line(program, self.name)
                return {"type": "command", "bash": posix, "powershell": powershell, "timeoutSec": _SECONDS}
            case _:
                return {"type": "command", "command": line, "timeout": _SECONDS}

    def _line(self, event: str, program: str, project: Path | None) -> str:
        """A project's line may meet any shell. On Windows, Claude Code uses Git Bash or else PowerShell."""
        is_windows, is_guarded = sys.platform == "win32", self.name == "claude" and event in _MAY_DENY
        if self.name == "cursor":
            form = command.here_document_line
        elif project or (is_windows and self.name == "claude"):
            form = command.guarded_portable_line if is_guarded else command.portable_line
        elif is_windows:
            form = command.powershell_line
        else:
            form = command.guarded_posix_line if is_guarded else command.posix_line
        return form(program, self.name)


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
        newer_events="PermissionRequest PermissionDenied SubagentStart SubagentStop",
    ),
    Target(
        "codex",
        ".codex",
        ("CODEX_HOME", ""),
        "hooks.json",
        ".codex/hooks.json",
        "UserPromptSubmit PreToolUse PostToolUse Stop Interrupt SessionEnd PermissionRequest SubagentStop",
        "Start Codex, run /hooks and approve Hutch's hooks. Until then it skips them without a word.",
        newer_events="PermissionRequest SubagentStop",
    ),
    Target(
        "gemini",
        ".gemini",
        ("GEMINI_CLI_HOME", ".gemini"),
        "settings.json",
        ".gemini/settings.json",
        "SessionStart BeforeAgent BeforeTool AfterTool AfterAgent SessionEnd Notification",
        "Restart Gemini CLI. It runs hooks only in folders that you trust.",
        newer_events="Notification",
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
        newer_events="postToolUseFailure afterAgentResponse",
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
        newer_events="Notification",
    ),
    Target(
        "qwen",
        ".qwen",
        ("QWEN_HOME", ""),
        "settings.json",
        ".qwen/settings.json",
        "UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure Stop StopFailure SessionEnd "
        "SubagentStart SubagentStop Notification",
        "Restart Qwen Code. It runs a project's hooks only in a folder that you trust.",
    ),
    Target(
        "pi",
        ".pi/agent",
        ("PI_CODING_AGENT_DIR", ""),
        "extensions/hutch.js",
        ".pi/extensions/hutch.js",
        "",
        "Restart pi, or run /reload in it. It loads a project's extensions only if you trust the project.",
    ),
]
TARGETS = {target.name: target for target in _TARGETS}
