"""Plans taking changes back from wherever their text is now, and giving renamed files their old names."""

from collections.abc import Collection, Mapping, Sequence

from hutch_ls.history.following.blocks import Blocks
from hutch_ls.history.following.branches import find_elsewhere
from hutch_ls.history.following.strands import Strand, sort_into_strands
from hutch_ls.history.following.trail import Rename
from hutch_ls.history.restore.merged.reversal import Reversal
from hutch_ls.history.restore.plan import Plan
from hutch_ls.history.versions import standing
from hutch_ls.history.versions.merging import joined, take_back
from hutch_ls.model.entries import ABSENT, Change, Entry, Kind, is_within, parent_of
from hutch_ls.present.questions import clash
from hutch_ls.present.shelves import where_it_is


def without_shelved(plan: Plan, changes: Sequence[Change], since: float) -> list[Change]:
    """Leaves out the paths whose changes git has put away. They do not count as taken back."""
    view = plan.view
    groups = standing.by_path(change for change in changes if not change.data and not change.holder)
    newest = {
        path: last
        for path, (*_, last) in groups.items()
        if last.before.content != last.after.content and last.before.known and last.after.known
        if (now := view.store.present.state(path)).known and now.content != last.after.content
    }
    shelved = find_elsewhere(view.root, view.store, plan.draft, newest, since) if newest else {}
    for path, (repository, shelf) in shelved.items():
        if plan.options.covers(path):
            plan.leave(path, where_it_is(repository, shelf.name, shelf.is_stash, shelf.is_detached))
    # Their folders went and will come back with them.
    folders = {path for path in groups if shelved and _is_folder(groups[path][-1])}
    left = {*shelved, *(folder for folder in folders if any(is_within(path, folder) for path in shelved))}
    plan.unfinished.update(left)
    return [change for change in changes if change.path not in left]


