"""Keeping stores small and sound. Nothing here changes a file in the workspace."""
