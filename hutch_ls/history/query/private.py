"""Which files' contents are for the person alone: secrets, and whatever git ignores."""

from collections.abc import Iterable

from hutch_ls.history.context import Context
from hutch_ls.history.following.trail import Trail
from hutch_ls.history.versions.draft import Draft
from hutch_ls.settings import Settings
from hutch_ls.store.store import Store
from hutch_ls.worktree.patterns import parse_patterns
from hutch_ls.worktree.rules.ignore import Rules


def private_among(context: Context, paths: Iterable[str]) -> set[str]:
    """A file stays private when it is renamed, and when the rule that ignored it is deleted."""
    includes = (Settings().include, context.settings().include)
    secrets = [parse_patterns("\n".join(patterns), True) for patterns in includes]

    def is_private(store: Store, path: str) -> bool:
        seen = store.present.get(path)
        return (
            any(patterns.covers(path) for patterns in secrets)
            or bool(seen and (seen.data or seen.pinned))
            or any(change.data for change in store.changes.of_path(path))
            or Rules.above(()).first_ignored(context.root, path, False) is not None
        )

    with context.reading() as store:
        trail = Trail(store, Draft(store.contents))

        def names(path: str) -> set[str]:
            return {path, *(stay.path for stay in trail.stays(path))}

        return {
            path
            for path in set(paths)
            if any(is_private(store, name) for name in names(context.relative(path)))
        }
