"""Finding a program on the PATH."""

import os
import shutil


def find_program(name: str) -> str | None:
    """Never one that the current folder supplies, which may be a stranger's repository."""
    for folder in filter(os.path.isabs, os.get_exec_path()):
        found = shutil.which(name, path=folder)
        if found and os.path.isabs(found):
            return found
    return None
