"""Paths as a person is shown them: relative to the root, unless a front end says where the person stands.

That place works like a locale, so that whatever words a path need not be handed it. Only text for
people passes through here. The paths in records and in the store are always relative to the root.
"""

import os
import posixpath
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_FOLDER = ContextVar("folder", default="")


@contextmanager
def seen_from(folder: str) -> Iterator[None]:
    """`folder` is relative to the root."""
    token = _FOLDER.set(folder)
    try:
        yield
    finally:
        _FOLDER.reset(token)


def shown(path: str) -> str:
    """For a sentence or a list. A path outside the workspace is absolute, and stays so."""
    folder = _FOLDER.get()
    if not folder or os.path.isabs(path):
        return path or "."
    return posixpath.relpath(f"/{path}", f"/{folder}")


def as_argument(path: str) -> str:
    """For a command that can be pasted."""
    near = shown(path)
    return shlex.quote(f"./{near}" if near.startswith("-") else near)
