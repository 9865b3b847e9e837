"""Finds the patterns of the `include` setting that can never bring a file into history."""

import os
import re
from collections.abc import Iterator
from itertools import takewhile

from hutch_ls.settings import Settings
from hutch_ls.worktree.patterns import is_well_formed
from hutch_ls.worktree.rules.ignore import Rules, Verdict


def dead_includes(root: str, include: tuple[str, ...]) -> Iterator[tuple[str, str, str]]:
    """Each such pattern, a code for the reason, and the path that stands in its way."""
    for pattern in include:
        if pattern in Settings().include or pattern.startswith("!"):
            continue
        glob = pattern.rstrip(" ").removesuffix("/")
        names = glob.removeprefix("/").split("/")
        if glob.startswith(("~/", root + "/")) or {".", ".."}.intersection(names):
            yield pattern, "not-relative", ""
        elif "" in names or re.search(r"^#|\\[\w.]", glob) or not is_well_formed(pattern):
            yield pattern, "malformed", ""
        else:
            obstacle, verdict = _obstacle(root, Rules.above(include), pattern, names)
            if obstacle:
                yield pattern, "in-ignored" if verdict is Verdict.IGNORED else "left-out", obstacle


def _obstacle(root: str, rules: Rules, pattern: str, names: list[str]) -> tuple[str | None, Verdict]:
    """Goes by the names before the first wildcard."""
    is_anywhere = names[0] == "**" or "/" not in pattern.removesuffix("/")
    names = names[names[0] == "**" :]
    plain = list(takewhile(lambda name: not re.search(r"[*?[\\\0]", name), names))
    path = "/".join(plain)
    is_folder = pattern.endswith("/") or plain != names or os.path.isdir(os.path.join(root, path))
    obstacle, verdict = rules.first_verdict(root, path, is_folder)
    if is_anywhere and rules.first_ignored(root, f"any/{path}", is_folder) != f"any/{obstacle}":
        return None, Verdict.VISIBLE
    return obstacle, verdict
