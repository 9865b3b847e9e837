"""`hutch` with no command: the last turns, what waits for review, and anything wrong.

It scans nothing and never waits.
"""

from collections.abc import Iterator

from hutch_ls.cli.first_steps import no_turns
from hutch_ls.cli.opening import current_workspace
from hutch_ls.cli.render.listing import files_worth_reading, turn_table
from hutch_ls.cli.render.output import paint, report
from hutch_ls.cli.render.phrases import section
from hutch_ls.model.as_json import to_json
from hutch_ls.model.turns import Status
from hutch_ls.present.paths import shown
from hutch_ls.present.reviews import hunks_of
from hutch_ls.present.words import count, some

_TURNS = 5


def summarise() -> None:
    with current_workspace() as workspace:
        history = workspace.list(limit=_TURNS, max_files=files_worth_reading())
        status, waiting = workspace.status(scan=False), workspace.waiting()
        lines = [paint(status.root, "strong"), *(list(turn_table(history)) or [paint(no_turns(workspace))])]
    if history.earlier:
        lines.append(paint(f"`hutch list` has {count(history.earlier, 'earlier turn')}.", "faint"))
    problems = list(_problems(status))
    lines += section("Needs attention", [f"  {paint(problem)}" for problem in problems], "warning")
    lines.append("")
    review = None if waiting is None else {"files": len(waiting), "hunks": sum(waiting.values())}
    if waiting is None:
        lines.append(paint("`hutch review` has thousands of new changes to work through."))
    elif hunks := sum(waiting.values()):
        lines.append(paint(f"`hutch review` has {hunks_of(hunks, list(waiting))} to keep or reject."))
    if history.turns:
        lines.append(paint("`hutch diff` shows the newest turn, and `hutch undo` takes it back.", "faint"))
    if status.redo:
        lines.append(paint(f"`hutch redo` reverses the last {status.redo[0].operation}.", "faint"))
    lines.append(paint("`hutch --help` lists the commands.", "faint"))
    report({**to_json(history), "status": to_json(status), "review": review, "problems": problems}, lines)


def _problems(status: Status) -> Iterator[str]:
    yield from status.warnings
    if not status.enabled:
        yield "Recording is off here. Remove `enabled` from .hutch.toml or your config.toml."
    if status.pending_restore:
        yield f"Restore {status.pending_restore} was interrupted. `hutch recover` finishes it."
    if status.failures:
        yield f"{count(len(status.failures), 'checkpoint')} failed in the last day. `hutch status` says why."
    if status.unguarded:
        paths = some(shown(each.path) for each in status.unguarded)
        yield f"Some ignored data is not guarded: {paths}. `hutch status` says why."
    if status.dead_includes:
        yield "A pattern in `include` can never match. `hutch status` says why."
