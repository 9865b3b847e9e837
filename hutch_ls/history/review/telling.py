"""What an agent hears of review, once, with its next prompt: the rejected hunks, and the comments."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from hutch_ls.history.context import Context
from hutch_ls.history.following.renamed import steps_with_renames
from hutch_ls.history.review import comments
from hutch_ls.history.turns import notices
from hutch_ls.history.turns.catch_up import writing
from hutch_ls.history.versions import comparing, standing
from hutch_ls.history.versions.draft import Draft
from hutch_ls.model.diffs import FileDiff
from hutch_ls.model.entries import Step
from hutch_ls.present import reviews
from hutch_ls.store.store import Store


def take(
    context: Context, session: str, private_among: Callable[[Context, list[str]], set[str]]
) -> list[str]:
    """Before `notices.take`, which counts the restores as told. The comments are gone afterwards."""
    with writing(context, alive=session) as work:
        store = work.store
        rejected = list(_rejected(store, session)) if work.settings.restore_notes else []
        remarks = comments.placed(store, work.editors)
        store.comments.remove(comment.id for comment in remarks)
    # A secret that was put back is not for the model's eyes.
    private = private_among(context, [file.path for file in rejected])
    rejected = [replace(file, hunks=[]) if file.path in private else file for file in rejected]
    notes = [reviews.rejections_note(rejected)] if rejected else []
    return notes + ([reviews.comments_note(remarks)] if remarks else [])


def _rejected(store: Store, session: str) -> Iterator[FileDiff]:
    """Each from the agent's text to what it was put back to. One that was redone since is left out."""
    draft = Draft(store.contents)
    for restore in notices.untold_rejects(store, session):
        changes = standing.not_undone(store, store.changes.at(restore.post or 0))
        steps = [Step(change.path, change.holder, change.before, change.after) for change in changes]
        yield from comparing.of_steps(draft, *steps_with_renames(draft, steps)).files
