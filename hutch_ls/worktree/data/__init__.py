"""Ignored data: what counts as data, and how much of it a scan looks at."""
