"""The words of review, for the person and for the agent."""

import re
from collections.abc import Sequence

from hutch_ls.model.diffs import FileDiff
from hutch_ls.model.review import Comment
from hutch_ls.present.paths import shown
from hutch_ls.present.words import count, spans

STALE = "A hunk has changed since it was listed"
_MAX_REJECTIONS = 12
_MAX_QUOTED_LINES = 16
_MAX_QUOTED_CHARACTERS = 300


def hunks_of(hunks: int, paths: Sequence[str]) -> str:
    """Such as "2 hunks of a.py" or "5 hunks in 3 files"."""
    where = f"of {shown(paths[0])}" if len(paths) == 1 else f"in {count(len(paths), 'file')}"
    return f"{count(hunks, 'hunk')} {where}"


def as_markdown(comments: Sequence[Comment]) -> str:
    """Paths are from the root, since this is for an agent."""
    return "\n".join(map(_item, comments))


def comments_note(comments: Sequence[Comment]) -> str:
    lead = f"Hutch: the user reviewed the code and left {count(len(comments), 'comment')} for you."
    return f"{lead}\n\n{as_markdown(comments)}"


def rejections_note(files: Sequence[FileDiff]) -> str:
    """Each diff leads from the agent's text to what it was put back to."""
    items: list[list[str]] = []
    for file in files:
        if file.renamed_from:
            items.append([f"{file.renamed_from}: the rename from {file.path}"])
        if file.is_old_name:
            continue
        for hunk in file.hunks:
            lines = [*(f"-{line}" for line in hunk.new_lines), *(f"+{line}" for line in hunk.old_lines)]
            items.append([f"{file.path}:{hunk.new_start}", *quoted(lines, "diff")])
        if not file.hunks and not file.renamed_from:
            items.append([f"{file.path}: the change to this file"])
    lead = "Hutch: the user rejected these changes, which are now undone. Do not make them again unasked."
    more = [f"And {len(items) - _MAX_REJECTIONS:,} more."] * (len(items) > _MAX_REJECTIONS)
    return "\n".join([lead, *(line for item in items[:_MAX_REJECTIONS] for line in item), *more])


def quoted(lines: Sequence[str], language: str = "") -> list[str]:
    """As a fenced block that no line can close."""
    kept = [line[:_MAX_QUOTED_CHARACTERS] for line in lines[:_MAX_QUOTED_LINES]]
    kept += ["…"] * (len(lines) > len(kept))
    fence = _backticks("\n".join(kept), 3)
    return [fence + language, *kept, fence]


def _item(comment: Comment) -> str:
    (where,) = spans([(comment.line, comment.line + comment.lines - 1)])
    place = f"{comment.path}:{where}".replace("\n", "\\n")
    ticks, pad = _backticks(place, 1), " " * ("`" in place)
    heading = f"{ticks}{pad}{place}{pad}{ticks}" + " (the code has changed since)" * comment.outdated
    body = [*(quoted(comment.code) if comment.code else ()), *comment.text.splitlines()]
    number = f"{comment.id}. "
    return "\n".join([number + heading, *(" " * len(number) + line for line in body), ""])


def _backticks(text: str, least: int) -> str:
    return "`" * max(least, *(len(run) + 1 for run in re.findall("`*", text)))
