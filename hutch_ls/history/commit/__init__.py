"""Commits some turns alone, through the person's own git. Nothing here writes a file of the workspace."""
