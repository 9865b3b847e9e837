"""SQLite databases in the workspace. A database and its journals are one thing, read and written together.

Nothing here opens one as a database, which could write to it or block its users.
"""
