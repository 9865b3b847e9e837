"""`hutch mcp`: history as tools for an agent. Only `server` needs the `mcp` package."""

from importlib.util import find_spec

from hutch_ls.model.errors import HutchError


def require_package() -> None:
    if find_spec("mcp") is None:
        hint = "Install Hutch again with its `mcp` extra: `pip install '.[mcp]'` in its source folder."
        raise HutchError("no-mcp", "The MCP server needs the Python package `mcp`.", hint)
