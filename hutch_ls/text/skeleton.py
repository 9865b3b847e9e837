"""A quick look at whether a formatter may have run, which spares the lexer when none did."""

import re
from collections.abc import Sequence

from hutch_ls.text.diff import Run

_LAYOUT = re.compile(r"""[\s'",;()\\]+""")
_MAX_SEARCHED_LINES = 200
_CONTEXT = 12
"""A diff can pair a line of a rewrapped statement with its like in another, and so cut the statement up."""


def skeleton(text: str) -> str:
    """Without all that a formatter might change, and more."""
    return _LAYOUT.sub("", text).lower()


def looks_reformatted(old: Sequence[str], new: Sequence[str], run: Run) -> bool:
    """Whether some line of each side is still to be found on the other."""
    start, end, new_start, new_end = run
    olds, news = old[start:end], new[new_start:new_end]
    if not any(map(str.strip, olds)) or not any(map(str.strip, news)):
        return False
    if min(len(olds), len(news)) > _MAX_SEARCHED_LINES:
        return True
    return _is_any_found(olds, new[max(0, new_start - _CONTEXT) : new_end + _CONTEXT]) and _is_any_found(
        news, old[max(0, start - _CONTEXT) : end + _CONTEXT]
    )


def _is_any_found(lines: Sequence[str], others: Sequence[str]) -> bool:
    text = skeleton("".join(others))
    bare = set(map(skeleton, lines))
    telling = [line for line in bare if any(map(str.isalnum, line))]
    return any(line in text for line in telling or bare)
