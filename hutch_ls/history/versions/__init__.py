"""Arithmetic on recorded versions: merging, what still stands, summaries. It reads the store and no file."""
