"""Says what turns did to git's own state. Hutch cannot undo that, so it gives the commands that can."""

import os
import shlex
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from hutch_ls.history.restore.plan import Plan
from hutch_ls.history.restore.view import View
from hutch_ls.history.versions import standing
from hutch_ls.history.versions.merging import joined
from hutch_ls.model.entries import Author, child_of
from hutch_ls.model.git import BRANCH, CHECKED_OUT, HEAD, STASH, SWEPT, RefChange
from hutch_ls.model.plans import Caution
from hutch_ls.present.cautions import caution
from hutch_ls.store.store import Store
from hutch_ls.store.tables.turns import TurnRow
from hutch_ls.worktree.git import gitfiles, queries, refs
from hutch_ls.worktree.git.program import NoAnswerError

_SHORT = 12


def name_what_git_did(plan: Plan, turns: Sequence[TurnRow]) -> None:
    view = plan.view
    head = queries.head_of(view.root).commit
    if head and (moved := next((turn for turn in turns if turn.head != head), None)):
        plan.warn("head-moved", turn=moved.number)
    plan.warn("brought-by-git", list(filter(plan.options.covers, _brought(view, turns))))
    plan.warn("own-work-back", [path for path in _swept(view, turns) if path in plan.steps])
    # To undo a pop is to lose the stash's work, whoever popped it. Of that, format 1 noted only this much.
    tops = [(t.number, RefChange("", STASH + t.stash, t.stash, "")) for t in turns if t.stash]
    for loss in _losses(view, _changes(view, turns) + tops):
        plan.result.warn(loss)


def did_something(view: View, turn: TurnRow) -> bool:
    """Whether git brought files, or something that the turn did to a repository is yet to be put right."""
    return bool(_brought(view, [turn]) or _losses(view, _changes(view, [turn])))


def way_to_uncommit(view: View, turn: TurnRow) -> str | None:
    """The command, if the turn's commits are still the newest. It keeps the files as they are."""
    calls = view.store.turns.actions(turn.number)
    if turn.reports_actions and not any(call.writes_anywhere for call in calls):
        return None  # It ran no command, so the person committed.
    for _, change in _changes(view, [turn]):
        if change.name == HEAD and change.old and change.new:
            repository = _Repository(view, change.repository, [])
            if command := repository.way_back_from(change):
                return command
    return None


def _span(store: Store, turn: TurnRow) -> tuple[int, int]:
    """Its first and last snapshot. A call can outlive its turn."""
    ends = [turn.post, *(call.post for call in store.turns.actions(turn.number) if not call.lapsed)]
    return turn.pre, max(end or store.snapshot for end in ends)


def _brought(view: View, turns: Sequence[TurnRow]) -> list[str]:
    store = view.store
    changes = (c for t in turns for c in store.changes.brought_by_git(*_span(store, t)))
    return [
        path
        for path, group in standing.by_path(changes).items()
        if any(old.content != new.content for old, new in joined([(c.before, c.after) for c in group]))
    ]


def _swept(view: View, turns: Sequence[TurnRow]) -> list[str]:
    """The files from which git removed work that was not an agent's."""
    store, paths = view.store, set()
    for turn in turns:
        for change in store.git_refs.net(*_span(store, turn)):
            if change.name.startswith(SWEPT):
                path = child_of(change.repository, change.name.removeprefix(SWEPT))
                earlier = [c.author for c in store.changes.of_path(path) if c.snapshot <= turn.pre]
                if earlier[-1:] != [Author.AGENT]:
                    paths.add(path)
    return sorted(paths)


def _changes(view: View, turns: Sequence[TurnRow]) -> list[tuple[int, RefChange]]:
    return [
        (turn.number, change)
        for turn in turns
        for change in view.store.git_refs.net(*_span(view.store, turn))
        if change.old != change.new
    ]


def _losses(view: View, every: list[tuple[int, RefChange]]) -> list[Caution]:
    by_repository: dict[str, list[tuple[int, RefChange]]] = {}
    for turn, change in every:
        by_repository.setdefault(change.repository, []).append((turn, change))
    return [
        loss
        for folder, changes in by_repository.items()
        for loss in _Repository(view, folder, changes).losses()
    ]


