"""Counts, lists and prompts as people say them."""

from collections.abc import Iterable, Sequence

_MAX_NAMED = 5


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(items: Iterable[str], most: int = _MAX_NAMED) -> str:
    listed = list(items)
    more = len(listed) - most
    return ", ".join(listed[:most]) + (f" and {more:,} more" if more > 0 else "")


def spans(runs: Iterable[Sequence[int]]) -> list[str]:
    return [f"{first}-{last}" if last > first else str(first) for first, last in runs]


def lines(runs: Iterable[Sequence[int]]) -> str:
    """Such as `line 3` or `lines 3-5, 8`."""
    where = some(spans(runs))
    return f"{'line' if where.isdecimal() else 'lines'} {where}"


def brief(text: str, length: int = 60) -> str:
    """The start of a text, on one line."""
    words = " ".join(text[: 5 * length].split())
    return words if len(words) <= length else words[: length - 1].rstrip() + "…"
