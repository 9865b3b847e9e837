"""Plan and make the changes of `hutch install` and `hutch uninstall`."""

import difflib
from dataclasses import dataclass, field
from pathlib import Path

from hutch_ls.agents import TITLES
from hutch_ls.agents.programs import find_program
from hutch_ls.agents.setup import files, hooks, plugins
from hutch_ls.agents.setup.command import own_program, shared_program
from hutch_ls.agents.setup.files import Edit
from hutch_ls.agents.setup.targets import TARGETS
from hutch_ls.model.errors import HutchError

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


def present_targets() -> list[str]:
    has_nvim = find_program("nvim") is not None or plugins.nvim_data_folder().is_dir()
    return [name for name, target in TARGETS.items() if target.is_present()] + ["nvim"] * has_nvim


def plan_install(name: str, project: Path | None) -> Plan:
    if name == "nvim":
        step = "Restart Neovim, then see :help hutch."
        return _nvim_plan(project, plugins.add_nvim_plugin(), [step])
    target = TARGETS[name]
    file, program = target.settings_file(project), shared_program() if project else own_program()
    if name == "opencode":
        edit = plugins.add_opencode_plugin(file, program)
    else:
        edit = hooks.add_hooks(target, file, program)
    steps = [target.next_step]
    if project and name == "codex":
        steps.append("Codex reads a project's hooks only once you trust that project.")
    return _plan(name, edit, steps)


def plan_uninstall(name: str, project: Path | None) -> Plan:
    if name == "nvim":
        return _nvim_plan(project, plugins.remove_nvim_plugin(), [])
    file = TARGETS[name].settings_file(project)
    edit = plugins.remove_opencode_plugin(file) if name == "opencode" else hooks.remove_hooks(file)
    steps = []
    if name == "codex" and edit.new != edit.old and "command" in (edit.new or ""):
        steps.append("Codex approves hooks by position: check in /hooks that your others are still approved.")
    return _plan(name, edit, steps)


def carry_out(plan: Plan) -> None:
    for edit in plan.edits:
        files.apply(edit)
    if plan.target == "nvim":
        plugins.remove_empty_nvim_folders()


def _plan(name: str, edit: Edit, steps: list[str]) -> Plan:
    old, new, path = (edit.old or "").splitlines(), (edit.new or "").splitlines(), str(edit.file)
    diff = "".join(f"{line}\n" for line in difflib.unified_diff(old, new, path, path, n=0, lineterm=""))
    changed = edit.old != edit.new
    return Plan(name, path, changed, diff, steps, [edit] * changed)


def _nvim_plan(project: Path | None, edits: list[Edit], steps: list[str]) -> Plan:
    if project:
        raise HutchError("usage", "Neovim's plugin is installed for the user only.", "Leave out `--project`.")
    edits = [edit for edit in edits if edit.old != edit.new]
    return Plan("nvim", str(plugins.nvim_plugin_folder()), bool(edits), "", steps, edits)
