"""One workspace's history, in SQLite. Nothing here touches the user's files or decides anything."""
