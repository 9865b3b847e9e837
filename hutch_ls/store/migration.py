"""From format 1 to format 2, in one transaction: after a crash the store is wholly one or the other.

The caller holds the workspace's lock. Every release checks the format after taking that lock, so no older
process is in the middle of a write, and from the commit on each one refuses the store as newer.
A pending restore's journal is read as it is.
"""

import marshal
import re

from hutch_ls.store.database import Database

# Format 1 stored sentences. This table describes that release, and so does not follow today's wording.
_NOTES = {
    rb"it is ignored": rb"ignored",
    rb"it belongs to version control": rb"version-control",
    rb"no file": rb"no-file",
    rb"it is larger than max_file_size": rb"too-large",
    rb"the workspace has more files than max_files": rb"too-many",
    rb"it is more than (\d+) folders deep": rb"too-deep:\1",
    rb"the workspace is larger than max_store_size": rb"store-full",
    rb"it vanished while it was being read": rb"vanished",
    rb"it kept changing while it was being read": rb"unsteady",
    rb"it could not be read: (.*)": rb"unreadable:\1",
    rb"it was moved here from a place that Hutch does not record": rb"moved-in",
    rb"it was moved here from (.*), which is ignored": rb"moved-from:\1",
}

_STEPS = """
UPDATE present SET note = code_of(note) WHERE note != x'';
UPDATE changes SET note = code_of(note), old_note = code_of(old_note) WHERE note != x'' OR old_note != x'';
UPDATE present SET stamp = stamp_of(stamp) WHERE kind != 3 AND stamp IS NOT NULL;
ALTER TABLE turns ADD COLUMN reply BLOB;
ALTER TABLE turns ADD COLUMN stops INTEGER NOT NULL DEFAULT 0;
ALTER TABLE actions ADD COLUMN command BLOB;
ALTER TABLE actions ADD COLUMN failed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE actions ADD COLUMN may_be_denied INTEGER NOT NULL DEFAULT 0;
ALTER TABLE actions ADD COLUMN subagent TEXT;
ALTER TABLE actions ADD COLUMN began REAL NOT NULL DEFAULT 0;
ALTER TABLE actions ADD COLUMN asked REAL;
ALTER TABLE actions ADD COLUMN granted REAL;
ALTER TABLE actions ADD COLUMN lapsed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE claims ADD COLUMN background INTEGER NOT NULL DEFAULT 0;
ALTER TABLE claims ADD COLUMN at REAL;
ALTER TABLE restores ADD COLUMN chosen TEXT NOT NULL DEFAULT '{}';
CREATE INDEX actions_open ON actions (turn) WHERE post IS NULL;
CREATE INDEX actions_by_key ON actions (key);
CREATE TABLE turn_keys (
    session TEXT NOT NULL, key TEXT NOT NULL, turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    PRIMARY KEY (session, key)
) WITHOUT ROWID;
CREATE TABLE tasks (
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE, kind TEXT NOT NULL, key TEXT,
    action INTEGER NOT NULL, command BLOB, live INTEGER NOT NULL, id INTEGER PRIMARY KEY
);
CREATE INDEX tasks_live ON tasks (id) WHERE live;
ALTER TABLE present ADD COLUMN data INTEGER NOT NULL DEFAULT 0;
ALTER TABLE changes ADD COLUMN data INTEGER NOT NULL DEFAULT 0;
CREATE INDEX present_data ON present (kind, size) WHERE data;
CREATE TABLE links (
    path BLOB PRIMARY KEY, identity TEXT NOT NULL, names INTEGER NOT NULL, since INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX links_by_identity ON links (identity);
CREATE TABLE git_refs (
    repository BLOB NOT NULL, name BLOB NOT NULL, value TEXT NOT NULL, stamp TEXT NOT NULL,
    PRIMARY KEY (repository, name)
) WITHOUT ROWID;
CREATE TABLE git_log (
    snapshot INTEGER NOT NULL, repository BLOB NOT NULL, name BLOB NOT NULL, old BLOB NOT NULL,
    new BLOB NOT NULL, PRIMARY KEY (snapshot, repository, name)
) WITHOUT ROWID;
CREATE TABLE review_ledgers (
    path BLOB PRIMARY KEY, ids TEXT NOT NULL, last_keep INTEGER NOT NULL, needs BLOB NOT NULL,
    state BLOB NOT NULL
);
CREATE TABLE review_commits (
    snapshot INTEGER NOT NULL, repository BLOB NOT NULL, new TEXT NOT NULL, old TEXT NOT NULL,
    PRIMARY KEY (snapshot, repository, new)
) WITHOUT ROWID;
CREATE TABLE comments (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB NOT NULL, line INTEGER NOT NULL, lines INTEGER NOT NULL,
    text BLOB NOT NULL, content BLOB NOT NULL, change INTEGER NOT NULL
);
INSERT INTO meta SELECT 'reviewed through', coalesce(max(id), 0) FROM changes;
PRAGMA user_version = 2
"""


def migrate(database: Database) -> None:
    """Does nothing to a store that another process has migrated meanwhile."""
    database.define("code_of", _code_of)
    database.define("stamp_of", _stamp_of)
    database.begin_writing()
    if database.check_format() == 1:
        for statement in _STEPS.split(";\n"):
            database.run(statement)
    database.commit()


def _code_of(note: bytes) -> bytes:
    for sentence, code in _NOTES.items():
        if found := re.fullmatch(sentence, note, re.DOTALL):
            return found.expand(code)
    return note


def _stamp_of(old: bytes) -> bytes | None:
    """Without a stamp, the file is only read again."""
    try:
        return b"%x %x %x %x %x" % marshal.loads(old)
    except (EOFError, ValueError, TypeError):
        return None
