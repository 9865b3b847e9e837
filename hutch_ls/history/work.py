"""One writing operation, from taking the lock to its commit."""

import time
from dataclasses import dataclass, field

from hutch_ls.history.context import Context
from hutch_ls.model.checkpoints import Skipped
from hutch_ls.model.editors import EditorState
from hutch_ls.model.plans import Restored
from hutch_ls.settings import Settings
from hutch_ls.store.store import Store


@dataclass
class Work:
    context: Context
    store: Store
    settings: Settings
    editors: list[EditorState] = field(default_factory=list)
    scanned: bool = False
    """The whole workspace has been captured, so later captures need only look at what they name."""
    skipped: list[Skipped] = field(default_factory=list)
    """What the captures could not read."""
    unsteady: set[str] = field(default_factory=set)
    """Folders with a file that was not recorded as its scan listed it. Their stamps must not vouch for it."""
    recovered: Restored | None = None
    began_ns: int = field(default_factory=time.time_ns)

    def prepare_for_watching(self) -> None:
        """After a whole scan, beside which this costs little."""
        if self.context.is_watched:
            self.store.keep_indexes_in_memory()

    def commit(self) -> None:
        """Make all so far durable, and go on in a new transaction."""
        self.store.database.commit()
        if self.scanned and self.context.watcher:
            self.context.watcher.caught_up()
        self.store.database.begin_writing()
