"""Finds the change that made a command fail, by running it on recorded states."""
