"""What upkeep reports about stores."""

from hutch_ls.values import Value, field


class StoreInfo(Value):
    root: str | None
    store: str
    bytes: int
    orphaned: bool
    """Its workspace is gone."""
    removed: bool


class Pruned(Value):
    dry_run: bool
    turns: list[int] = field(default_factory=list)
    restores: list[str] = field(default_factory=list)
    freed_bytes: int = 0
    stores: list[StoreInfo] = field(default_factory=list)
    total_bytes: int = 0


class Checked(Value):
    ok: bool
    problems: list[str]
    checkpoints: list[str]
    """Those that the problems affect."""
