"""Plans taking back some changes to one path, from wherever they have got to: disk, buffers or both."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hutch_ls.history.restore.merged.explaining import Clash, note_kept, settle
from hutch_ls.history.restore.plan import Plan
from hutch_ls.history.versions.merging import Pair, Undone, for_buffer, for_disk, joined, take_back, tells_of
from hutch_ls.model.checkpoints import Skipped
from hutch_ls.model.entries import ABSENT, DISK, Author, Change, Entry, Kind, Note, Step
from hutch_ls.present.questions import clash
from hutch_ls.present.reasons import why
from hutch_ls.worktree.patterns import parse_patterns

_EVERYTHING = 2**62


@dataclass
class _Place:
    """The disk or one buffer, with the changes that have reached it."""

    holder: str
    present: Entry
    text: str = ""
    loaded_through: int = _EVERYTHING
    """The newest change on disk that a buffer had loaded."""
    may_lag: bool = False
    """A restore once left this buffer as it was, so its reversal does too if the two do not merge."""
    pairs: list[Pair] = field(default_factory=list)


class Reversal:
    def __init__(self, plan: Plan, changes: Sequence[Change]) -> None:
        """`changes` are of one path, oldest first."""
        self._plan = plan
        self._draft = plan.draft
        self._changes = changes
        self._path = changes[0].path
        self._disk = _Place(DISK, plan.view.store.present.state(self._path))
        self._editors = [state.editor for state in plan.view.editors if state.reachable]
        self._buffers = {
            state.editor: _Place(
                state.editor,
                self._draft.buffer(buffer.text),
                buffer.text,
                self._loaded_through(buffer.loaded),
            )
            for state in plan.view.editors
            for buffer in state.buffers
            if buffer.path == self._path and state.reachable
        }
        self._distribute()

    def has_effect(self) -> bool:
        places = (self._disk, *self._buffers.values())
        return any(
            take_back(self._draft, place.pairs, place.present, self._path).taken != place.present
            for place in places
        )

    def add_to_plan(self) -> None:
        if self._is_out_of_reach():
            return
        places = [self._disk, *self._buffers.values()]
        outcomes = [take_back(self._draft, place.pairs, place.present, self._path) for place in places]
        settled = [self._settle(place, undone) for place, undone in zip(places, outcomes, strict=True)]
        finals = [entry for entry in settled if entry is not None]
        if len(finals) < len(places):
            return
        disk = finals[0]
        steps = []
        for place, final in zip(places[1:], finals[1:], strict=True):
            if place.holder in self._editors:
                steps.append(self._buffer_step(place, final, disk))
            elif final.content and not self._draft.shows(disk, self._draft.text(final) or ""):
                disk = self._without_editor(final, disk)
        if disk != self._disk.present:
            steps.insert(0, Step(self._path, DISK, self._disk.present, disk))
        if self._changes[-1].data:
            steps = [step._replace(data=True) for step in steps]
        survives = any(
            kept == taken and self._has_own_lines(place, taken)
            for place, (kept, taken) in zip(places, outcomes, strict=True)
        )
        if survives:
            self._plan.moved.append(self._path)
        if any(step.before != step.after for step in steps):
            self._plan.steps[self._path] = steps
            if any(self._keeps_others(place, final) for place, final in zip(places, finals, strict=True)):
                note_kept(self._plan, self._changes, unsaved=bool(self._buffers))
        elif not survives and any(
            before.content != after.content for before, after in joined(self._disk.pairs)
        ):
            self._plan.absent.append(self._path)

    def _distribute(self) -> None:
        ids = {change.id for change in self._changes}
        in_buffers = [change for change in self._changes if change.holder and change.before != change.after]
        for change in self._changes:
            if change.before == change.after and change.holder in self._buffers:
                self._buffers[change.holder].may_lag = True
        saves = self._plan.view.store.changes.saves_after(self._path, in_buffers[0].id) if in_buffers else []
        saved_by = {
            change.id: next((save for save in saves if save > change.id and save not in ids), None)
            for change in in_buffers
        }
        reached = {change.id: self._places_of(change, saved_by[change.id]) for change in in_buffers[::-1]}
        for change in self._changes:
            if change.holder:
                places = reached.get(change.id, [])
            else:
                told = [
                    place
                    for twin in in_buffers
                    if tells_of(self._draft, twin, change)
                    for place in reached[twin.id]
                ]
                everywhere = (self._disk, *self._buffers.values())
                places = [
                    p for p in everywhere if change.id <= p.loaded_through and all(p is not t for t in told)
                ]
            for place in places:
                if place is self._disk:
                    place.pairs.append(for_disk(self._draft, change, place.present))
                elif pair := for_buffer(self._draft, change, place.text):
                    place.pairs.append(pair)

    def _places_of(self, change: Change, save: int | None) -> list[_Place]:
        """Where a change that was made in a buffer is now."""
        if save:
            return [self._disk, *(place for place in self._buffers.values() if save <= place.loaded_through)]
        if change.holder in self._buffers:
            return [self._buffers[change.holder]]
        if change.holder not in self._editors and self._buffers:
            return list(
                self._buffers.values()
            )  # The editor was restarted, and brought its unsaved text back.
        text = self._draft.text(self._disk.present, self._draft.text(change.after) or "")
        if change.after.kind is not Kind.CLEAN or text is None:
            return [self._disk] if self._was_saved_unseen(change) else []
        holder = change.holder if change.holder in self._editors or not self._editors else self._editors[0]
        return [self._buffers.setdefault(holder, _Place(holder, self._draft.buffer(text), text))]

    def _was_saved_unseen(self, change: Change) -> bool:
        """Unsaved text that is gone was thrown away, unless a later version on disk plainly has it."""
        present = self._disk.present
        if present.kind is not Kind.FILE or not self._plan.view.store.changes.on_disk_from(
            self._path, change.id
        ):
            return False
        kept, taken = take_back(self._draft, [for_disk(self._draft, change, present)], present, self._path)
        return kept == taken != present

    def _loaded_through(self, loaded: str | None) -> int:
        history = self._plan.view.store.changes.on_disk_from(self._path, self._changes[0].id)
        if loaded is None or not history:
            return _EVERYTHING
        for change in reversed(history):
            if change.after.content and self._draft.shows(change.after, loaded):
                return change.id
        return 0 if self._draft.shows(history[0].before, loaded) else _EVERYTHING

    def _is_out_of_reach(self) -> bool:
        """Whether a version that is needed was not captured. If so, the plan says what is left out."""
        runs = [run for run in joined(self._disk.pairs) if run[0] != run[1] or not run[0].known]
        present, skipped = self._disk.present, self._plan.result.skipped
        if lost := next((before for before, _ in runs if not before.known), None):
            if lost.kind is not Kind.UNSEEN:
                skipped.append(Skipped(self._path, f"it was not captured: {why(lost.note)}"))
            elif present != ABSENT:
                self._plan.conflict(*clash(self._path, "only-copy", why(lost.note)))
            return True
        if not runs:
            return False
        before, after = runs[-1]
        may_follow = present.note == Note.LOCKED or (present.known and before.content)
        if not after.known and present != before and not may_follow:
            skipped.append(Skipped(self._path, f"it was not captured: {why(after.note)}"))
            return True
        if not present.known:
            self._plan.leave(self._path, f"it cannot be saved first: {why(present.note)}")
        return not present.known

    def _settle(self, place: _Place, undone: Undone) -> Entry | None:
        """What the place is to hold; None if a conflict leaves the path as it is."""
        kept, taken = undone
        if kept == taken or parse_patterns("\n".join(self._plan.view.settings.generated)).covers(self._path):
            return taken
        if place.may_lag:
            return place.present
        return settle(
            self._plan, Clash(self._changes, place.pairs, place.present, bool(place.holder), undone)
        )

    def _buffer_step(self, place: _Place, final: Entry, disk: Entry) -> Step:
        before = place.present
        if self._plan.view.buffer(place.holder, self._path) is None:
            before = before._replace(kind=Kind.CLEAN)
        if final == ABSENT or self._draft.shows(disk, self._draft.text(final) or ""):
            final = self._draft.buffer(self._draft.text(disk, place.text) or "", Kind.CLEAN)
        return Step(self._path, place.holder, before, final)

    def _without_editor(self, unsaved: Entry, disk: Entry) -> Entry:
        """Unsaved text has to come back, and there is no buffer to put it in."""
        if self._changes[-1].author is Author.RESTORE or disk.kind is not Kind.FILE:
            self._plan.result.skipped.append(Skipped(self._path, "its unsaved text needs an open editor"))
            return disk
        self._plan.warn("unsaved-to-disk", [self._path])
        return self._draft.on_disk(self._draft.text(unsaved) or "", disk)

    def _has_own_lines(self, place: _Place, final: Entry) -> bool:
        """Whether lines that only these changes wrote are left, as a merge leaves a moved line."""
        runs = joined(place.pairs)
        if not runs or not final.content or final.content == runs[0][0].content:
            return False

        def lines(entry: Entry) -> set[str]:
            return set(map(str.strip, (self._draft.text(entry) or "").split("\n")))

        written, earlier = set[str](), set[str]()
        for before, after in runs:
            earlier |= lines(before) - written
            written |= lines(after) - earlier
        return any(any(map(str.isalnum, line)) for line in written & lines(final))

    def _keeps_others(self, place: _Place, final: Entry) -> bool:
        return final.content != place.pairs[0][0].content if place.pairs else bool(place.holder)
