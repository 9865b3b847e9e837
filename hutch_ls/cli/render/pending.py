"""Pending hunks as plain lines."""

from collections.abc import Iterator

from hutch_ls.cli.render.hunks import source
from hutch_ls.cli.render.output import Cell, paint, table
from hutch_ls.cli.render.phrases import CHANGE_LOOKS, gist, numbered
from hutch_ls.model.review import Review, ReviewHunk
from hutch_ls.present.paths import shown
from hutch_ls.present.reviews import hunks_of

NOTHING = "Nothing waits for review."
HIDDEN = "Review is off here. Remove `review` from .hutch.toml or your config.toml."


def review_lines(review: Review) -> Iterator[str]:
    if review.hidden:
        yield HIDDEN
        return
    prompts = {turn.turn: turn.prompt for turn in review.turns}
    for file in review.files:
        yield f"{paint(shown(file.path), 'strong')}  {paint(file.change, CHANGE_LOOKS[file.change])}"
        for hunk in file.hunks:
            prompt = gist(prompts.get(max(hunk.turns, default=0), ""))
            yield f"{paint(hunk.id, 'name')}  {paint('  '.join([_where(hunk), _who(hunk), prompt]), 'faint')}"
            yield from (source(f"- {line}", "bad") for line in hunk.old_lines)
            yield from (source(f"+ {line}", "good") for line in hunk.new_lines)
        yield ""
    hunks = sum(len(file.hunks) for file in review.files)
    paths = [file.path for file in review.files]
    yield (
        paint(f"{hunks_of(hunks, paths)}. `hutch keep ID` or `hutch reject ID` answers one.")
        if hunks
        else NOTHING
    )


def hunk_table(review: Review) -> list[str]:
    """For after an id proved stale."""
    rows: list[list[Cell]] = [
        [(hunk.id, "name"), f"{shown(file.path)}:{hunk.line}", _who(hunk), _gist(hunk)]
        for file in review.files
        for hunk in file.hunks
    ]
    return ["Pending now:", *table((), rows, "  ")] if rows else [NOTHING]


def _where(hunk: ReviewHunk) -> str:
    return hunk.note or f"line {hunk.line}"


def _who(hunk: ReviewHunk) -> str:
    return (numbered("turn", hunk.turns) if hunk.turns else "a pruned turn") + " (uncertain)" * hunk.uncertain


def _gist(hunk: ReviewHunk) -> str:
    return hunk.note or gist(" ".join(hunk.new_lines or hunk.old_lines))
