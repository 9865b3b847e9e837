"""The files that make up a database."""

import os
import stat

MAGIC = b"SQLite format 3\0"
WAL, JOURNAL, SHARED_MEMORY = SUFFIXES = ("-wal", "-journal", "-shm")
JOURNALS = (WAL, JOURNAL)
PAGE_BYTES = 512
"""The smallest page. Every database is a whole number of them."""
_SHARED_REGION_BYTES = 32 << 10


def database_of(path: str) -> str:
    """Going by the name alone. Any other path is returned as it is."""
    database = path.rpartition("-")[0] if path.endswith(SUFFIXES) else path
    return database if database.rpartition("/")[2] else path


def journals_of(database: str) -> list[str]:
    return [database + suffix for suffix in JOURNALS]


def may_be_database(status: os.stat_result) -> bool:
    return status.st_size > 0 and not status.st_size % PAGE_BYTES and stat.S_ISREG(status.st_mode)


def is_journal(file: str, status: os.stat_result) -> bool:
    return file.endswith(JOURNALS) and stat.S_ISREG(status.st_mode) and _has_database(file)


def is_shared_memory(file: str, status: os.stat_result) -> bool:
    """It holds nothing of its own: SQLite makes it anew when the database is next opened."""
    if not (file.endswith(SHARED_MEMORY) and stat.S_ISREG(status.st_mode)):
        return False
    return (status.st_size > 0 and not status.st_size % _SHARED_REGION_BYTES) or _has_database(file)


def _has_database(file: str) -> bool:
    try:
        status = os.lstat(database_of(file))
    except OSError:
        return False
    return stat.S_ISREG(status.st_mode) and not status.st_size % PAGE_BYTES
