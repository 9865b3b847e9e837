"""Takes a snapshot: finds what changed on disk and in buffers, and records it with its author."""

import os
from collections.abc import Collection, Iterable, Mapping
from functools import cache

from hutch_ls.history.capture import intake, links, typed
from hutch_ls.history.capture.arrivals import moved_into_view
from hutch_ls.history.capture.authorship import Authors
from hutch_ls.history.capture.data_ration import ration_data
from hutch_ls.history.capture.databases import read_databases
from hutch_ls.history.capture.upstream import Upstreams
from hutch_ls.history.work import Work
from hutch_ls.model.checkpoints import Skipped
from hutch_ls.model.entries import (
    ABSENT,
    BUILT_IN,
    DERIVED,
    DISK,
    IGNORED,
    UNSEEN,
    Kind,
    Seen,
    Step,
    ancestors,
    child_of,
    parent_of,
)
from hutch_ls.present.reasons import why
from hutch_ls.store.store import Store
from hutch_ls.store.tables.contents import digest_of
from hutch_ls.worktree.data.budget import Budget
from hutch_ls.worktree.findings import Findings
from hutch_ls.worktree.git import config, gitfiles, index
from hutch_ls.worktree.rules.ignore import is_version_control
from hutch_ls.worktree.scan import Scan
from hutch_ls.worktree.watch import Watcher


def first_snapshot(work: Work) -> None:
    """It has no changes: history begins here."""
    store = work.store
    if work.context.watcher:
        work.context.watcher.distrust()
    findings = _find(work, (), None)
    intake.refuse_if_too_large(work, findings)
    ration_data(work, findings)
    links.note_links(work, findings)
    read_databases(work, findings)
    store.present.put(findings.settled, {})
    for seen in intake.read_pending(work, findings.pending):
        store.present.put(seen, {}, vouched=findings.settled)
    store.present.distrust(work.unsteady)
    Upstreams(work).remember()
    store.next_snapshot()


def capture(work: Work, named: Collection[str] = (), *, only_named: bool = False) -> int:
    """Returns the snapshot's number. `named` paths are captured even if they are ignored.

    `only_named` allows skipping the rest of the disk where looking would take a whole scan.
    """
    store = work.store
    upstreams = Upstreams(work)
    buffers = typed.Buffers(work)
    partial = work.scanned or (only_named and not work.context.is_watched and not upstreams.any_moved)
    findings = _find(work, named, buffers.settled_paths() if partial else None)
    intake.ration(work, findings)
    ration_data(work, findings)
    links.note_links(work, findings)
    read_databases(work, findings)
    unlocked = {path for path, pending in findings.pending.items() if pending.is_as_when_locked}
    updates = findings.settled
    for seen in intake.read_pending(work, findings.pending):
        updates.update(seen)
    lasts = store.present.get_many(updates)
    steps = _steps(work, updates, lasts, findings.disturbed)
    store.present.put(updates, lasts)
    store.present.distrust(work.unsteady)

    snapshot = store.next_snapshot()
    authors = Authors(work, snapshot, buffers, None if partial else upstreams)
    for step in steps:
        if step.path in unlocked:
            authors.record_unlocked(step)
        else:
            authors.record_on_disk(step)
    authors.record_buffers({step.path for step in steps})
    work.skipped += [
        Skipped(step.path, why(step.after.note))
        for step in steps
        if step.after.kind is Kind.UNCAPTURED and not step.data
    ]
    if not partial:
        work.scanned = True
        upstreams.remember()
    return snapshot


def not_captured(store: Store) -> list[Skipped]:
    unprotected = sorted(store.present.unprotected().items())
    return [
        Skipped(path, why(seen.entry.note))
        for path, seen in unprotected
        if seen.entry.kind is Kind.UNCAPTURED and not seen.data
    ]


