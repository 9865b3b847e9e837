"""The folder that a command is run in. It may have been deleted, with the workspace that is to come back."""

import os

import click

from hutch_ls.model.errors import HutchError
from hutch_ls.spelling import real_path
from hutch_ls.worktree.root import find_root, within

_GONE = "hutch.gone"


def enter(folder: str) -> None:
    if os.path.isdir(folder):
        os.chdir(folder)
        os.environ["PWD"] = os.getcwd()
        return
    gone = real_path(absolute(folder)) if folder else ""
    try:
        root = find_root(gone) if gone else None
    except HutchError:
        root = None
    if root is None or within(root, gone) is None:
        fate = f"Its workspace has moved to {root}." if root else "`hutch workspaces` lists the histories."
        raise click.BadParameter(f"Directory {folder!r} does not exist. {fate}", param_hint="'-C'")
    click.get_current_context().meta[_GONE] = gone


def here() -> str:
    context = click.get_current_context(silent=True)
    if context and _GONE in context.meta:
        return str(context.meta[_GONE])
    try:
        return os.getcwd()
    except FileNotFoundError:
        # The shell still stands in the deleted folder, and remembers its path.
        if os.path.isabs(remembered := os.environ.get("PWD", "")):
            return remembered
        hint = "`hutch workspaces` lists the histories, and `hutch -C PATH undo` brings a project back."
        raise HutchError("no-folder", "The current folder has been deleted.", hint) from None


def absolute(path: str | os.PathLike[str]) -> str:
    return os.path.abspath(path if os.path.isabs(path) else os.path.join(here(), path))
