"""`init`, `check` and `prune`."""

from collections.abc import Iterator

import click

from hutch_ls.cli.opening import current_workspace, end_progress
from hutch_ls.cli.render.output import Cell, Exit, can_ask, json_option, paint, report, say, table
from hutch_ls.cli.render.phrases import numbered, section, size
from hutch_ls.model.as_json import to_json
from hutch_ls.model.stores import Checked, Pruned, StoreInfo
from hutch_ls.present.words import count


@click.command()
@json_option
def init() -> None:
    """Take the first snapshot now, not at the first turn."""
    with current_workspace() as workspace:
        status = workspace.init()
    holds = f"{count(status.captured_files, 'file')} of {paint(status.root, 'strong')}"
    report(status, [f"Hutch holds {holds} in {size(status.store_bytes)}."])


@click.command()
@click.option("--full", is_flag=True, help="Also read every stored content and verify its hash.")
@click.option("--set-aside", is_flag=True, help="If the store is damaged, move it aside and start anew.")
@json_option
def check(full: bool, set_aside: bool) -> None:
    """Verify the store."""
    with current_workspace() as workspace:
        checked = workspace.check(full=full)
        end_progress()
        lines = list(_check_lines(checked, full))
        if not checked.ok and not set_aside and can_ask():
            say(*lines, "", err=True)
            lines = []
            set_aside = click.confirm("Set the store aside, whole, and start a new history?", err=True)
        moved_to = workspace.set_aside() if set_aside and not checked.ok else None
    if moved_to:
        lines.append(f"The store is now at {paint(moved_to)}. The next checkpoint starts a new history.")
    elif not checked.ok:
        lines.append(
            "Nothing was changed. `hutch check --set-aside` keeps this store and starts a new history."
        )
    status = Exit.DONE if checked.ok or moved_to else Exit.ERROR
    report({**to_json(checked), "setAside": moved_to}, lines, status)


@click.command()
@click.option("--dry-run", is_flag=True, help="Say what would go, and remove nothing.")
@json_option
def prune(dry_run: bool) -> None:
    """Drop history past its limits, and give the space back."""
    with current_workspace() as workspace:
        pruned = workspace.prune(dry_run=dry_run)
    report(pruned, _prune_lines(pruned))


def _check_lines(checked: Checked, full: bool) -> Iterator[str]:
    if checked.ok:
        yield paint("No problems found.", "good") + ("" if full else " `--full` also verifies every content.")
        return
    yield paint("The store is damaged.", "alarm")
    yield from (f"  {paint(problem)}" for problem in checked.problems)
    if checked.checkpoints:
        yield paint(f"Checkpoints affected: {', '.join(checked.checkpoints)}")


def _prune_lines(pruned: Pruned) -> Iterator[str]:
    removed = sum(store.removed for store in pruned.stores)
    parts = [
        *([numbered("turn", pruned.turns)] if pruned.turns else []),
        *([count(len(pruned.restores), "restore")] if pruned.restores else []),
        *([count(removed, "abandoned store")] if removed else []),
    ]
    if parts or pruned.freed_bytes:
        verb = "Would prune" if pruned.dry_run else "Pruned"
        yield f"{verb} {'; '.join(parts) or 'unused space'}, freeing {size(pruned.freed_bytes)}."
    else:
        yield "Nothing to prune."
    if pruned.over_budget:
        yield paint("This store is over max_store_size, and would be without its old turns too.", "warning")
        yield "They were kept. Name large files in .hutchignore, or raise the limit in .hutch.toml."
    rows = [_store_row(store, pruned.dry_run) for store in pruned.stores]
    yield from section(f"All stores: {size(pruned.total_bytes)}", table((), rows, "  "))
    if any(store.orphaned and not store.removed for store in pruned.stores):
        yield "`hutch workspaces --remove PATH` deletes the history of a workspace that is gone."


def _store_row(store: StoreInfo, dry_run: bool) -> list[Cell]:
    notes = ["its workspace is gone"] if store.orphaned else []
    if store.removed:
        notes.append("would be removed" if dry_run else "removed")
    return [size(store.bytes), store.root or store.store, ("; ".join(notes), "warning")]


COMMANDS = [init, check, prune]