class _Repository:
    def __init__(self, view: View, folder: str, changes: list[tuple[int, RefChange]]) -> None:
        self._folder, self._changes = folder, changes
        self._root = os.path.join(view.root, folder) if folder else view.root
        self._now = {name: ref.commit for name, ref in view.store.git_refs.of(folder).items()}
        self._head = queries.head_of(self._root)

    def losses(self) -> Iterator[Caution]:
        repository = gitfiles.repository_at(self._root)
        if repository is None:
            return  # The restore names its `.git` as lost.
        elsewhere, named = refs.checked_out_elsewhere(repository), set()
        for turn, change in self._changes:
            if change.old and change.name not in elsewhere and change[1:3] not in named:
                with suppress(NoAnswerError):
                    if loss := self._loss(turn, change):
                        named.add(change[1:3])
                        yield loss
        # Last, since the branch may have to be made again first.
        turn, switch = next(((t, c) for t, c in self._changes if c.name == CHECKED_OUT), (0, None))
        if switch and switch.old and switch.old != self._head.branch and self._was_born(switch.old):
            command = self._command("switch", switch.old)
            yield caution("branch-left", turn=turn, branch=switch.old, command=command)

    def way_back_from(self, move: RefChange) -> str | None:
        return self._command("reset", "--soft", move.old[:_SHORT]) if self._head.commit == move.new else None

    def _loss(self, turn: int, change: RefChange) -> Caution | None:
        _, name, old, new = change
        commit, branch = old[:_SHORT], name.removeprefix(BRANCH)
        if name.startswith(STASH) and name not in self._now:
            code, what = "stash-gone", "a stash"
            commands = {
                "command": self._command("stash", "apply", commit),
                "store": self._command("stash", "store", commit),
            }
        elif name.startswith(BRANCH) and not new and name not in self._now:
            code, what = "branch-deleted", f"the branch {branch}"
            commands = {"command": self._command("branch", branch, commit)}
        elif name.startswith(BRANCH) and self._is_dropped(old, [new, self._now.get(name, "")]):
            code, what = "commits-dropped", f"the branch {branch}"
            commands = {
                "command": self._command("branch", self._free_name(f"{branch}-before-{turn}"), commit)
            }
        elif (
            name == HEAD
            and self._was_detached(turn)
            and self._is_dropped(old, [new, self._head.commit, *self._now.values()])
        ):
            code, what = "commits-dropped", "the detached HEAD"
            commands = {
                "command": self._command("branch", self._free_name(f"detached-before-{turn}"), commit)
            }
        else:
            return None
        return caution(
            "commits-gone" if old in self._gone else code, turn=turn, what=what, commit=commit, **commands
        )

    def _is_dropped(self, commit: str, holders: list[str]) -> bool:
        if commit in self._branch_tips:
            return False
        return commit in self._gone or not queries.is_held(self._root, commit, holders)

    @cached_property
    def _branch_tips(self) -> set[str]:
        return {commit for name, commit in self._now.items() if name.startswith(BRANCH)}

    @cached_property
    def _gone(self) -> set[str]:
        olds = {change.old for _, change in self._changes if change.old and change.name != CHECKED_OUT}
        with suppress(NoAnswerError):
            return olds - queries.existing(self._root, olds)
        return set()

    def _was_detached(self, turn: int) -> bool:
        switches = (
            change.old for number, change in self._changes if change.name == CHECKED_OUT and number >= turn
        )
        return not next(switches, self._head.branch)

    def _was_born(self, branch: str) -> bool:
        return BRANCH + branch in self._now or any(
            c.name == BRANCH + branch and c.old not in self._gone for _, c in self._changes
        )

    def _free_name(self, name: str) -> str:
        return self._free_name(name + "-again") if BRANCH + name in self._now else name

    def _command(self, *words: str) -> str:
        join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        return join(["git", *(("-C", self._root) if self._folder else ()), *words])
