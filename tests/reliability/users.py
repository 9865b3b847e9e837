"""Acting as a user who is not root, for whom permissions mean something."""

import importlib
import os
import pkgutil
from contextlib import contextmanager

import hutch_ls

OWNER, STRANGER = 61001, 61002


@contextmanager
def acting_as(uid):
    """Does nothing unless the tests run as root."""
    if os.geteuid():
        yield
        return
    # Python itself may lie in root's home, so whatever is imported late has to be imported now.
    engine = pkgutil.walk_packages(hutch_ls.__path__, "hutch_ls.")
    late = [module.name for module in engine if module.name.split(".")[1] in ("history", "text", "worktree")]
    for name in [*late, "filelock", "rapidfuzz.distance", "diff_match_patch", "concurrent.futures.thread"]:
        importlib.import_module(name)
    groups, gid = os.getgroups(), os.getgid()
    os.setgroups([])
    os.setresgid(uid, uid, gid)
    os.setresuid(uid, uid, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)
        os.setresgid(gid, gid, gid)
        os.setgroups(groups)
