"""Connects coding agents: their hooks (`hook`), their conversations (`fork`) and their settings (`setup`)."""

TITLES = {
    "claude": "Claude Code",
    "codex": "Codex CLI",
    "gemini": "Gemini CLI",
    "opencode": "opencode",
    "cursor": "Cursor",
    "copilot": "Copilot",
    "qwen": "Qwen Code",
    "pi": "pi",
}
