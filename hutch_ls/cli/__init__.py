"""The `hutch` command. It presents what `Workspace` returns and decides nothing itself."""

from hutch_ls.cli.app import main

__all__ = ["main"]
