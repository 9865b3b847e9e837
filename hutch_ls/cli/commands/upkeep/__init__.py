"""The commands that set Hutch up and keep it in order."""
