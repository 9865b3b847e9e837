"""`handoff` and its subcommands."""

import json
from collections.abc import Iterator

import click

from hutch_ls.cli.opening import PATH, current_workspace
from hutch_ls.cli.render.output import Cell, json_option, paint, report, table, warn
from hutch_ls.cli.render.phrases import ago, gist
from hutch_ls.model.turns import Handoff
from hutch_ls.present.paths import shown

_FILES_NAMED = 10


def _inherit(context: click.Context, _: click.Parameter, session: str | None) -> str | None:
    """`handoff --session ID set` means the same as `handoff set --session ID`."""
    return session if session is not None or not context.parent else context.parent.params.get("session")


_session_option = click.option(
    "--session", metavar="ID", callback=_inherit, help="Whose handoff.  [default: the newest session's]"
)


@click.group(invoke_without_command=True)
@_session_option
@json_option
@click.pass_context
def handoff(context: click.Context, session: str | None) -> None:
    """What the next session needs to pick up the work."""
    if context.invoked_subcommand is None:
        context.invoke(show, session=session)


@handoff.command()
@_session_option
@json_option
def show(session: str | None) -> None:
    """Print the summary, with its age (the default)."""
    with current_workspace() as workspace:
        found = workspace.handoff(session)
    report(found, _lines(found) if found else ["No handoff yet."])


@handoff.command("set")
@_session_option
@click.option("--task", help="What the session is working on.")
@click.option("--step", help="The id of the present step.")
@click.option("--step-title", help="That step in words.")
@click.option("--work-item", help="The ticket or other item behind the work.")
@click.option("--notes", help="Anything else that the next session should know.")
@json_option
def set_fields(session: str | None, **fields: str | None) -> None:
    """Change some fields; an empty text clears one."""
    given = {name: text for name, text in fields.items() if text is not None}
    if not given:
        raise click.UsageError("Give at least one of --task, --step, --step-title, --work-item and --notes.")
    with current_workspace() as workspace:
        found = workspace.set_handoff(session, **given)
    report(found, _lines(found))


@handoff.command()
@_session_option
@json_option
def clear(session: str | None) -> None:
    """Remove the handoff."""
    with current_workspace() as workspace:
        workspace.clear_handoff(session)
    report(None, ["The handoff is cleared."])


@handoff.command()
@_session_option
@json_option
def export(session: str | None) -> None:
    """Print it as Gas Town's .polecat-checkpoint.json."""
    with current_workspace() as workspace:
        found = workspace.export_handoff(session)
    if found is None:
        warn("There is no handoff to export.")
    report(found, [] if found is None else [json.dumps(found, indent=2)])


@handoff.command("import")
@click.argument("file", type=PATH)
@_session_option
@json_option
def import_file(file: str, session: str | None) -> None:
    """Read it from a .polecat-checkpoint.json."""
    with current_workspace() as workspace:
        found = workspace.import_handoff(file, session)
    report(found, _lines(found))


def _lines(found: Handoff) -> Iterator[str]:
    age = f", updated {ago(found.updated_at)}" + (paint(" (stale)", "warning") if found.stale else "")
    yield paint(f"Handoff of session {found.session}", "strong") + age
    if found.died:
        yield paint("  Its last turn was cut short.", "warning")
    files = found.modified_files
    more = f" and {len(files) - _FILES_NAMED:,} more" if files[_FILES_NAMED:] else ""
    facts = {
        "Task": found.task,
        "Step": ": ".join(filter(None, [found.step, found.step_title])),
        "Work item": found.work_item,
        "Notes": found.notes,
        "Last prompt": gist(found.last_prompt),
        "Modified": ", ".join(map(shown, files[:_FILES_NAMED])) + more,
        "Branch": found.branch,
        "Last commit": found.last_commit[:12],
    }
    rows: list[list[Cell]] = [
        [("" if index else name, "faint"), line]
        for name, text in facts.items()
        for index, line in enumerate(text.splitlines())
    ]
    yield from table((), rows, "  ")


COMMANDS = [handoff]
