"""All that changes files. What to write is decided elsewhere."""
