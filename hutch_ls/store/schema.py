"""Format 2. History is the present plus a log of changes, each with its before and after.

A snapshot is only a number. The state at snapshot S is the present, except that each path changed after S
stands as the earliest such change found it. Paths are BLOBs, since names need not be Unicode, and text
from outside is UTF-8 in BLOBs, since it may hold lone surrogates. Notes are the codes of `entries.Note`.

A change here needs a new format number, and a step in `migration.py`.
"""

FORMAT = 2
APPLICATION_ID = 0x48757463

SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- `data` is zstd, against `base` if there is one; if `pieced`, it is the digests of the pieces.
CREATE TABLE contents (
    id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, base BLOB, pieced INTEGER NOT NULL,
    data BLOB NOT NULL
);

-- A file's `stamp` is its mode, size, mtime, ctime and inode in hex; a folder's is a digest.
CREATE TABLE present (
    folder BLOB NOT NULL, name BLOB NOT NULL,
    kind INTEGER NOT NULL, mode INTEGER NOT NULL, content BLOB, size INTEGER NOT NULL, note BLOB NOT NULL,
    stamp BLOB, identity TEXT, pinned INTEGER NOT NULL, data INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (folder, name)
) WITHOUT ROWID;
CREATE INDEX present_folders ON present (stamp) WHERE kind = 3;
CREATE INDEX present_unprotected ON present (kind) WHERE kind IN (4, 5);
CREATE INDEX present_pinned ON present (pinned) WHERE pinned;
CREATE INDEX present_data ON present (kind, size) WHERE data;

