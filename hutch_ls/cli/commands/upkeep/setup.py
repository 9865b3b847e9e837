"""`install`, `uninstall` and `doctor`."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from hutch_ls.agents.setup.agent_checks import Problem
from hutch_ls.agents.setup.doctor import Connection, Diagnosis, diagnose
from hutch_ls.agents.setup.install import (
    NAMES,
    Plan,
    carry_out,
    plan_install,
    plan_uninstall,
    present_targets,
)
from hutch_ls.cli.render.output import Cell, can_ask, json_option, paint, report, table
from hutch_ls.cli.render.phrases import ago, section
from hutch_ls.mcp import require_package
from hutch_ls.model.as_json import to_json
from hutch_ls.model.errors import HutchError
from hutch_ls.worktree.root import find_root, is_forbidden_root

_TARGET = click.Choice(list(NAMES), case_sensitive=False)


def _shared_options(command: Callable[..., None]) -> Any:
    project = click.option("--project", is_flag=True, help="Use this project's settings, not the user's.")
    dry_run = click.option("--dry-run", is_flag=True, help="Show the change without making it.")
    return project(dry_run(json_option(command)))


@click.command()
@click.argument("targets", nargs=-1, type=_TARGET, metavar="[TARGET]...")
@click.option("--mcp", is_flag=True, help="Also let the agent look at history and revert its own mistakes.")
@_shared_options
def install(targets: Sequence[str], mcp: bool, project: bool, dry_run: bool) -> None:
    """Connect an agent, or Neovim, to Hutch.

    TARGET is claude, codex, gemini, opencode, cursor, copilot, qwen, pi or nvim. With none, offers those it
    finds. Every other setting stays as it is.
    """
    if mcp:
        require_package()
    root = _project_root() if project else None
    if not targets:
        found = [name for name in present_targets() if not (project and name == "nvim")]
        if not found or not (dry_run or can_ask()):
            report({"dryRun": dry_run, "targets": [], "found": found}, _offer(found, project, mcp))
            return
        targets = [name for name in found if dry_run or _is_wanted(name, root, mcp)]
    plans = [plan_install(name, root, with_mcp=mcp) for name in dict.fromkeys(targets)]
    _finish(plans, dry_run, ("installed in", "would install in", "already installed in"))


@click.command()
@click.argument("targets", nargs=-1, required=True, type=_TARGET, metavar="TARGET...")
@_shared_options
def uninstall(targets: Sequence[str], project: bool, dry_run: bool) -> None:
    """Take out what `install` put in.

    TARGET is claude, codex, gemini, opencode, cursor, copilot, qwen, pi or nvim. History stays.
    """
    root = _project_root() if project else None
    plans = [plan_uninstall(name, root) for name in dict.fromkeys(targets)]
    _finish(plans, dry_run, ("removed from", "would remove from", "not installed in"))


@click.command()
@json_option
def doctor() -> None:
    """Check that agents and editors are connected."""
    diagnosis = diagnose(os.getcwd())
    report(diagnosis, _diagnosis_lines(diagnosis))


COMMANDS = [install, uninstall, doctor]


def _project_root() -> Path:
    root = find_root(os.getcwd())
    if is_forbidden_root(root):
        raise HutchError("usage", f"{root} is not a project.", "Run this in one, or leave out `--project`.")
    return Path(root)


def _offer(found: Sequence[str], project: bool, mcp: bool) -> list[str]:
    if not found:
        return [f"Found no agent. Name one: {', '.join(NAMES)}."]
    command = " ".join(["hutch install", *found, *["--project"] * project, *["--mcp"] * mcp])
    return [f"Found {', '.join(NAMES[name] for name in found)}. To connect:", f"  {paint(command, 'name')}"]


def _is_wanted(name: str, root: Path | None, mcp: bool) -> bool:
    try:
        if not plan_install(name, root, with_mcp=mcp).changed:
            return True
    except HutchError:
        pass  # A no gets past it, and a yes shows it.
    return click.confirm(f"Connect {NAMES[name]}?", default=True, err=True)


def _finish(plans: Sequence[Plan], dry_run: bool, phrases: tuple[str, str, str]) -> None:
    """All are planned before any is made, so that one bad file stops the command with nothing changed."""
    done, planned, needless = phrases
    lines = []
    for plan in plans:
        if not dry_run:
            carry_out(plan)
        phrase = (planned if dry_run else done) if plan.changed else needless
        lines.append(f"{paint(NAMES[plan.target], 'strong')}: {phrase} {_short(plan.path)}")
        if dry_run:
            looks = {"+": "good", "-": "bad", "@": "faint"}
            lines += [paint(line.expandtabs(4), looks[line[0]]) for line in plan.diff.splitlines()[2:]]
        elif plan.changed:
            lines += [f"  and {_short(path)}" for path in plan.other_paths]
            lines += [f"  {paint(step, 'warning')}" for step in plan.next_steps]
    report({"dryRun": dry_run, "targets": [to_json(plan) for plan in plans]}, lines)


def _diagnosis_lines(diagnosis: Diagnosis) -> Iterator[str]:
    yield from table(("agent", "state", "last heard"), map(_row, diagnosis.agents))
    yield ""
    yield from table(("editor", "state", "last heard"), map(_row, diagnosis.editors))
    if running := [resident["editor"] for resident in diagnosis.residents if resident["editor"]]:
        yield from ("", paint(f"Open on this workspace: {', '.join(running)}"))
    if diagnosis.root is None:
        yield from ("", paint("This folder is no project: an agent started here is not recorded.", "warning"))
    owners = [(each.title, each.problems) for each in diagnosis.agents + diagnosis.editors]
    problems = [(title, p) for title, each in [*owners, ("Workspace", diagnosis.problems)] for p in each]
    yield from section("To mend", [line for title, p in problems for line in _problem_lines(title, p)])
    suggested = [line for each in diagnosis.suggestions for line in _problem_lines("Workspace", each)]
    yield from section("To go faster", suggested)
    failures: list[list[Cell]] = [[(ago(f.at), "faint"), f.event, f.message] for f in diagnosis.failures[-5:]]
    yield from section("Failed checkpoints; their turns cannot be rewound", table((), failures, "  "), "bad")
    if diagnosis.ok:
        yield from ("", paint("No problems found.", "good"))
    if diagnosis.log:
        yield from ("", f"Hooks have logged failures in {_short(diagnosis.log)}")


def _row(connection: Connection) -> list[Cell]:
    state = ("not connected", "warning") if connection.found else ("not found", "faint")
    heard = ago(connection.last_heard_at) if connection.last_heard_at else "never" * connection.found
    return [connection.title, ("connected", "good") if connection.connected else state, heard]


def _problem_lines(title: str, problem: Problem) -> list[str]:
    return [f"  {paint(title)}: {paint(problem.problem)}", f"    {paint(problem.mend, 'name')}"]


def _short(path: str) -> str:
    home = os.path.join(Path.home(), "")
    return paint(os.path.join("~", path.removeprefix(home)) if path.startswith(home) else path)
