"""A restore's warnings. The codes are public."""

from collections.abc import Sequence

from hutch_ls.model.plans import Caution
from hutch_ls.present.paths import shown
from hutch_ls.present.words import some

_TEXTS = {
    # History, and the agent.
    "already-undone": "Turn {turn} is already undone; this rewinds to before turn {instead}.",
    "turn-open": "Turn {turn} has not ended: its agent may still be at work.",
    "checkpoint-failed": "A checkpoint of turn {turn} failed, so not all of its work may be known.",
    "recovered": "The interrupted restore {restore} was finished first.",
    "restore-pending": "Restore {restore} was interrupted. It will be finished first, which may change this.",
    "earlier-turn": "`hutch rewind {turn}` goes back past it, and takes back turn {turn}, '{prompt}'.",
    "later-turns": "Later turns of other sessions stay: {turns}. `--all-sessions` takes them back too.",
    "off-the-stack": "`hutch revert {restore}` still reverses the last restore ({what}).",
    "recording-off": "Recording is turned off here, so anything that an agent did since is not in history.",
    # Commands left running.
    "left-running": "Turn {turn} left {what} running, which may write again.",
    "background-output": "These stay, as the output of a command that another turn left running: {paths}.",
    "rewritten": (
        "A command left running may have rewritten {paths}."
        " Files that match `generated` in .hutch.toml neither conflict nor ask."
    ),
    # Files.
    "nothing-there": "There is nothing to do at {paths}.",
    "kept-work": "This also takes back work that you kept in review: {paths}.",
    "change-absent": "The change is not there now, and counts as taken back: {paths}.",
    "already-there": "The change is there already: {paths}.",
    "lines-moved": "Some of the lines to take back have been moved or copied since, and stay: {paths}.",
    "renamed-since": "Renamed again since, and the newer name stays: {paths}.",
    "link-parted": "No longer a hard link, so that the file's other names keep what they hold: {paths}.",
    "folder-stays": "{paths}/ stays, since other files are in it.",
    "unsaved-to-disk": "{paths} had unsaved text then; with no editor open, it goes to disk.",
    "hand-edits-go": "Your edits during the turn go too, though some may be older: {paths}.",
    "new-ignored": "New, but ignored, and so left in place: {paths}.",
    "derived-gone": "Not brought back, being ignored build output, dependencies, logs or caches: {paths}.",
    "was-ignored": "Ignored until then, and so left as first seen: {paths}.",
    "now-ignored": "Came to be ignored, so anything new inside stays: {paths}.",
    # Git.
    "head-moved": (
        "HEAD has moved since turn {turn}. Commits stay."
        " Committed work is taken back in the files all the same."
    ),
    "brought-by-git": "What a checkout, merge or rebase brought stays: {paths}.",
    "stash-gone": (
        "A stash from before turn {turn} has been popped or dropped since."
        " `{command}` brings its work back, and `{store}` puts it on the list again."
    ),
    "own-work-back": "Your own work comes back, which the agent had thrown away: {paths}.",
    "branch-deleted": "Turn {turn} deleted {what}. `{command}` brings it back.",
    "branch-left": "Turn {turn} left the branch {branch}. `{command}` goes back to it.",
    "commits-dropped": "Turn {turn} took commits off {what}. `{command}` brings them back, on a new branch.",
    "commits-gone": (
        "Before turn {turn}, {what} was at {commit}. That commit is no longer in the repository,"
        " so only another clone can have it."
    ),
    # The agent's conversation.
    "fork-failed": (
        "Could not fork the conversation of {agent}: {reason}."
        " The files are not affected, and the conversation is as it was."
    ),
    "fork-between-turns": (
        "{agent} forks between turns, so the fork ends before turn {turn}'s prompt,"
        " while the files keep its actions before {turn}.{action}."
    ),
    "fork-before-queued": (
        "Turn {turn}'s prompt was queued, and {agent} counts it as part of the turn that was then running."
        " So the fork ends before that turn's prompt too, while the files keep its work."
    ),
    "cannot-fork": "Hutch cannot fork {agent}'s conversation. The files are as after its answer to {prompt}.",
    "rewind-by-hand": "To take the conversation back too, in {agent} {steps}.",
}


def caution(code: str, paths: Sequence[str] = (), **facts: object) -> Caution:
    return Caution(code, _TEXTS[code].format(paths=some(map(shown, paths)), **facts), list(paths))
