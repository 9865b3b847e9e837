"""What upkeep reports about stores."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass
class StoreInfo:
    root: str | None
    store: str
    bytes: int
    orphaned: bool
    """Its workspace is gone."""
    removed: bool


@dataclass
class KeptHistory:
    id: str
    root: str | None
    """None if the store cannot be read."""
    exists: bool
    """The root is still the folder that this history belongs to."""
    last_used_at: datetime | None
    bytes: int
    store: str
    checkpoints: list[str]
    """The names that were saved."""


@dataclass
class Workspaces:
    workspaces: list[KeptHistory]
    """The most recently used first."""


@dataclass
class Pruned:
    dry_run: bool
    turns: list[int] = field(default_factory=list)
    restores: list[str] = field(default_factory=list)
    freed_bytes: int = 0
    stores: list[StoreInfo] = field(default_factory=list)
    total_bytes: int = 0
    over_budget: bool = False
    """The store is over `max_store_size`, and would be without its history too."""


@dataclass
class Checked:
    ok: bool
    problems: list[str]
    checkpoints: list[str]
    """Those that the problems affect."""
