"""`mcp`."""

from importlib import import_module

import click

from hutch_ls.cli.here import here
from hutch_ls.cli.render.output import json_option
from hutch_ls.mcp import require_package


@click.command()
@json_option
def mcp() -> None:
    """Serve this workspace's history to an agent, over MCP.

    Agents start this themselves, once `hutch install --mcp` has told them how.
    """
    require_package()
    import_module("hutch_ls.mcp.server").serve(here())


COMMANDS = [mcp]
SECTION = "Set up and keep up"
