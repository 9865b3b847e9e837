"""The editor at the other end: its documents, its buffers, and ways to tell its person things."""
