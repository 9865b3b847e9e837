"""What Hutch notes of a git repository. A ref goes by git's full name for it, or by one of the names here."""

from typing import NamedTuple

BRANCH = "refs/heads/"
STASH = "stash/"
"""Followed by the stash's commit."""
HEAD = "HEAD"
MERGING = "MERGE_HEAD"
CHECKED_OUT = "branch"
"""Its value is no commit, but the name of the branch that HEAD is on."""
SWEPT = "swept/"
"""Followed by the path of a file that git put back to a commit's version. It has no value."""


class Ref(NamedTuple):
    commit: str
    stamp: str = ""
    """Of the ref's own file, if it has one."""


class RefChange(NamedTuple):
    repository: str
    """Its folder in the workspace."""
    name: str
    old: str
    """Empty if there was no such ref, and so is `new`."""
    new: str
