"""Steps as the diffs and line counts that people are shown."""

import stat
from collections.abc import Iterable, Mapping

from hutch_ls.history.versions import standing
from hutch_ls.history.versions.draft import MAX_TEXT_BYTES, Draft
from hutch_ls.history.versions.merging import net_step
from hutch_ls.history.versions.summaries import change_kind
from hutch_ls.model.checkpoints import Skipped
from hutch_ls.model.diffs import Diff, FileDiff
from hutch_ls.model.entries import ABSENT, Change, Entry, Kind, Step
from hutch_ls.present.reasons import why
from hutch_ls.text.encoding import decode, lossless_codec
from hutch_ls.text.forms import unseen_changes
from hutch_ls.text.hunks import line_runs
from hutch_ls.text.words import hunks_between


def net_steps(draft: Draft, changes: Iterable[Change]) -> list[Step]:
    return [net_step(draft, group) for group in standing.by_path(c for c in changes if not c.data).values()]


def of_steps(draft: Draft, steps: Iterable[Step], old_names: Mapping[str, str] | None = None) -> Diff:
    """One diff a path: of its buffer if that changes, else of the disk. Ignored data has none.

    The step of a file in `old_names` starts from its text under that name.
    """
    renamed = old_names or {}
    code = (step for step in steps if not step.data)
    shown = {s.path: s for s in code if s.before != s.after or not s.before.known or s.path in renamed}
    result = Diff([], [])
    for step in shown.values():
        if not (step.before.known and step.after.known):
            reason = why(step.before.note or step.after.note)
            result.skipped.append(Skipped(step.path, f"it was not captured: {reason}"))
        elif step.before.content or step.after.content:
            result.files.append(_file_diff(draft, step))
    left = set(renamed.values())
    for file in result.files:
        file.is_old_name = file.path in left
        if file.path in renamed:
            file.change, file.renamed_from = "added", renamed[file.path]
    return result


def count_lines(draft: Draft, steps: Iterable[Step]) -> tuple[int, int]:
    """Added and removed."""
    runs = [
        run
        for step in steps
        if step.before.known and step.after.known and max(step.before.size, step.after.size) <= MAX_TEXT_BYTES
        for run in line_runs(draft.data(step.before), draft.data(step.after))
    ]
    return sum(run.new_end - run.new_start for run in runs), sum(run.end - run.start for run in runs)


def whole_file(draft: Draft, step: Step) -> FileDiff:
    """Both sides, and no hunks."""
    before, after = (side if side.content else ABSENT for side in (step.before, step.after))
    old, new = draft.data(before), draft.data(after)
    binary = max(len(old), len(new)) > MAX_TEXT_BYTES or lossless_codec(old, new) is None
    on_disk = next((side for side in (after, before) if side.kind is Kind.FILE), Entry(Kind.FILE, 0o644))
    modes = _mode(before, on_disk), _mode(after, on_disk)
    return FileDiff(
        *(step.path, change_kind(before, after), binary, after.kind is Kind.UNSAVED),
        old_mode=modes[0],
        new_mode=modes[1],
        old_text=decode(old) if before.content and not binary else None,
        new_text=decode(new) if after.content and not binary else None,
        hunks=[],
        old_data=old if before.content else None,
        new_data=new if after.content else None,
        note=unseen_changes(modes, (old, new) if before.kind is after.kind and not binary else None),
    )


def _file_diff(draft: Draft, step: Step) -> FileDiff:
    file = whole_file(draft, step)
    if not file.binary:
        file.hunks = hunks_between(file.old_data or b"", file.new_data or b"")
    return file


def _mode(entry: Entry, on_disk: Entry) -> str | None:
    if entry == ABSENT:
        return None
    if entry.kind is Kind.LINK:
        return f"{stat.S_IFLNK | 0o777:o}"
    return f"{stat.S_IFREG | (entry if entry.kind is Kind.FILE else on_disk).mode:o}"
