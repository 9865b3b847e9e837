"""All the tables of one connection, and the counters that they share."""

from hutch_ls.store.database import Database
from hutch_ls.store.tables.changes import Changes
from hutch_ls.store.tables.contents import Contents
from hutch_ls.store.tables.conversations import Conversations
from hutch_ls.store.tables.git_refs import GitRefs
from hutch_ls.store.tables.links import Links
from hutch_ls.store.tables.present import Present
from hutch_ls.store.tables.restores import Restores
from hutch_ls.store.tables.review import Comments, Ledgers
from hutch_ls.store.tables.tasks import Tasks
from hutch_ls.store.tables.turns import Turns
from hutch_ls.store.upkeep import Upkeep

_CACHE_KIB = 20_000


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.contents = Contents(database)
        self.present = Present(database)
        self.links = Links(database)
        self.changes = Changes(database)
        self.conversations = Conversations(database)
        self.turns = Turns(database)
        self.tasks = Tasks(database)
        self.git_refs = GitRefs(database)
        self.restores = Restores(database)
        self.ledgers = Ledgers(database)
        self.comments = Comments(database)
        self.upkeep = Upkeep(database)

    @property
    def snapshot(self) -> int:
        """The newest snapshot's number."""
        return int(self.database.get("snapshot", 0))

    def next_snapshot(self) -> int:
        snapshot = self.snapshot + 1
        self.database.set("snapshot", snapshot)
        return snapshot

    def keep_indexes_in_memory(self) -> None:
        """Every checkpoint looks up a few pages of each, and the system may drop those between turns."""
        self.database.run(f"PRAGMA cache_size = -{_CACHE_KIB}")
        self.database.value("SELECT count(size) FROM present NOT INDEXED")
        self.database.value("SELECT count(*) FROM present WHERE kind = 3")
        self.database.value("SELECT count(*) FROM contents WHERE digest > x''")

    def checkpoints(self) -> list[tuple[int, str]]:
        """Every snapshot that a person can name, with that name, oldest first."""
        return self.database.run(
            "SELECT pre, CAST(number AS TEXT) FROM turns"
            " UNION ALL SELECT post, number || '.end' FROM turns WHERE post"
            " UNION ALL SELECT pre, 'r' || number FROM restores"
            " UNION ALL SELECT snapshot, name FROM checkpoints ORDER BY 1, 2"
        ).fetchall()
