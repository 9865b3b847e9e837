"""Turns, authorship, plans, redo, handoff and retention: all of the decisions."""
