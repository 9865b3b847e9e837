"""`commit`."""

from collections.abc import Iterator

import click

from hutch_ls.cli import completing
from hutch_ls.cli.opening import current_workspace
from hutch_ls.cli.render.output import Exit, json_option, paint, report
from hutch_ls.cli.render.phrases import change_lines, numbered, section, skipped_lines
from hutch_ls.model.deeds import Committed
from hutch_ls.present.words import brief


@click.command()
@click.argument("turns", metavar="N[..M]", shell_complete=completing.turns)
@click.option(
    "--message",
    "-m",
    "paragraphs",
    metavar="TEXT",
    multiple=True,
    help="The commit's message; each -m is a paragraph.  [default: the prompt]",
)
@click.option(
    "--uncertain",
    type=click.Choice(["commit", "skip"], case_sensitive=False),
    help="What to do with changes that may not be the agent's.",
)
@json_option
def commit(turns: str, paragraphs: tuple[str, ...], uncertain: str | None) -> None:
    """Commit a turn's changes alone, with your git.

    Your hooks and signing apply. The files, other changes and what is staged stay as they are.
    """
    message = "\n\n".join(paragraphs) if paragraphs else None
    with current_workspace() as workspace:
        done = workspace.commit(turns, message=message, uncertain=uncertain)
        report(done, list(_lines(done)), Exit.LEFT_OUT if done.skipped else Exit.DONE)


def _lines(done: Committed) -> Iterator[str]:
    turns = numbered("turn", done.turns)
    yield from (paint(line.expandtabs(4)) for line in done.output.splitlines())
    if done.commit:
        yield paint(f"Committed {turns} as {done.commit[:12]}: {brief(done.message)}")
    else:
        yield f"Nothing to commit: git already has all that it can take of {turns}."
    yield from change_lines(done.files)
    yield from section("Left out", skipped_lines(done.skipped), "warning")


COMMANDS = [commit]
SECTION = "Look at history"
