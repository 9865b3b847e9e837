"""Whose change it is. The first rule that fits decides:

1. Written by a restore: that restore's (see `apply`).
2. Typed or saved in an editor: the person's, unless an open turn's agent edits buffers (see `typed`).
3. The text of a file that was locked, and has not changed since: whoever's the locked version was.
4. Brought by a checkout, pull or rebase: git's.
5. Something of an agent's could have written it: claimed by each such thing (see `claims`).
6. Otherwise: the person's.

One difference on disk can have several authors, and is then recorded as several changes in a row.
"""

from functools import cached_property

from hutch_ls.history.capture.claims import Claimants
from hutch_ls.history.capture.typed import Buffers
from hutch_ls.history.capture.upstream import Upstreams
from hutch_ls.history.versions import standing
from hutch_ls.history.versions.draft import Draft
from hutch_ls.history.versions.merging import take_back
from hutch_ls.history.work import Work
from hutch_ls.model.entries import ABSENT, BUILT_IN, DERIVED, UNSEEN, Author, Entry, Kind, Step
from hutch_ls.store.tables.changes import Claim
from hutch_ls.store.tables.present import HeldBuffer


class Authors:
    """Records the changes of one snapshot."""

    def __init__(self, work: Work, snapshot: int, buffers: Buffers, upstreams: Upstreams | None) -> None:
        self._root, self._store = work.context.root, work.store
        self._snapshot = snapshot
        self._buffers = buffers
        self._draft = upstreams.draft if upstreams else Draft(work.store.contents)
        self._upstreams = upstreams if upstreams and upstreams.any_moved else None

    @cached_property
    def _claimants(self) -> Claimants:
        return Claimants(self._store, self._root)

    def record_on_disk(self, step: Step) -> None:
        if _is_change_of_view(step):
            self._add(step, Author.NOBODY)
            return
        claims = self._claimants.timed(self._root, step.path, self._claimants.of(step.path))
        if self._upstreams and step.before.known and step.after.known and not step.data:
            pulled = self._upstreams.version_between(step)
            if pulled is None:
                claims = _doubted(claims)
            elif (step := self._split(step, pulled, Author.GIT)).before == step.after:
                return
        saves = self._buffers.may_have_reached(self._draft, step)
        for held in self._buffers.held_at(step.path):
            if (
                claims
                and not self._claimants.of_buffer(step.path)
                and (typed := self._with_typing(step, held))
            ):
                step = self._split(step, typed, Author.PERSON, saves=True)
                if step.before == step.after:
                    return
        self._add(step, Author.AGENT if claims else Author.PERSON, claims, saves)

    def record_unlocked(self, step: Step) -> None:
        """It completes the change at which the file could not be read."""
        earlier = self._store.changes.newest_on_disk(step.path)
        if earlier and earlier.after == step.before and standing.not_undone(self._store, [earlier]):
            self._add(step, earlier.author, self._store.changes.claims([earlier]).get(earlier.id))
        else:
            self._add(step, Author.NOBODY)

    def record_buffers(self, changed_on_disk: set[str]) -> None:
        for step, by_editing, settles in self._buffers.advance(self._draft):
            claims = self._claimants.of_buffer(step.path) if by_editing else []
            if settles and step.path not in changed_on_disk and step.before.content == step.after.content:
                claims = []
            step = step._replace(data=self._store.present.is_data(step.path))
            self._add(step, Author.AGENT if claims else Author.PERSON, claims)

    def _with_typing(self, step: Step, held: HeldBuffer) -> Entry | None:
        """The old file with the person's unsaved typing, if that typing has turned up in the new one."""
        if step.before.kind not in (Kind.FILE, Kind.ABSENT) or step.after.kind is not Kind.FILE:
            return None
        like = step.before if step.before.content else step.after
        typed = self._draft.on_disk(self._draft.text(held.entry) or "", like)
        loaded = step.before
        if held.loaded and step.before.content:
            loaded = self._draft.on_disk(self._draft.text(Entry(Kind.CLEAN, 0, held.loaded)) or "", like)
        if take_back(self._draft, [(loaded, typed)], step.after).kept == step.after:
            return None
        return take_back(self._draft, [(typed, loaded)], step.before).taken

    def _split(self, step: Step, middle: Entry, author: Author, saves: bool = False) -> Step:
        """Record the first part of a step, and return the rest."""
        if middle != step.before:
            self._add(step._replace(after=self._draft.keep(middle, step.before)), author, saves=saves)
        return step._replace(before=middle)

    def _add(
        self, step: Step, author: Author, claims: list[Claim] | None = None, saves: bool = False
    ) -> None:
        self._store.changes.add(self._snapshot, step, author, claims or (), saves)


def _is_change_of_view(step: Step) -> bool:
    if step.before.content:
        return False  # Whoever hid a captured file may have changed it too.
    if step.after.kind in (Kind.IGNORED, Kind.UNSEEN) or step.before in (UNSEEN, BUILT_IN, DERIVED):
        return True
    if (step.before.kind, step.after.kind) == (Kind.UNCAPTURED, Kind.FOLDER):
        return True
    return step.before.kind is Kind.IGNORED and step.after != ABSENT


def _doubted(claims: list[Claim]) -> list[Claim]:
    return [claim._replace(doubted=True) for claim in claims]
