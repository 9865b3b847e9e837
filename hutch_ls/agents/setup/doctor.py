"""Whether each agent and editor is connected, and how to mend what is not. It changes nothing."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from hutch_ls import places
from hutch_ls.agents import TITLES
from hutch_ls.agents.contact import last_contacts
from hutch_ls.agents.failures import log_file
from hutch_ls.agents.setup import plugins
from hutch_ls.agents.setup.agent_checks import Advice, Problem, check_agent
from hutch_ls.agents.setup.install import plan_install, present_targets
from hutch_ls.agents.setup.targets import TARGETS
from hutch_ls.agents.setup.watcher_check import check_watcher
from hutch_ls.link.client import residents
from hutch_ls.model.as_json import moment
from hutch_ls.model.checkpoints import Failure
from hutch_ls.model.errors import HutchError
from hutch_ls.present.storage import on_network
from hutch_ls.present.words import some
from hutch_ls.workspace import Workspace
from hutch_ls.worktree.mounts import network_kind
from hutch_ls.worktree.programs import find_program
from hutch_ls.worktree.root import find_root, is_forbidden_root
from hutch_ls.worktree.rules.ignore import Rules

_VSCODE_FOLDERS = (".vscode", ".vscode-server", ".vscode-insiders", ".vscode-oss", ".local/share/code-server")
_VSCODE_NAMES = "visual-studio-code|vscod|code-server|code-+oss"


@dataclass
class Connection:
    name: str
    title: str
    found: bool
    connected: bool
    last_heard_at: datetime | None
    files: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


@dataclass
class Diagnosis:
    ok: bool
    root: str | None
    agents: list[Connection]
    editors: list[Connection]
    residents: list[dict[str, Any]]
    problems: list[Problem]
    """Those of the workspace."""
    failures: list[Failure]
    log: str | None
    """Only if hooks have logged something."""
    watcher: str | None = None
    """The back end that a resident started from here would use."""
    suggestions: list[Problem] = field(default_factory=list)
    """Nothing is broken, but it could be faster."""


def diagnose(folder: str) -> Diagnosis:
    found = find_root(folder)
    root = None if is_forbidden_root(found) else found
    contacts = {name: moment(seconds) for name, seconds in last_contacts().items()}
    agents = [_agent(name, root, contacts.get(f"agent-{name}")) for name in TARGETS]
    editors = _editors({name: at for name, at in contacts.items() if not name.startswith("agent-")})
    listening = residents(root) if root else []
    failures, problems = _workspace(root) if root else ([], [])
    problems += _stuck(listening)
    watcher, watcher_problems, suggestions = check_watcher(root)
    problems += watcher_problems
    ok = not (failures or problems or any(each.problems for each in agents + editors))
    log = log_file() if os.path.exists(log_file()) else None
    return Diagnosis(ok, root, agents, editors, listening, problems, failures, log, watcher, suggestions)


def _agent(name: str, root: str | None, heard: datetime | None) -> Connection:
    files, problems = check_agent(TARGETS[name], Path(root) if root else None)
    found = bool(files) or TARGETS[name].is_present()
    connected = bool(files) and all(isinstance(problem, Advice) for problem in problems)
    return Connection(name, TITLES[name], found, connected, heard, files, problems)


def _editors(contacts: dict[str, datetime]) -> list[Connection]:
    def take(pattern: str) -> datetime | None:
        return max((contacts.pop(name) for name in list(contacts) if re.match(pattern, name)), default=None)

    known = [_nvim(take("neovim|nvim")), _vscode(take(_VSCODE_NAMES))]
    others = [Connection(name, name.title(), True, True, at) for name, at in sorted(contacts.items())]
    return known + others


def _nvim(heard: datetime | None) -> Connection:
    # A plugin manager may have installed it, which shows only in its having called.
    installed = plugins.has_nvim_plugin()
    connected = installed or heard is not None
    nvim = Connection("nvim", "Neovim", connected or "nvim" in present_targets(), connected, heard)
    if installed:
        nvim.files.append(str(plugins.nvim_plugin_folder()))
    if installed and plan_install("nvim", None).changed:
        nvim.problems.append(Problem("The plugin differs from this release's.", "Run `hutch install nvim`."))
    elif nvim.found and not connected:
        nvim.problems.append(Problem("The plugin is not installed.", "Run `hutch install nvim`."))
    return nvim


def _vscode(heard: datetime | None) -> Connection:
    folders = [Path.home() / name / "extensions" for name in _VSCODE_FOLDERS]
    files = [str(extension) for folder in folders for extension in folder.glob("hutch.hutch-*")]
    connected = bool(files) or heard is not None
    found = connected or any(map(Path.is_dir, folders)) or find_program("code") is not None
    vscode = Connection("vscode", "VS Code", found, connected, heard, files)
    if found and not connected:
        mend = "Run `code --install-extension` on the .vsix that Hutch's docs/vscode.md tells you to build."
        vscode.problems.append(Problem("The extension is not installed.", mend))
    return vscode


def _workspace(root: str) -> tuple[list[Failure], list[Problem]]:
    problems = []
    data = next(filter(Path.exists, [Path(places.data_folder()), *Path(places.data_folder()).parents]))
    if not (data.is_dir() and os.access(data, os.W_OK)):
        problems.append(Problem(f"Hutch cannot write in {data}.", "Mend that, or set HUTCH_HOME."))
    if kind := network_kind(places.stores_folder()):
        problems.append(Problem(*on_network(kind)))
    try:
        with Workspace(root) as workspace:
            if not (workspace.settings.enabled and workspace.settings.auto_checkpoints):
                mend = "Remove `enabled` or `auto_checkpoints` from .hutch.toml or your config.toml."
                problems.append(Problem("Checkpoints are turned off here.", mend))
            status = workspace.status(scan=False)
        Rules.above(()).entering(root, "")  # Raises if the .hutchignore cannot be read.
    except HutchError as error:
        return [], [*problems, Problem(error.message, error.hint)]
    for dead in status.dead_includes:
        message = f"The include pattern {dead.path!r} can never match: {dead.reason}."
        problems.append(Problem(message, "Change `include` in .hutch.toml or your config.toml."))
    if status.unguarded:
        message = f"Some ignored data is not guarded: {some(each.path for each in status.unguarded)}."
        mend = "`hutch status` says why. Raise max_data_size or max_data_files, or name it in .hutchignore."
        problems.append(Problem(message, mend))
    if status.pending_restore:
        problems.append(Problem(f"Restore {status.pending_restore} was interrupted.", "Run `hutch recover`."))
    return status.failures, problems


def _stuck(listening: list[dict[str, Any]]) -> Iterator[Problem]:
    for resident in listening:
        if not resident["answering"]:
            message = f"Hutch's process {resident['pid']} does not answer, which slows every hook."
            yield Problem(message, f"Resume or restart {resident['editor'] or 'it'}.")
