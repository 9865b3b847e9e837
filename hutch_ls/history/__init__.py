"""Turns, authorship, plans, redo, handoff and retention: all of the decisions.

The modules that `Workspace` calls are imported when first used: a hook that works alone needs only one.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "annotate",
    "blame",
    "checkpoints",
    "diffs",
    "events",
    "failures",
    "handoff",
    "integrity",
    "notices",
    "options",
    "restores",
    "retention",
    "views",
]

if TYPE_CHECKING:
    from hutch_ls.history import (
        annotate,
        blame,
        checkpoints,
        diffs,
        events,
        failures,
        handoff,
        integrity,
        notices,
        options,
        restores,
        retention,
        views,
    )
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return import_module(f"{__name__}.{name}")