class Followed:
    """Is given the changes to take back, file by file, and plans them all in `conclude`."""

    def __init__(self, plan: Plan, changes: Sequence[Change], uncertain: Collection[int] = ()) -> None:
        self._plan, self._trail = plan, plan.trail
        self._chosen = {change.id for change in changes}
        self._blocks = Blocks(plan.trail, self._chosen)
        self._unsaved = {buffer.path for state in plan.view.editors for buffer in state.buffers}
        self._files: dict[str, list[Change]] = {}
        self._renames: dict[str, list[Rename]] = {}
        self._places: dict[str, list[Change]] = {}
        self._renamed_again: list[str] = []
        goes_whole = not plan.options.paths and not plan.options.hunks and self._chosen.isdisjoint(uncertain)
        self._is_in_place = goes_whole and self._stand_as_left(changes)
        """Then they go back exactly, and no guess at what moved where can spoil that."""

    def sort(self, changes: Sequence[Change]) -> tuple[list[Strand], list[Change]]:
        """The files that have had several names, and the other changes, each at its path of today."""
        if self._is_in_place:
            return [], list(changes)
        strands, others = sort_into_strands(self._trail, changes, self._unsaved)
        for strand in [each for each in strands if not self._is_movable(each)]:
            strands.remove(strand)
            others += strand.recorded
        return strands, [self._placed(change) for change in sorted(others)]

    def add_strand(self, path: str, changes: Sequence[Change], renames: Sequence[Rename] = ()) -> None:
        self._files[path], self._renames[path] = list(changes), list(renames)

    def add(self, changes: Sequence[Change]) -> None:
        """Changes at a path, which may have been made to several files in turn."""
        self._places[changes[0].path] = list(changes)

    def conclude(self) -> None:
        plan = self._plan
        given = {
            path: [*self._files.get(path, ()), *self._places.get(path, ())]
            for path in {*self._files, *self._places}
        }
        if not self._is_in_place:
            self._carry_moved_blocks()
        moves: dict[str, str] = {}
        for path, changes in self._files.items():
            home = self._old_name(path)
            if home == path:
                self._places.setdefault(path, []).extend(changes)
            elif final := self._text_taken_back(path, changes):
                moves[path] = home
                first, last = self._renames[path][0], self._renames[path][-1]
                present = plan.view.store.present.state(path)
                self._places.setdefault(path, []).append(last.came._replace(path=path, after=present))
                self._places.setdefault(home, []).append(first.gone._replace(path=home, before=final))
                plan.tie(path, home)
        for path, home in moves.items():
            self._claim_name(path, home)
        for path, changes in sorted(self._places.items()):
            if changes and path not in plan.dropped:
                Reversal(plan, sorted(changes, key=lambda change: change.id)).add_to_plan()
        if plan.dropped and not plan.blocked:
            self._leave_what_depends_on_others(given, moves)
        plan.result.kept = [moves.get(path, path) for path in plan.result.kept]
        plan.warn("renamed-since", self._renamed_again)

    def _stand_as_left(self, changes: Sequence[Change]) -> bool:
        """Whether every path is as the changes left it, in its folder, with nobody else's edit among them."""
        present = self._plan.view.store.present
        groups = standing.by_path(change for change in changes if not change.data)
        folders = set(map(parent_of, groups)) - groups.keys()
        return (
            self._unsaved.isdisjoint(groups)
            and all(present.state(folder) != ABSENT for folder in folders)
            and all(
                [after for _, after in joined([(c.before, c.after) for c in group])] == [present.state(path)]
                for path, group in groups.items()
            )
        )

    def _claim_name(self, path: str, home: str) -> None:
        """Two files that want one name have no lines to merge."""
        plan, gone = self._plan, self._renames[path][0].gone
        later = [(c.before, c.after) for c in sorted(self._places[home]) if c.id > gone.id and not c.holder]
        holder = take_back(plan.draft, later, plan.view.store.present.state(home), home).taken
        if holder.content and home not in plan.dropped:
            overwrites = plan.options.policy(home) == "overwrite"
            plan.conflict(*clash(home, "taken", path), settled=overwrites)
            self._places[home].append(gone._replace(path=home, before=ABSENT, after=holder))

    def _leave_what_depends_on_others(
        self, given: Mapping[str, list[Change]], moves: Mapping[str, str]
    ) -> None:
        """Lines that were moved out of a file would be nowhere, if only their arrival were taken back."""
        plan = self._plan
        waiting = given.keys() & plan.dropped
        while waiting:
            known = set(plan.dropped)
            for change in (change for path in sorted(waiting) for change in given[path]):
                for path in map(self._trail.path_now, self._blocks.receivers(change)):
                    if path in given and path not in plan.dropped:
                        plan.leave(path, f"it has lines from {change.path}, which is left out")
            waiting = given.keys() & plan.dropped - known
        named = {each.path for each in plan.result.skipped}
        named.update(path for path, home in moves.items() if home in named)
        for path in sorted(given.keys() & plan.dropped - named):
            plan.leave(path, "some of its lines have moved to or from a file that is left out")

    def _is_movable(self, strand: Strand) -> bool:
        """A buffer cannot be given another name, nor a version that was not captured."""
        if not strand.renames:
            return True
        is_plain = all(c.before.known and c.after.known and not c.holder for c in strand.recorded)
        present = self._plan.view.store.present
        is_known = all(present.state(name).known for name in strand.names)
        return is_plain and is_known and self._unsaved.isdisjoint(strand.names)

    def _placed(self, change: Change) -> Change:
        """A folder, or a file that is to come back, goes along with a folder that was renamed since."""
        trail = self._trail
        if change.data or change.holder:
            return change
        if not _is_folder(change):
            deletion = trail.route(change).deletion
            if deletion is None or deletion.id not in self._chosen:
                return change
        elif (rename := trail.rename_of(change)) and self._chosen.issuperset(half.id for half in rename):
            is_renamed_again = trail.with_its_folder(rename.came.path, rename.came.id) != rename.came.path
            if is_renamed_again and not self._chosen & self._later_goings(rename.came):
                return change._replace(before=ABSENT, after=ABSENT)
        return change._replace(path=trail.with_its_folder(change.path, change.id, self._chosen))

    def _later_goings(self, change: Change) -> set[int]:
        return {each.id for each in self._trail.store.changes.turnover_at(change.path) if each.id > change.id}

    def _carry_moved_blocks(self) -> None:
        waiting = [*self._files, *self._places]
        while waiting:
            path = waiting.pop()
            group = self._files.get(path, self._places.get(path))
            if not group or not (carried := self._blocks.carry(sorted(group))):
                continue
            group[:] = carried.staying
            self._plan.moved += [
                each for each in dict.fromkeys(carried.altered) if each not in self._plan.moved
            ]
            for change in carried.moved:
                (self._files if change.path in self._files else self._places).setdefault(
                    change.path, []
                ).append(change)
                self._plan.tie(path, change.path)
                waiting += [path, change.path]

    def _old_name(self, path: str) -> str:
        """A name that someone has given the file since is theirs, and stays."""
        name = path
        for gone, came in reversed(self._renames[path]):
            if name not in (came.path, self._trail.with_its_folder(came.path, came.id, self._chosen)):
                self._renamed_again.append(path)
                break
            name = self._trail.with_its_folder(gone.path, gone.id, self._chosen)
        return name

    def _text_taken_back(self, path: str, changes: Sequence[Change]) -> Entry | None:
        """The file is merged under its present name, which is where a conflict is to be seen."""
        plan = self._plan
        if changes:
            Reversal(plan, sorted(changes, key=lambda change: change.id)).add_to_plan()
        if path in plan.dropped:
            return None
        steps = plan.steps.pop(path, None)
        return steps[0].after if steps else plan.view.store.present.state(path)


def _is_folder(change: Change) -> bool:
    return Kind.FOLDER in (change.before.kind, change.after.kind)
