"""Diffs, merges, blame and encodings. Pure: nothing here knows of files, stores or editors."""
