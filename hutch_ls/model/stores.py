"""What upkeep reports about stores."""

from dataclasses import dataclass, field


@dataclass
class StoreInfo:
    root: str | None
    store: str
    bytes: int
    orphaned: bool
    """Its workspace is gone."""
    removed: bool


@dataclass
class Pruned:
    dry_run: bool
    turns: list[int] = field(default_factory=list)
    restores: list[str] = field(default_factory=list)
    freed_bytes: int = 0
    stores: list[StoreInfo] = field(default_factory=list)
    total_bytes: int = 0


@dataclass
class Checked:
    ok: bool
    problems: list[str]
    checkpoints: list[str]
    """Those that the problems affect."""
