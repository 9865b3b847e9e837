"""Undo for AI coding agents. The names listed here are the whole public Python API."""

__version__ = "0.2.0"
__all__ = ["HutchError", "Workspace", "open_workspace", "to_json"]

# Every hook call runs this file, so nothing is imported until it is asked for, not even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from hutch_ls.link.connect import open_workspace
    from hutch_ls.model.as_json import to_json
    from hutch_ls.model.errors import HutchError
    from hutch_ls.workspace import Workspace

_MODULES = {
    "HutchError": "model.errors",
    "Workspace": "workspace",
    "open_workspace": "link.connect",
    "to_json": "model.as_json",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
