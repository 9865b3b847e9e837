"""Plan and make the changes of `hutch install` and `hutch uninstall`."""

import difflib
from dataclasses import dataclass, field
from pathlib import Path

from hutch_ls.agents import TITLES
from hutch_ls.agents.setup import chat_commands, files, hooks, mcp_entries, plugins
from hutch_ls.agents.setup.command import own_program, shared_program
from hutch_ls.agents.setup.files import Edit
from hutch_ls.agents.setup.targets import TARGETS
from hutch_ls.model.errors import HutchError
from hutch_ls.worktree.programs import find_program

NAMES = {**TITLES, "nvim": "Neovim"}


@dataclass
class Plan:
    target: str
    path: str
    changed: bool
    diff: str
    """Empty for Neovim, whose plugin is only copied."""
    next_steps: list[str]
    edits: list[Edit] = field(repr=False)
    other_paths: list[str] = field(default_factory=list)
    """The files beside `path` that change: the chat's commands, and the list of MCP servers."""


def present_targets() -> list[str]:
    has_nvim = find_program("nvim") is not None or plugins.nvim_data_folder().is_dir()
    return [name for name, target in TARGETS.items() if target.is_present()] + ["nvim"] * has_nvim


def plan_install(name: str, project: Path | None, *, with_mcp: bool = False) -> Plan:
    if name == "nvim":
        step = "Restart Neovim, then see :help hutch."
        return _nvim_plan(project, plugins.add_nvim_plugin(), [step])
    target = TARGETS[name]
    program = shared_program() if project else own_program()
    if target.events:
        edit = hooks.add_hooks(target, project, program)
    else:
        edit = plugins.add_agent_plugin(name, target.settings_file(project), program)
    steps = [target.next_step]
    if project and name == "codex":
        steps.append("Codex reads a project's hooks only once you trust that project.")
    edits = [edit, *chat_commands.add_commands(target, project)]
    if with_mcp:
        edits = mcp_entries.with_server(edits, target, project, program)
    return _plan(name, edits, steps)


def plan_uninstall(name: str, project: Path | None) -> Plan:
    if name == "nvim":
        return _nvim_plan(project, plugins.remove_nvim_plugin(), [])
    file = TARGETS[name].settings_file(project)
    edit = hooks.remove_hooks(file) if TARGETS[name].events else plugins.remove_agent_plugin(name, file)
    steps = []
    if name == "codex" and edit.new != edit.old and "command" in (edit.new or ""):
        steps.append("Codex approves hooks by position: check in /hooks that your others are still approved.")
    edits = [edit, *chat_commands.remove_commands(TARGETS[name], project)]
    return _plan(name, mcp_entries.without_server(edits, TARGETS[name], project), steps)


def carry_out(plan: Plan) -> None:
    for edit in plan.edits:
        files.apply(edit)
        chat_commands.remove_emptied_folders(edit.file)
    if plan.target == "nvim":
        plugins.remove_empty_nvim_folders()


def _plan(name: str, edits: list[Edit], steps: list[str]) -> Plan:
    """The first edit is that of the hooks."""
    changes = [edit for edit in edits if edit.old != edit.new]
    others = [str(edit.file) for edit in changes if edit.file != edits[0].file]
    return Plan(name, str(edits[0].file), bool(changes), "".join(map(_diff, changes)), steps, changes, others)


def _diff(edit: Edit) -> str:
    old, new, path = (edit.old or "").splitlines(), (edit.new or "").splitlines(), str(edit.file)
    return "".join(f"{line}\n" for line in difflib.unified_diff(old, new, path, path, n=0, lineterm=""))


def _nvim_plan(project: Path | None, edits: list[Edit], steps: list[str]) -> Plan:
    if project:
        raise HutchError("usage", "Neovim's plugin is installed for the user only.", "Leave out `--project`.")
    edits = [edit for edit in edits if edit.old != edit.new]
    return Plan("nvim", str(plugins.nvim_plugin_folder()), bool(edits), "", steps, edits)
