"""Who could have written a path just now. `turns/evidence.py` later settles which of them did."""

import os
from contextlib import suppress

from hutch_ls.model.entries import ancestors, child_of, is_within
from hutch_ls.settings import WORKSPACE_FILE
from hutch_ls.spelling import with_listed
from hutch_ls.store.store import Store
from hutch_ls.store.tables.changes import Claim
from hutch_ls.store.tables.turns import ActionRow
from hutch_ls.worktree.system import changed_ns

_CLOCK_TICK_SECONDS = 0.02


class Claimants:
    """Several claims on one change make it uncertain. None makes it the person's."""

    def __init__(self, store: Store, root: str | None = None) -> None:
        """With a `root`, a call also names its paths as they are spelt there by now."""
        turns = store.turns.at_work()
        self._links = store.links
        self.any_turn = bool(turns)
        self._buffer_editors = {turn.number for turn in turns if turn.edits_buffers and turn.state == "open"}
        self._editing: list[ActionRow] = []
        """Calls that name their paths, and are surely running."""
        self._calls: list[ActionRow] = []
        self._others: list[Claim] = []
        for turn in turns:
            calls = store.turns.open_actions(turn.number)
            if root:
                for call in calls:
                    call.paths = with_listed(root, call.paths)
            self._calls += calls
            if turn.state == "open":
                self._editing += [call for call in calls if call.paths and not call.may_be_denied]
                if not turn.reports_actions and not any(
                    c.writes_anywhere and not c.may_be_denied for c in calls
                ):
                    self._others.append(Claim(turn.number, 0, False))
        for task in store.tasks.live() if turns else ():
            claim = Claim(task.turn, task.action, False, doubted=True, background=True)
            if task.kind == "command" and all(claim[:2] != other[:2] for other in self._others):
                self._others.append(claim)

    def of(self, path: str) -> list[Claim]:
        names = [path, *self._links.other_names(path)] if self._calls else []
        editing = [_claim(call) for call in self._editing if could_write(call, *names)]
        # To list a server's output as generated must not raise one more question.
        others = [claim for claim in self._others if not (claim.background and path == WORKSPACE_FILE)]
        return editing or [_claim(call) for call in self._calls if could_write(call, *names)] + others

    def could_commit(self, repository: str) -> bool:
        """A dev server does not count."""
        return any(not claim.background for claim in self.of(child_of(repository, ".git")))

    def of_buffer(self, path: str) -> list[Claim]:
        return [
            claim for claim in self.of(path) if claim.turn in self._buffer_editors and not claim.background
        ]

    def timed(self, root: str, path: str, claims: list[Claim]) -> list[Claim]:
        """The claims, with the time of the change where a call may need it as evidence."""
        if not any(claim.action and not claim.background for claim in claims):
            return claims
        at = _changed_at(root, path, since=min(call.began for call in self._calls))
        return [claim._replace(at=at) for claim in claims]


def could_write(call: ActionRow, *names: str) -> bool:
    """A file by any of its names. Naming a path also names all in it, and the folders that lead to it."""
    return call.writes_anywhere or any(
        is_within(path, name) or is_within(name, path) for name in call.paths for path in names
    )


def _claim(call: ActionRow) -> Claim:
    return Claim(call.turn, call.number, structured=not call.writes_anywhere)


def _changed_at(root: str, path: str, since: float) -> float | None:
    """What was deleted, or moved with its folder, has left the time on a folder above."""
    for place in (path, *ancestors(path), ""):
        with suppress(OSError):
            at = changed_ns(os.lstat(os.path.join(root, place))) / 1e9
            if at >= since - _CLOCK_TICK_SECONDS:
                return at
    return None
