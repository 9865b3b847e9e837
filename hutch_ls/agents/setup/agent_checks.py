"""What can keep one agent from running Hutch's hooks."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hutch_ls.agents.codex_server import codex_server
from hutch_ls.agents.setup import files, hooks, plugins
from hutch_ls.agents.setup.command import program_in
from hutch_ls.agents.setup.targets import Target
from hutch_ls.model.errors import HutchError
from hutch_ls.worktree.programs import find_program


@dataclass
class Problem:
    problem: str
    mend: str


class Advice(Problem):
    """A problem that leaves the agent connected."""


def check_agent(target: Target, root: Path | None) -> tuple[list[str], list[Problem]]:
    """The files that hold Hutch's hooks, and the problems."""
    installed: list[str] = []
    problems: list[Problem] = []
    try:
        for project in dict.fromkeys([None, root]):
            file = target.settings_file(project)
            if programs := _programs(target, file):
                installed.append(str(file))
                mend = f"Run `hutch install {target.name}{' --project' if project else ''}`."
                problems += (Problem(fault, mend) for fault in _faults(target, file, programs))
                problems += (Advice(each, mend) for each in _outdated(target, project, programs))
        if installed:
            problems += _switched_off(target, root)
        if installed and target.name == "codex" and find_program("codex"):
            problems += _unapproved_in_codex(root or Path.home())
        if installed and target.name == "gemini" and root:
            problems += _untrusted_by_gemini(target, root)
    except HutchError as error:
        problems.append(Problem(error.message, error.hint or f"Check that `{target.name}` starts."))
    except OSError as error:
        problems.append(Problem(f"Cannot read {error.filename}: {error.strerror}.", "Mend its permissions."))
    if not installed and not problems and target.is_present():
        problems.append(Problem("Hutch's hooks are not installed.", f"Run `hutch install {target.name}`."))
    return installed, problems


def _programs(target: Target, file: Path) -> dict[str, str]:
    if target.events:
        return hooks.hooked_events(file)
    program = plugins.plugin_program(target.name, file)
    return {"plugin": program} if program else {}


def _faults(target: Target, file: Path, programs: dict[str, str]) -> Iterator[str]:
    for program in sorted(set(programs.values())):
        if not (os.access(program, os.X_OK) if os.path.isabs(program) else find_program(program)):
            yield f"{file} runs {program}, which is not there."
    needed = [event for event in target.events.split() if event not in target.newer_events.split()]
    if missing := [event for event in needed if event not in programs]:
        yield f"{file} lacks Hutch's hook for {', '.join(missing)}."


def _outdated(target: Target, project: Path | None, programs: dict[str, str]) -> Iterator[str]:
    """What `install` would renew. It records meanwhile, at least where it did before."""
    file = target.settings_file(project)
    if missing := [event for event in target.newer_events.split() if event not in programs]:
        yield f"{file} lacks Hutch's newer hook for {', '.join(missing)}."
    if not target.events:
        plugin = plugins.add_agent_plugin(target.name, file, programs["plugin"])
        if plugin.new != plugin.old:
            yield f"{file} differs from this release's plugin."
    elif hooks.has_outdated_lines(target, project):
        harm = (
            "It may block a teammate's agent on Windows" if project else "In some shells it records nothing"
        )
        yield f"{file} has an outdated hook line, which should be renewed. {harm}."


def _switched_off(target: Target, root: Path | None) -> Iterator[Problem]:
    if target.name not in ("claude", "copilot", "gemini", "qwen"):
        return
    places = [target.folder() / "settings.json"]
    if root:
        folder = root / (".github/copilot" if target.name == "copilot" else target.user_folder)
        places += [folder / "settings.json", folder / "settings.local.json"]
    for file in places:
        settings = hooks.parse_settings(file, files.read(file))
        if settings.get("disableAllHooks") is True:
            yield Problem(f"{file} turns all hooks off.", "Remove `disableAllHooks` from it.")
        match settings.get("hooksConfig"):
            case {"enabled": False}:
                yield Problem(f"{file} turns all hooks off.", "Remove `hooksConfig.enabled` from it.")
            case {"disabled": list(names)} if "hutch" in names:
                yield Problem(
                    f"{file} turns Hutch's hooks off.", "Remove `hutch` from `hooksConfig.disabled`."
                )


def _unapproved_in_codex(folder: Path) -> Iterator[Problem]:
    with codex_server(str(folder)) as ask:
        listed = ask("hooks/list", {"cwds": [str(folder)]})["data"]
    ours = [hook for entry in listed for hook in entry["hooks"] if program_in(hook.get("command"))]
    if not ours:
        mend = "Trust this project in Codex, and check that `features.hooks` is not off in its config.toml."
        yield Problem("Codex does not load Hutch's hooks here.", mend)
    elif not all(hook["enabled"] and hook["trustStatus"] in ("trusted", "managed") for hook in ours):
        yield Problem("Codex has not approved Hutch's hooks.", "Start Codex, run /hooks and approve them.")


def _untrusted_by_gemini(target: Target, root: Path) -> Iterator[Problem]:
    """Only a recorded refusal counts: trust can also come from a flag, a variable or an editor."""
    file = target.folder() / "trustedFolders.json"
    rules = hooks.parse_settings(file, files.read(file))
    covering = [folder for folder in rules if root.is_relative_to(folder)]
    if covering and rules[max(covering, key=len)] == "DO_NOT_TRUST":
        yield Problem("Gemini CLI does not trust this folder, so runs no hooks.", "Run /permissions in it.")
