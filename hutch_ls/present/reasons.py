"""Why something was not captured, or cannot be written, in words."""

from collections.abc import Iterable

from hutch_ls.model.entries import Note
from hutch_ls.present.paths import shown
from hutch_ls.present.words import some

_REASONS: dict[str, str] = {
    Note.IGNORED: "it is ignored",
    Note.VERSION_CONTROL: "it belongs to version control",
    Note.DERIVED: "it is ignored, and taken for build output, a dependency, a log or a cache",
    Note.WORKTREE: "it is a git worktree, which has a history of its own",
    Note.PAST_BUDGET: "it is ignored data past the budget (max_data_size, max_data_files)",
    Note.TOO_LARGE: "it is larger than max_file_size",
    Note.TOO_MANY: "the workspace has more files than max_files",
    Note.TOO_DEEP: "it is more than {} folders deep",
    Note.STORE_FULL: "the workspace is larger than max_store_size",
    Note.VANISHED: "it vanished while it was being read",
    Note.UNSTEADY: "it kept changing while it was being read",
    Note.UNREADABLE: "it could not be read: {}",
    Note.LOCKED: "another program has it locked, or you have no right to read it",
    Note.RESERVED_NAME: "Windows reserves its name, so that most programs cannot open it",
    Note.MOVED_IN: "it was moved here from a place that Hutch does not record",
    Note.MOVED_FROM_IGNORED: "it was moved here from {}, which is ignored",
}
UNRECORDABLE = "it has unsaved changes that Hutch cannot record; save or discard them first"


def why(note: str) -> str:
    """What has no note lies in an ignored place."""
    code, _, detail = (note or Note.IGNORED).partition(":")
    return _REASONS.get(code, code).format(shown(detail) if code == Note.MOVED_FROM_IGNORED else detail)


def in_use(processes: Iterable[tuple[int, str]]) -> str:
    who = some(f"{name} (process {pid})" if pid else "another program" for pid, name in processes)
    return f"this database is open in {who}; stop that process, and run this again"


def why_dead(code: str, obstacle: str) -> str:
    """Why an `include` pattern can never match."""
    return {
        "not-relative": "a pattern is a path from the workspace's root, with no ./, ../ or ~/",
        "malformed": "it is not a pattern as .gitignore has them; folders are separated by /",
        "in-ignored": f"git ignores all of {obstacle}/, so include that folder itself",
        "left-out": f"{obstacle} is left out by .hutchignore or by Hutch itself, whatever is included",
    }[code]
