"""Answers that are dear to work out, for an editor that asks again after each pause."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

_T = TypeVar("_T")
_MAX_ANSWERS = 64
_MAX_WEIGHT = 4 << 20


class Memo:
    """A key names all that its answer depends on. The answers that were used longest ago go first."""

    def __init__(self) -> None:
        self._known: dict[Hashable, tuple[int, Any]] = {}
        self._lock = threading.Lock()

    def recall(self, key: Hashable, work_out: Callable[[], _T], weigh: Callable[[_T], int]) -> _T:
        """An answer's weight is about the size of the text that it holds. Nobody may change an answer."""
        with self._lock:
            known: tuple[int, _T] | None = self._known.pop(key, None)
        if known is None:
            answer = work_out()
            known = weigh(answer), answer
        with self._lock:
            if known[0] <= _MAX_WEIGHT:
                self._known[key] = known
            while len(self._known) > _MAX_ANSWERS or sum(w for w, _ in self._known.values()) > _MAX_WEIGHT:
                del self._known[next(iter(self._known))]
        return known[1]


def text_key(text: str) -> tuple[int, int]:
    """Stands for a text in a key, which would otherwise keep it alive."""
    return len(text), hash(text)
