"""The files that put `/hutch-undo` and `/hutch-redo` in an agent's menu.

They run nothing. Each expands to a prompt that begins with the command itself, and the prompt's hook does
the work (see `agents/chat.py`). So the model cannot set one off, and no file names a program.
"""

import json
from contextlib import suppress
from pathlib import Path

from hutch_ls.agents.setup.files import Edit, read
from hutch_ls.agents.setup.targets import Target

_DESCRIPTIONS = {
    "hutch-undo": "Take back the file changes of this chat's last turn, and keep my own edits",
    "hutch-redo": "Bring back what Hutch last took back in this chat",
}
_SIGNATURE = "(Written by `hutch install`.)"
_INSTRUCTIONS = (
    "Hutch's hook carries this command out, and reports the result with the user's message. Give the user "
    "that result in a sentence or two. Use no tool, and change no file. If no report came, say that Hutch "
    f"did not answer, and that `hutch doctor` in a terminal says why. {_SIGNATURE}"
)
_FOLDERS = {"codex": "skills", "copilot": "skills", "pi": "prompts"}


def add_commands(target: Target, project: Path | None) -> list[Edit]:
    """A file of that name that is not Hutch's stays as it is."""
    return [Edit(file, read(file), text) for file, text in _files(target, project).items() if _is_free(file)]


def remove_commands(target: Target, project: Path | None) -> list[Edit]:
    return [Edit(file, read(file), None) for file in _files(target, project) if _is_free(file)]


def remove_emptied_folders(removed: Path) -> None:
    """A skill has a folder of its own."""
    with suppress(OSError):
        for folder in removed.parents[:2]:
            if not _DESCRIPTIONS.keys().isdisjoint(folder.parts[-2:]):
                folder.rmdir()


def _is_free(file: Path) -> bool:
    return not file.exists() or (file.is_file() and _SIGNATURE.encode() in file.read_bytes())


def _files(target: Target, project: Path | None) -> dict[Path, str]:
    top = project / Path(target.project_file).parts[0] if project else target.folder()
    folder = top / _FOLDERS.get(target.name, "commands")
    return {
        folder / file: text
        for name, description in _DESCRIPTIONS.items()
        for file, text in _command(target.name, name, description).items()
    }


def _command(agent: str, name: str, description: str) -> dict[str, str]:
    def prompt(arguments: str) -> str:
        return f"/{name} {arguments}".rstrip() + f"\n\n{_INSTRUCTIONS}\n"

    about, for_people = f"description: {description}\n", "disable-model-invocation: true\n"
    skill = {f"{name}/SKILL.md": f"---\nname: {name}\n{about}{for_people}---\n{_INSTRUCTIONS}\n"}
    match agent:
        case "gemini":
            fields = {"description": description, "prompt": prompt("{{args}}")}
            return {f"{name}.toml": "".join(f"{key} = {json.dumps(text)}\n" for key, text in fields.items())}
        case "codex":
            policy = f"# {_SIGNATURE}\npolicy:\n  allow_implicit_invocation: false\n"
            return skill | {f"{name}/agents/openai.yaml": policy}
        case "copilot":
            return skill
        case "cursor":
            return {f"{name}.md": prompt("")}
        case "claude":
            return {f"{name}.md": f"---\n{about}{for_people}---\n{prompt('$ARGUMENTS')}"}
        case "qwen":
            return {f"{name}.md": f"---\n{about}{for_people}---\n{prompt('{{args}}')}"}
    return {f"{name}.md": f"---\n{about}---\n{prompt('$ARGUMENTS')}"}
