"""The command group, and the one place where failures become messages and exit statuses."""

import gc
import io
import json
import os
import pkgutil
import sys
import traceback
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from itertools import takewhile
from types import ModuleType

import click

from hutch_ls import __version__
from hutch_ls.cli import commands
from hutch_ls.cli.here import enter
from hutch_ls.cli.render.output import Exit, Mode, complain, json_option
from hutch_ls.model.errors import HutchError

# Each module lists its click commands in `COMMANDS`, and is imported only when one of them is wanted.
# A module that is not named here holds the command of its own name, and gives its heading as `SECTION`.
_SECTIONS = {
    "Go through the agents' changes": {"review": "review keep reject comment"},
    "Take work back": {"undo": "undo redo rewind revert reapply restore recover"},
    "Look at history": {"look.turns": "list show", "look.files": "diff blame log", "look.status": "status"},
    "Record": {"run": "run", "record": "turn action save forget"},
    "Sessions": {"sessions": "session export", "handoff": "handoff"},
    "Set up and keep up": {
        "upkeep.demo": "demo",
        "upkeep.setup": "install uninstall doctor",
        "upkeep.store": "init check prune",
    },
}
_LISTED = {module: names.split() for modules in _SECTIONS.values() for module, names in modules.items()}
_FOUND = [
    found.name.removeprefix(f"{commands.__name__}.")
    for found in pkgutil.walk_packages(commands.__path__, f"{commands.__name__}.")
    if not found.ispkg
]
_UNLISTED = {module.rpartition(".")[2]: module for module in _FOUND if module not in _LISTED}
_MODULES = {name: module for module, names in _LISTED.items() for name in names} | _UNLISTED
# The help has to fit one screen, so it describes these and only names the rest.
_DESCRIBED = ("undo", "redo", "rewind", "revert", "list", "show", "diff")
_HELP_END = (
    "`hutch` alone is a summary. `hutch demo` is a tour, and `hutch install` the\n"
    "first step. `hutch COMMAND --help` says more. -C DIR runs as if in DIR.\n"
)


def main(arguments: Sequence[str] | None = None) -> int:
    gc.set_threshold(50_000)  # A scan makes many objects and no cycles.
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING"):
        # Windows gives pipes and files a code page, which lacks most of the world's letters.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if "_HUTCH_COMPLETE" in os.environ:
        _load(_MODULES["completion"])
    mode = Mode()
    try:
        return int(hutch.main(arguments, "hutch", obj=mode, standalone_mode=False) or 0)
    except click.UsageError as error:
        # Parsing may have stopped before it reached the flag.
        mode.json |= "--json" in takewhile(lambda word: word != "--", arguments)
        if isinstance(error, click.exceptions.NoArgsIsHelpError) and not mode.json:
            error.show()
            return Exit.USAGE
        command = error.ctx.command_path if error.ctx else "hutch"
        return _fail(mode, HutchError("usage", error.format_message(), f"See `{command} --help`."))
    except click.Abort:
        return _fail(mode, HutchError("cancelled", "Cancelled."))
    except Exception as error:
        return _fail(mode, as_hutch_error(error))


def as_hutch_error(error: Exception) -> HutchError:
    if isinstance(error, HutchError):
        return error
    if isinstance(error, click.ClickException):
        return HutchError("error", error.format_message())
    if isinstance(error, OSError):
        where = f": {error.filename}" if error.filename else ""
        return HutchError("io", f"{error.strerror or error}{where}.", "Mend that and try again.")
    if os.environ.get("HUTCH_TRACEBACK"):
        traceback.print_exception(error)
    hint = "This is a fault in Hutch. Run it again with HUTCH_TRACEBACK=1, and report what that prints."
    return HutchError("internal", f"Unexpected {type(error).__name__}: {error}", hint)


def _fail(mode: Mode, error: HutchError) -> int:
    if mode.json and not mode.reported:
        click.echo(json.dumps(error.to_json()))
    else:
        complain(error.message, error.hint)
    return Exit.USAGE if error.kind == "usage" else Exit.ERROR


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        found: Sequence[click.Command] = _load(_MODULES[cmd_name]).COMMANDS
        return next(command for command in found if command.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not ctx.resilient_parsing:
            guess = "".join(f" Did you mean `{name}`?" for name in get_close_matches(args[0], _MODULES, 1))
            ctx.fail(f"No such command `{args[0]}`.{guess}")
        return super().resolve_command(ctx, args)

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_usage("hutch", "[-C DIR] [--json] [--version] [COMMAND] [ARGS]...")
        formatter.write(f"{self.help}\n\n")
        sections = {title: " ".join(modules.values()).split() for title, modules in _SECTIONS.items()}
        for name, module in _UNLISTED.items():
            sections.setdefault(_load(module).SECTION, []).append(name)
        for title, names in sections.items():
            found = [(name, self.get_command(ctx, name)) for name in names if name in _DESCRIBED]
            rows = [(name, command.get_short_help_str(100)) for name, command in found if command]
            others = ", ".join(name for name in names if name not in _DESCRIBED)
            if rows:
                formatter.write_heading(title)
                with formatter.indentation():
                    formatter.write_dl([*((name.ljust(6), text) for name, text in rows), ("also:", others)])
            else:
                formatter.write(click.wrap_text(f"{title}: {others}", formatter.width, "", "  ") + "\n")
        formatter.write(f"\n{_HELP_END}")


def _load(module: str) -> ModuleType:
    return import_module(f"{commands.__name__}.{module}")


@click.group(
    cls=_LazyGroup, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.option(
    "-C",
    "folder",
    metavar="DIR",
    type=click.Path(file_okay=False),
    help="Run as if started in DIR, which may be a workspace that was deleted.",
)
@json_option
@click.version_option(__version__, message="hutch %(version)s")
@click.pass_context
def hutch(context: click.Context, folder: str | None) -> None:
    """Undo for AI coding agents: take back the agent's work and keep your own."""
    if folder is not None:
        enter(folder)
    if context.invoked_subcommand is None:
        import_module("hutch_ls.cli.summary").summarise()
