"""Messages in and out. It knows nothing of workspaces."""
