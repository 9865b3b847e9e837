"""Finds the lines that match. A slow pattern neither holds up other threads nor outlasts its time."""

import time
from collections.abc import Iterable

from hutch_ls.model.errors import HutchError

_SPECIAL = frozenset(r"\.^$*+?{}[]|()")


class Pattern:
    def __init__(self, text: str, ignore_case: bool, fixed: bool, seconds: int | None) -> None:
        import regex  # noqa: PLC0415 (it would slow the start of every other command)

        try:
            flags = regex.IGNORECASE if ignore_case else 0
            self._search = regex.compile(regex.escape(text) if fixed else text, flags).search
        except (regex.error, ValueError, KeyError, OverflowError, RecursionError) as error:
            message = f"{text[:80]!r} is not a regular expression: {error}."
            raise HutchError("usage", message, "To search for this very text, use -F.") from error
        self._is_literal = fixed or _SPECIAL.isdisjoint(text)
        self._seconds = seconds or None
        self._spent = 0.0

    def rules_out(self, text: str) -> bool:
        """A quick look at a whole text. Only a literal means the same there as in a line."""
        return self._is_literal and not self._search(text)

    def matching(self, lines: Iterable[str]) -> list[str]:
        if self._seconds is None:
            return [line for line in lines if self._search(line, concurrent=True)]
        began = time.monotonic()
        deadline = began + self._seconds - self._spent
        try:
            return [
                line
                for line in lines
                if self._search(line, concurrent=True, timeout=max(deadline - time.monotonic(), 0))
            ]
        except TimeoutError:
            message = f"The pattern was still being matched after {self._seconds} s, so the search stopped."
            raise HutchError("too-slow", message, "Simplify it, or name the files to search.") from None
        finally:
            self._spent += time.monotonic() - began
