"""Plain records: entries, turns, plans, results and errors. Nothing here imports the rest of Hutch."""
