"""Plans taking back pending hunks. They hold no line of the person's, so there is nothing to merge."""

from collections.abc import Collection, Sequence

from hutch_ls.history.restore.merged.selective import look_again
from hutch_ls.history.restore.plan import Plan
from hutch_ls.history.review.book import Book
from hutch_ls.history.review.choosing import Choice, choose, present_hunks, share_of
from hutch_ls.history.review.hunks import Pending, Version, without
from hutch_ls.history.review.ledger import Ledger
from hutch_ls.history.review.views import FileView, as_saved
from hutch_ls.history.review.weave import Key, present_lines
from hutch_ls.history.versions import standing
from hutch_ls.history.versions.rejected import marks_for
from hutch_ls.model.entries import ABSENT, DISK, Author, Entry, Kind, Step, ancestors
from hutch_ls.model.turns import FileChange
from hutch_ls.present import reviews
from hutch_ls.present.questions import clash
from hutch_ls.present.reasons import why
from hutch_ls.store.tables.restores import Mark, Undone


def plan_reject(plan: Plan, choice: Choice) -> None:
    """It stops no turn, and leaves every conversation as it is."""
    view = plan.view
    book = Book(view.root, view.store, plan.draft)
    chosen = choose(book, view.editors, choice)
    plan.result.scope = "code"
    if chosen is None:
        plan.result.review = present_hunks(book, view.editors)
        return
    files: dict[str, tuple[Ledger, set[Key]]] = {}
    turn, count = choice.turn_number(book), 0
    for file, hunks in chosen:
        # Whoever names a hunk has seen it, and has thereby answered.
        hunks = hunks if choice.ids else _weigh_doubts(plan, file, hunks)
        keys = files.setdefault(file.path, (file.recorded, set()))[1]
        keys.update(event.key for hunk in hunks for event in share_of(file, hunk, turn, later=True))
        keys |= _along(file, hunks, keys)
        count += len(hunks)
    moves = {path: _plan_file(plan, book, path, *files[path]) for path in files if files[path][1]}
    arrived: set[str] = set()
    for path, move in moves.items():
        if move:
            _give_back_name(plan, path, *move, arrived)
    _remove_emptied_folders(plan)
    if chosen:
        plan.result.target = reviews.hunks_of(count or sum(len(hunks) for _, hunks in chosen), list(files))


def _weigh_doubts(plan: Plan, file: FileView, hunks: list[Pending]) -> list[Pending]:
    sure = [hunk for hunk in hunks if not file.is_uncertain(hunk)]
    if len(sure) == len(hunks):
        return hunks
    plan.result.uncertain.append(FileChange(file.path, file.record(texts=False).change, True))
    if plan.options.uncertain is None:
        plan.conflict(*clash(file.path, "uncertain"))
        return []
    return sure if plan.options.uncertain == "keep" else hunks


def _along(file: FileView, hunks: Sequence[Pending], keys: set[Key]) -> set[Key]:
    """A new file goes only with its last line."""
    verdicts = file.ledger.verdicts.copy()
    verdicts.rejected |= keys
    is_new = not any(map(verdicts.is_in_kept_text, file.ledger.form))
    if is_new and file.ledger.version != ABSENT and present_lines(file.ledger.text, verdicts):
        return set()
    first = min((edit for edit, _ in keys), default=0)
    return {event.key for hunk in hunks for event in hunk.along if is_new or event.edit >= first}


