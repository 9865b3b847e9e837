"""Searches every version of every file, and what was said in turns. It knows no ignored data."""