-- Captured files with several names (hard links).
CREATE TABLE links (
    path BLOB PRIMARY KEY, identity TEXT NOT NULL, names INTEGER NOT NULL, since INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX links_by_identity ON links (identity);

CREATE TABLE buffers (
    path BLOB NOT NULL, holder TEXT NOT NULL, content BLOB NOT NULL, size INTEGER NOT NULL, loaded BLOB,
    PRIMARY KEY (path, holder)
) WITHOUT ROWID;

-- `saves` marks a change on disk that came when a buffer stopped being unsaved; `data`, one of ignored data.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, snapshot INTEGER NOT NULL, path BLOB NOT NULL, holder TEXT NOT NULL,
    old_kind INTEGER NOT NULL, old_mode INTEGER NOT NULL, old_content BLOB, old_size INTEGER NOT NULL,
    old_note BLOB NOT NULL,
    kind INTEGER NOT NULL, mode INTEGER NOT NULL, content BLOB, size INTEGER NOT NULL, note BLOB NOT NULL,
    author INTEGER NOT NULL, saves INTEGER NOT NULL, time REAL NOT NULL, data INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX changes_by_path ON changes (path, id);
CREATE INDEX changes_by_snapshot ON changes (snapshot);

-- A conversation is its last message, or 0 if empty. `digest` covers all the messages up to this one.
CREATE TABLE messages (
    id INTEGER PRIMARY KEY, parent INTEGER NOT NULL, digest BLOB NOT NULL UNIQUE, body BLOB NOT NULL
);

CREATE TABLE sessions (
    id TEXT PRIMARY KEY, family TEXT NOT NULL, parent TEXT, agent TEXT, seen REAL NOT NULL,
    ended INTEGER NOT NULL, told INTEGER NOT NULL, handoff TEXT
) WITHOUT ROWID;

CREATE TABLE turns (
    number INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT NOT NULL, family TEXT NOT NULL, agent TEXT,
    prompt BLOB NOT NULL, state TEXT NOT NULL, active INTEGER NOT NULL, parent INTEGER,
    pre INTEGER NOT NULL, post INTEGER, started REAL NOT NULL, finished REAL,
    reports_actions INTEGER NOT NULL, edits_buffers INTEGER NOT NULL, key TEXT, pid INTEGER,
    supervised INTEGER NOT NULL, anchor TEXT NOT NULL, head TEXT NOT NULL,
    conversation_before INTEGER, conversation_after INTEGER, failure BLOB, stash TEXT NOT NULL,
    reply BLOB, stops INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX turns_by_family ON turns (family, active, number);
CREATE INDEX turns_by_key ON turns (session, key);
CREATE INDEX turns_open ON turns (number) WHERE state = 'open';

CREATE TABLE actions (
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE, number INTEGER NOT NULL, tool TEXT NOT NULL,
    key TEXT, paths TEXT NOT NULL, outside TEXT NOT NULL, message_count INTEGER,
    pre INTEGER NOT NULL, post INTEGER, command BLOB, failed INTEGER NOT NULL DEFAULT 0,
    may_be_denied INTEGER NOT NULL DEFAULT 0, subagent TEXT, began REAL NOT NULL DEFAULT 0,
    asked REAL, granted REAL, lapsed INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (turn, number)
) WITHOUT ROWID;
CREATE INDEX actions_open ON actions (turn) WHERE post IS NULL;
CREATE INDEX actions_by_key ON actions (key);

-- Other ids by which an agent has called a turn.
CREATE TABLE turn_keys (
    session TEXT NOT NULL, key TEXT NOT NULL, turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    PRIMARY KEY (session, key)
) WITHOUT ROWID;

-- Background commands and subagents, which can outlive the turn that started them.
CREATE TABLE tasks (
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE, kind TEXT NOT NULL, key TEXT,
    action INTEGER NOT NULL, command BLOB, live INTEGER NOT NULL, id INTEGER PRIMARY KEY
);
CREATE INDEX tasks_live ON tasks (id) WHERE live;

-- Who may have made a change; action 0 is none. `history/turns/calls.py` settles them.
CREATE TABLE claims (
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE, change INTEGER NOT NULL,
    action INTEGER NOT NULL, structured INTEGER NOT NULL, confirmed INTEGER NOT NULL,
    doubted INTEGER NOT NULL, background INTEGER NOT NULL DEFAULT 0, at REAL,
    PRIMARY KEY (turn, change, action)
) WITHOUT ROWID;
CREATE INDEX claims_by_change ON claims (change);

-- Git's refs as they are, and how they moved during turns. `model/git.py` explains the names.
CREATE TABLE git_refs (
    repository BLOB NOT NULL, name BLOB NOT NULL, value TEXT NOT NULL, stamp TEXT NOT NULL,
    PRIMARY KEY (repository, name)
) WITHOUT ROWID;
CREATE TABLE git_log (
    snapshot INTEGER NOT NULL, repository BLOB NOT NULL, name BLOB NOT NULL, old BLOB NOT NULL,
    new BLOB NOT NULL, PRIMARY KEY (snapshot, repository, name)
) WITHOUT ROWID;

CREATE TABLE checkpoints (name TEXT PRIMARY KEY, snapshot INTEGER NOT NULL, time REAL NOT NULL) WITHOUT ROWID;

-- Its changes are those of snapshot `post`. Until they are all written, `journal` holds the plan.
-- `chosen` is JSON: the paths and hunks that it was limited to.
CREATE TABLE restores (
    number INTEGER PRIMARY KEY AUTOINCREMENT, operation TEXT NOT NULL, target TEXT NOT NULL, family TEXT,
    scope TEXT NOT NULL, pre INTEGER NOT NULL, post INTEGER, time REAL NOT NULL, redoable INTEGER NOT NULL,
    conversation INTEGER, journal TEXT, chosen TEXT NOT NULL DEFAULT '{}'
);
CREATE INDEX restores_redoable ON restores (number) WHERE redoable;
CREATE INDEX restores_pending ON restores (number) WHERE post IS NULL;

-- `state` is a ledger as zlib JSON, `ids` its pending hunks, and `needs` the digests that it names.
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

-- What is undone now, and how that came about.
CREATE TABLE marks (
    kind INTEGER NOT NULL, subject INTEGER NOT NULL, part INTEGER NOT NULL, first INTEGER NOT NULL,
    PRIMARY KEY (kind, subject, part, first)
) WITHOUT ROWID;
CREATE TABLE mark_log (
    snapshot INTEGER NOT NULL, kind INTEGER NOT NULL, subject INTEGER NOT NULL, part INTEGER NOT NULL,
    first INTEGER NOT NULL, undone INTEGER NOT NULL,
    PRIMARY KEY (snapshot, kind, subject, part, first)
) WITHOUT ROWID;
"""
