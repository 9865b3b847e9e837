"""Renames as people are shown them: a deleted file and an added one, with the edit between the two."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from hutch_ls.history.following.pairing import pair
from hutch_ls.history.following.trail import Trail
from hutch_ls.history.versions import standing
from hutch_ls.history.versions.comparing import net_steps
from hutch_ls.history.versions.draft import Draft
from hutch_ls.history.versions.merging import net_step
from hutch_ls.model.entries import ABSENT, Change, Step
from hutch_ls.model.turns import FileChange


class Renamed(NamedTuple):
    old: str
    changes: list[Change]
    """Under all its names, with each rename as an edit. Hunks are numbered in their net step."""


def renamed_file(trail: Trail, path: str, changes_at: Callable[[str], Sequence[Change]]) -> Renamed | None:
    """If some changes, such as a turn's, took a file from a name that they left free to this new one."""
    old, changes = path, list(changes_at(path))
    if not changes or not changes[-1].after.content:
        return None
    while changes[0].before == ABSENT and (rename := trail.rename_of(changes[0])):
        earlier = changes_at(rename.gone.path)
        if not earlier or earlier[-1] != rename.gone:
            break
        old, changes = rename.gone.path, [*earlier[:-1], rename.as_edit, *changes[1:]]
    return Renamed(old, changes) if old != path and changes[0].before.content else None


def renamed_files(trail: Trail, changes: Sequence[Change]) -> dict[str, Renamed]:
    """By their new names."""
    if not any(change.before.content and change.after == ABSENT for change in changes):
        return {}
    groups = standing.by_path(change for change in changes if not change.data)
    found = {path: renamed_file(trail, path, lambda name: groups.get(name, ())) for path in groups}
    return {path: renamed for path, renamed in found.items() if renamed}


def old_names(trail: Trail, changes: Sequence[Change]) -> dict[str, str]:
    return {path: renamed.old for path, renamed in renamed_files(trail, changes).items()}


def with_other_names(
    trail: Trail, changes: Sequence[Change], choose: Callable[[Sequence[Change]], Sequence[Change]]
) -> list[Change]:
    """Those that are chosen by their path, where a file can also be chosen by a name that it was given."""
    paths = {change.path for change in choose(changes)}
    if all(change.path in paths for change in changes):
        return list(changes)
    now = {change.id for change in choose([c._replace(path=trail.path_now(c)) for c in changes])}
    paths.update(change.path for change in changes if change.id in now)
    for renamed in renamed_files(trail, changes).values():
        if paths & (names := {renamed.old, *(change.path for change in renamed.changes)}):
            paths |= names
    return [change for change in changes if change.path in paths]


def steps_of_changes(trail: Trail, changes: Sequence[Change]) -> tuple[list[Step], Mapping[str, str]]:
    """The net steps, where a renamed file's starts from its old text; and the old names."""
    renamed = renamed_files(trail, changes)
    steps = [
        net_step(trail.draft, renamed[step.path].changes) if step.path in renamed else step
        for step in net_steps(trail.draft, changes)
    ]
    return steps, {path: each.old for path, each in renamed.items()}


def steps_with_renames(draft: Draft, steps: Sequence[Step]) -> tuple[list[Step], Mapping[str, str]]:
    """The same for steps that are not in the log, such as a plan's."""
    on_disk = [s for s in steps if not (s.holder or s.data) and s.before.known and s.after.known]
    gone = {step.path: step.before for step in on_disk if step.before != ABSENT == step.after}
    came = {step.path: step.after for step in on_disk if step.after != ABSENT == step.before}
    names = {new: old for new, old in pair(draft, gone, came).items() if gone[old].content}
    return [s._replace(before=gone[names[s.path]]) if s.path in names else s for s in steps], names


def note_old_names(files: Iterable[FileChange], names: Mapping[str, str]) -> None:
    for file in files:
        file.renamed_from = names.get(file.path)
