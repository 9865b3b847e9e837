"""A file's extended attributes and access control list, which a file that replaces it takes over."""

import ctypes
import errno
import os
import sys
from contextlib import nullcontext, suppress

_ACL = "system.posix_acl_access"
_OF_THE_CONTENTS = ("security.ima", "security.evm")
_COPYFILE_ACL, _COPYFILE_XATTR = 1, 4


def has_attributes(file: str) -> bool:
    """Also where that cannot be told."""
    if sys.platform != "linux":
        return True
    with suppress(OSError):
        return bool(os.listxattr(file, follow_symlinks=False))
    return False


def copy_attributes(source: str, file: str) -> None:
    """Call it after setting the owner, which drops capabilities, and before setting the mode."""
    if sys.platform == "darwin":
        flags = _COPYFILE_ACL | _COPYFILE_XATTR
        ctypes.CDLL(None).copyfile(os.fsencode(source), os.fsencode(file), None, flags)
    elif sys.platform == "linux":
        try:
            names = os.listxattr(source, follow_symlinks=False)
        except OSError as error:
            if error.errno != errno.ENOTSUP:
                raise
            return
        if _ACL in os.listxattr(file):  # The folder's default, which the old file may not have had.
            os.removexattr(file, _ACL)
        os.chmod(file, 0o600)
        # The list comes last, since it can take away the right to set the others.
        for name in sorted(set(names).difference(_OF_THE_CONTENTS), key=_ACL.__eq__):
            # Only a privileged process may set a security label.
            with suppress(PermissionError) if name.startswith("security.") else nullcontext():
                os.setxattr(file, name, os.getxattr(source, name, follow_symlinks=False))
