"""Sorts chosen changes by the file that they were made to, wherever that is now."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from hutch_ls.history.following.trail import Rename, Route, Trail
from hutch_ls.model.entries import Change, Kind


@dataclass
class Strand:
    """The chosen changes to a file that has had more than one name."""

    path: str
    """Where it is now."""
    recorded: list[Change] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    """The same as if they had been made at `path`, with each rename as an edit."""
    renames: list[Rename] = field(default_factory=list)
    """Those among the chosen changes."""

    @property
    def names(self) -> set[str]:
        return {self.path, *(change.path for change in self.recorded)}


def sort_into_strands(
    trail: Trail, changes: Sequence[Change], unsaved: Collection[str]
) -> tuple[list[Strand], list[Change]]:
    """Returns the strands, and the other changes. `unsaved` are the paths that editors hold text for."""
    chosen = {change.id for change in changes}
    strands: dict[str, Strand] = {}
    others: list[Change] = []
    for change in changes:
        rename = trail.rename_of(change)
        if rename and not chosen.issuperset(half.id for half in rename):
            rename = None
        if Kind.FOLDER in (change.before.kind, change.after.kind):
            others.append(change)
            continue
        route = trail.route(rename.came if rename else change)
        is_in_buffer = change.holder and change.path in unsaved
        if not (rename or route.renames) or is_in_buffer or not _can_follow(trail, route, chosen):
            others.append(change)
            continue
        strand = strands.setdefault(route.path, Strand(route.path))
        strand.recorded.append(change)
        if rename is None:
            strand.changes.append(change._replace(path=route.path))
        elif change == rename.came:
            strand.changes.append(rename.as_edit._replace(path=route.path))
            strand.renames.append(rename)
    rest = []
    for change in others:
        strand_here = strands.get(change.path)
        if strand_here and _belongs(trail, change, strand_here):
            strand_here.recorded.append(change)
            strand_here.changes.append(change)
        else:
            rest.append(change)
    for strand in strands.values():
        strand.recorded.sort()
        strand.changes.sort()
    return list(strands.values()), rest


def _can_follow(trail: Trail, route: Route, chosen: Collection[int]) -> bool:
    if any((gone.id in chosen) != (came.id in chosen) for gone, came in route.renames):
        return False
    if route.deletion is None:
        return True
    # Only a deletion that is itself taken back leaves a file to go on with.
    return route.deletion.id in chosen and trail.store.changes.newest_on_disk(route.path) == route.deletion


def _belongs(trail: Trail, change: Change, strand: Strand) -> bool:
    """Whether a change at the strand's path was made to its file, rather than to an earlier one there."""
    is_file = not change.data and Kind.FOLDER not in (change.before.kind, change.after.kind)
    return is_file and change.id >= trail.stays(strand.path)[-1].start
