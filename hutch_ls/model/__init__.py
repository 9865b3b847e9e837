"""Plain records: entries, turns, plans, results and errors. Nothing here imports the rest of Hutch.

Paths are relative to the root, with `/`. Lines, turns, actions and hunks count from 1.
"""
