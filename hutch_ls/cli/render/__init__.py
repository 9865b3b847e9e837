"""Values as lines for a terminal. Nothing here opens a workspace."""