def _find(work: Work, named: Collection[str], only: Iterable[str] | None) -> Findings:
    store, watcher = work.store, work.context.watcher

    def new_scan(watching: Watcher | None) -> Scan:
        return Scan(work.context.root, work.settings, store.present, watching)

    indexes: dict[str, str] = store.database.get("indexes", {})
    conditions = _conditions(work, indexes)
    # A write through one name of a hard link gives no sign at the others.
    linked = links.paths_to_look_at(work)
    if only is not None and linked is not None:
        scan = new_scan(None)
        scan.look({*only, *linked})
        scan.pin(named)
        if work.scanned or not links.has_new_link(work, scan.findings):
            return scan.findings
    dirty = watcher.dirty_paths(conditions) if watcher else None
    scan = new_scan(watcher)
    if dirty is not None and linked is not None:
        scan.look({*dirty, *linked})
    if dirty is None or linked is None or links.has_new_link(work, scan.findings):
        scan = new_scan(watcher)
        budget = list(Budget.of(work.settings))
        is_new = store.database.get("data budget") != budget
        scan.everything(new_budget=is_new)
        if is_new:
            store.database.set("data budget", budget)
        work.prepare_for_watching()
    tracked = _tracked_though_ignored(work, scan.findings, indexes)
    scan.pin({*store.present.pinned(), *tracked, *named})
    return scan.findings


def _conditions(work: Work, repositories: Iterable[str]) -> tuple[str, int]:
    """What decides what is captured, beyond the reach of a watch, and how often any process saw it change."""
    settings, database = work.settings, work.store.database
    rules = []
    for folder in sorted({"", *repositories}):
        top = os.path.join(work.context.root, folder)
        files, ignores_case = config.exclusion(top, gitfiles.repository_at(top))
        texts = list(filter(None, map(gitfiles.read_text, files)))
        rules += [(folder, texts, ignores_case)] if texts or ignores_case else []
    limits = (settings.max_file_size, settings.max_files, settings.max_store_size, Budget.of(settings))
    digest = digest_of(ascii((rules, settings.include, limits)).encode()).hex()
    last, changes = database.get("conditions", ("", 0))
    if digest != last:
        changes += 1
        database.set("conditions", (digest, changes))
    return digest, changes


def _tracked_though_ignored(work: Work, findings: Findings, indexes: dict[str, str]) -> list[str]:
    """From the git indexes that changed. Once captured, such a path stays pinned."""
    repositories = {
        folder: repository
        for folder in findings.repositories | indexes.keys()
        if (repository := gitfiles.repository_at(os.path.join(work.context.root, folder)))
    }
    stamps = {folder: index.index_stamp(repository) for folder, repository in repositories.items()}
    if stamps == indexes:
        return []
    work.store.database.set("indexes", stamps)
    known = work.store.present.unprotected() | work.store.present.data() | findings.settled
    ignored = {
        path for path, seen in known.items() if seen.data or seen.entry in (IGNORED, DERIVED, BUILT_IN)
    }
    ignored.update(path for path, pending in findings.pending.items() if pending.data)

    @cache
    def is_hidden(folder: str) -> bool:
        return folder in ignored or not ignored.isdisjoint(ancestors(folder))

    changed = [folder for folder in stamps if ignored and stamps[folder] != indexes.get(folder)]
    paths = (
        child_of(folder, path) for folder in changed for path in index.tracked_paths(repositories[folder])
    )
    return [
        path
        for path in paths
        if (path in ignored or is_hidden(parent_of(path)))
        and {"", ".", ".."}.isdisjoint(path.split("/"))
        and not is_version_control(path)
    ]


def _steps(
    work: Work, updates: Mapping[str, Seen], lasts: Mapping[str, Seen], disturbed: Collection[str]
) -> list[Step]:
    unlisted = cache(work.store.present.state_of_unlisted)
    moved = moved_into_view(work, updates, lasts)
    steps = []
    for path, seen in sorted(updates.items()):
        last = lasts.get(path)
        before = last.entry if last else unlisted(parent_of(path))
        is_there = seen.entry.known and seen.entry != ABSENT
        data = seen.data or bool(last and last.data and not (is_there or seen.pinned))
        if path in disturbed:
            steps.append(Step(path, DISK, before, before, data))
        if moved and before == ABSENT and not moved.keys().isdisjoint(ancestors(path)):
            before = UNSEEN
        elif path in moved and before.known:
            steps += [Step(path, DISK, before, ABSENT, data)] if before != ABSENT else []
            before = moved[path]
        rewritten = last and before.kind is Kind.UNCAPTURED and last.stamp != seen.stamp
        if before != seen.entry or rewritten:
            steps.append(Step(path, DISK, before, seen.entry, data))
    return steps
