"""Acting as a user who is not root, for whom permissions mean something."""

import os
from contextlib import contextmanager

from tests.reliability.rig.subject import import_engine

OWNER, STRANGER = 61001, 61002


@contextmanager
def acting_as(uid):
    """Does nothing unless the tests run as root."""
    if os.geteuid():
        yield
        return
    import_engine()  # Python itself may lie in root's home.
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
