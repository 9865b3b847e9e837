"""What Hutch learns from a git repository. It never writes to one."""
