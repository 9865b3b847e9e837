"""What is in a folder, and a digest that changes with any of it."""

import hashlib
import marshal
import os
import stat
from typing import NamedTuple

RULE_FILES = frozenset({".gitignore", ".hutchignore", ".git", "pyvenv.cfg"})
"""A change to one of these can change what is captured anywhere in its folder."""
WATCHMAN_COOKIE = ".watchman-cookie-"
"""How a file begins that Watchman keeps for a moment in a root with no `.git`."""


class Listing(NamedTuple):
    digest: bytes
    """Of each entry's stat; for a subfolder, only its mode and inode."""
    subfolders: dict[str, int]
    """With their permissions."""
    rule_files: frozenset[str]
    statuses: dict[str, os.stat_result] | None = None
    """A survey leaves these out."""


def listing_of(statuses: dict[str, os.stat_result]) -> Listing:
    facts = {name: (s[0], s[1], s[6], s.st_mtime_ns, s.st_ctime_ns) for name, s in statuses.items()}
    subfolders = {name: s[0] & 0o7777 for name, s in facts.items() if s[0] & 0o170000 == stat.S_IFDIR}
    for name in subfolders:
        facts[name] = (*facts[name][:2], 0, 0, 0)
    digest = hashlib.sha1(marshal.dumps(facts, 2)).digest()
    return Listing(digest, subfolders, RULE_FILES.intersection(statuses), statuses)
