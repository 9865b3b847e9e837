"""What a stored SQLite database holds once its write-ahead log is copied in."""

import hashlib
import os
import sqlite3
import tempfile
from collections.abc import Iterable
from contextlib import closing


def replayed_digest(database: Iterable[bytes], log: Iterable[bytes]) -> bytes | None:
    """SQLite does it, on a copy in a private folder. None if it cannot."""
    try:
        with tempfile.TemporaryDirectory(prefix="hutch-") as folder:
            file = os.path.join(folder, "copy")
            for name, pieces in ((file, database), (file + "-wal", log)):
                with open(name, "wb") as stream:
                    stream.writelines(pieces)
            with closing(sqlite3.connect(file)) as connection:
                connection.executescript("PRAGMA synchronous = OFF; PRAGMA wal_checkpoint(TRUNCATE)")
            with open(file, "rb") as copy:
                return hashlib.file_digest(copy, "sha256").digest()
    except (OSError, sqlite3.Error):
        return None
