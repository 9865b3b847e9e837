"""The commands that look at history."""
