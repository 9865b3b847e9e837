"""Questions about history. Nothing here changes a file or keeps what it finds."""
