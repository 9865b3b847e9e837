"""What HEAD holds."""

import hashlib
import io
from collections.abc import Collection

from hutch_ls.worktree.git.program import NoAnswerError, ask, run_git
from hutch_ls.worktree.git.queries import existing


def commits_in_head(root: str, commits: Collection[str]) -> set[str]:
    known = existing(root, commits)
    return known - set(ask(root, "rev-list", "--stdin", stdin=[*known, "^HEAD"]))


def digests_in_head(root: str, paths: Collection[str]) -> dict[str, set[bytes | None]]:
    """For each path, the SHA-256 of its file, also with a checkout's CRLF; None if it has no file."""
    asked = [path for path in paths if path.isprintable()]
    output = run_git(root, "cat-file", "--batch", stdin=(f"HEAD:./{path}" for path in asked))
    if output is None:
        raise NoAnswerError
    stream = io.BytesIO(output)
    found: dict[str, set[bytes | None]] = {}
    for path in asked:
        *facts, size = stream.readline().split()
        data = stream.read(int(size) + 1)[:-1] if size.isdigit() else None
        if data is None or facts[1] != b"blob":
            found[path] = {None}
        else:
            found[path] = {hashlib.sha256(form).digest() for form in (data, data.replace(b"\n", b"\r\n"))}
    return found