def _plan_file(plan: Plan, book: Book, path: str, ledger: Ledger, keys: set[Key]) -> Version | None:
    """Returns the file as it is to be under its old name, if it goes back to that."""
    store, draft = plan.view.store, plan.draft
    look_again(plan, store.changes.by_ids([ledger.deeds[max(ledger.deeds)].change]))
    present = store.present.state(path)
    if not present.known:
        plan.leave(path, f"it cannot be saved first: {why(present.note)}")
        return None
    keys = {key for key in keys if key[0] in ledger.deeds}
    on_disk = ledger.seen_as(draft, path, present if present.content else ABSENT)
    name, final = without(draft, on_disk, keys)
    typed = []
    for state in plan.view.editors:
        if state.reachable and (buffer := state.buffer(path)):
            entry = without(
                draft, ledger.seen_as(draft, path, as_saved(book, ledger, buffer.text)), keys
            ).entry
            text = draft.text(entry, buffer.text) or ""
            kind = Kind.CLEAN if draft.shows(final, text) else Kind.UNSAVED
            typed.append(Step(path, state.editor, draft.buffer(buffer.text), draft.buffer(text, kind)))
    plan.marks[path].update(dict.fromkeys(_marks(plan, ledger, keys), True))
    if name == path or final == ABSENT:
        is_same = final == (present if present.content else ABSENT)
        plan.steps[path] = [*([] if is_same else [Step(path, DISK, present, final)]), *typed]
    elif typed:
        plan.leave(path, "it has unsaved edits, and would get its old name back; save it first")
    else:
        plan.steps[path] = [Step(path, DISK, present, ABSENT)] if present.content else []
        return Version(name, final)
    if path in plan.steps and final.content and _has_hand_edits(on_disk):
        plan.result.kept.append(path)
    return None


def _give_back_name(plan: Plan, path: str, home: str, final: Entry, arrived: set[str]) -> None:
    """The name must be free, or be freed by this same plan."""
    there = plan.view.store.present.state(home)
    planned = next((step.after for step in plan.steps.get(home, ()) if not step.holder), there)
    plan.tie(path, home)
    if planned != ABSENT:
        overwrites = plan.options.policy(home) == "overwrite" and there.known and home not in arrived
        plan.conflict(*clash(home, "taken", path), settled=overwrites)
    if home not in plan.dropped:
        plan.steps[home] = [Step(home, DISK, there, final)] if there != final else []
        arrived.add(home)


def _has_hand_edits(ledger: Ledger) -> bool:
    verdicts = ledger.verdicts
    lasts = (next(verdicts.standing(cell), None) for cell in ledger.text if cell.events)
    return any(event and event.line > 0 and event.credit not in verdicts.turns for event in lasts)


def _marks(plan: Plan, ledger: Ledger, keys: Collection[Key]) -> list[Mark]:
    """A change counts as undone once nothing that it did stands."""
    verdicts = ledger.verdicts.copy()
    verdicts.rejected.update(keys)
    left = {event.credit for cell in ledger.cells for event in verdicts.standing(cell)}
    lines: dict[int, list[int]] = {}
    for edit, line in keys:
        lines.setdefault(edit, []).append(line)
    edits = {ledger.deeds[edit].change: edit for edit in lines}
    marks: list[Mark] = []
    for change in plan.view.store.changes.by_ids(edits):
        edit = edits[change.id]
        marks += marks_for(change.id, lines[edit])
        if edit in verdicts.turns and edit not in left:
            marks += [Mark(Undone.CHANGE, half.id) for half in plan.trail.rename_of(change) or [change]]
    return marks


def _remove_emptied_folders(plan: Plan) -> None:
    """Those that an agent made."""
    store = plan.view.store
    gone = {step.path for step in plan.all_steps() if not step.holder and step.after == ABSENT}
    needed = {folder for path in plan.steps.keys() - gone for folder in ancestors(path)}
    for folder in sorted({folder for path in gone for folder in ancestors(path)} - needed, reverse=True):
        made = store.changes.newest_on_disk(folder)
        is_emptied = all(f"{folder}/{name}" in gone for name in store.present.children(folder))
        if is_emptied and made and made.author is not Author.PERSON and made.before == ABSENT:
            plan.steps[folder] = [Step(folder, DISK, made.after, ABSENT)]
            if made.author is Author.AGENT and standing.not_undone(store, [made]):
                plan.marks[folder][Mark(Undone.CHANGE, made.id)] = True
            gone.add(folder)
